// Private arrays that are too large for any target, so that they lie in a scratch buffer.

uint sum_of_every(uint step, uint first) {
    ushort many[9000];
    for (uint i = 0; i < 9000; i += step) many[i] = first + i;
    uint sum = 0;
    for (uint i = 0; i < 9000; i += step) sum += many[i];
    return sum;
}

//! run large global 4x4 local 2x2
//!   uint[16] -> 45000 45010 45020 45030 45040 45050 45060 45070 45080 45090 45100 45110 45120 45130 45140 45150
//!   uint 1000
kernel void large(global uint *out, uint step) {
    uint item = get_global_id(1) * 4 + get_global_id(0), words[10000];
    for (uint i = 0; i < 10000; i += step) words[i] = item + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = sum_of_every(step, item) + words[9 * step];
}

// 4 MiB a work-item: the launch takes several dispatches.
//! run several_dispatches global 4x6x4 local 2x1x1
//!   uint[96] -> 0..96
//!   uint 1048575
__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void several_dispatches(global uint *out, uint last) {
    uint item = (get_global_id(2) * 6 + get_global_id(1)) * 4 + get_global_id(0), words[1 << 20];
    words[last - item] = 3 * item;
    words[item] = 2 * item;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = words[last - item] - words[item];
}
