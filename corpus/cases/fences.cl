// The last group to arrive sums what the others published before their fence.

//! run last_group global 4096 local 16
//!   float[256] -> _
//!   int[1] 0 -> 256
//!   float[1] -> 32640
kernel void last_group(global float *parts, global int *arrived, global float *total) {
    if (get_local_id(0) != 0) return;
    parts[get_group_id(0)] = get_group_id(0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(arrived) + 1 < get_num_groups(0)) return;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    float sum = 0;
    for (int group = 0; group < get_num_groups(0); group++) sum += parts[group];
    *total = sum;
}

// A fence waits for nobody, so work-items may meet different numbers of them.
//! run uneven global 64 local 64
//!   int[64] 0 -> 16*4 16*3 16*2 16*1
//!   int[64] 0 -> 1
kernel void uneven(global int *counts, global int *finished) {
    size_t i = get_global_id(0);
    for (int turn = i / 16; turn < 4; turn++) {
        atomic_inc(&counts[i]);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
    finished[i] = 1;
}
