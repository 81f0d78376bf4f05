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

// Arrays that are indexed at random, which may move to local memory: here only in a smaller work-group.
//! run permute global 510 local 255
//!   uchar[510] -> 54 9 180 38 56
kernel void permute(global uchar *out) {
  uchar state[256], j = 0;
  _Pragma("nounroll") for (int i = 0; i < 256; i++) state[i] = i;
  _Pragma("nounroll") for (int i = 0; i < 256; i++) {
    uchar held = state[i];
    j += held + get_global_id(0) % 5;
    state[i] = state[j], state[j] = held;
  }
  out[get_global_id(0)] = state[state[7]];
}

//! run tally global 4x3 local 2x3
//!   uint[12] -> 325 24 106 117 97 180 0 69 46 0 237 195
kernel void tally(global uint *out) {
  uint id = get_global_id(1) * 4 + get_global_id(0), state = id, bins[32] = {0};
  for (int i = 0; i < 100; i++) {
    state = state * 69069 + 1;
    bins[state >> 27] += i;
  }
  out[id] = bins[id];
}
