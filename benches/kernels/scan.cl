// An exclusive prefix sum of each work-group's block, up a tree and down again.
kernel void scan(global const uint *values, global uint *sums, local uint *tree) {
    size_t id = get_local_id(0), n = 2 * get_local_size(0), first = get_group_id(0) * n, step = 1;
    tree[2 * id] = values[first + 2 * id];
    tree[2 * id + 1] = values[first + 2 * id + 1];
    for (size_t active = n / 2; active > 0; active /= 2, step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active)
            tree[step * (2 * id + 2) - 1] += tree[step * (2 * id + 1) - 1];
    }
    if (id == 0)
        tree[n - 1] = 0;
    for (size_t active = 1; active < n; active *= 2) {
        step /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active) {
            size_t left = step * (2 * id + 1) - 1, right = left + step;
            uint before = tree[left];
            tree[left] = tree[right];
            tree[right] += before;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[first + 2 * id] = tree[2 * id];
    sums[first + 2 * id + 1] = tree[2 * id + 1];
}
