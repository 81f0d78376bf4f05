// Work-items that pass values without a barrier.

// The lanes of a subgroup sum through volatile local memory. Each subgroup has 4 lanes or more.
//! run lockstep global 32 local 32
//!   int[1] 0 -> 496
kernel void lockstep(global int *total) {
    volatile local int sums[32];
    int i = get_local_id(0), width = min(get_max_sub_group_size(), 32u);
    sums[i] = i;
    for (int distance = width / 2; distance; distance /= 2)
        if (i % width < distance) sums[i] += sums[i + distance];
    if (i % width == 0) atomic_add(total, sums[i]);
}
