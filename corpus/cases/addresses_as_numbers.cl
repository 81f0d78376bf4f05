// An address keeps its object through any numbers that it passes.

constant int table[2] = {7, 8};

__attribute__((noinline)) ulong address_in_table(ulong x) {
    for (int i = 0; i < (x & 3); i++) x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9ul + (x << 7) / 3 + clz(x) * (x >> 9) % 11;
    return (ulong)table + x;
}

//! run detours
//!   int[4] -> 2 2 2 8
//!   int[1] 1
//!   int[1] 2
//!   uint 0
kernel void detours(global int *out, global int *one, global int *two, uint zero) {
    ulong distance = (ulong)two - (ulong)one;
    out[0] = *(global int *)((ulong)one + as_ulong(as_uint2(distance) + zero));
    out[1] = *(global int *)((ulong)one ^ as_ulong(zero ? 0.0 : as_double((ulong)one ^ (ulong)two)));
    uint words[3] = {distance, distance >> 32, 0};
    out[2] = *(global int *)((ulong)one + upsample(words[zero + 1], words[zero]));
    out[3] = *(constant int *)address_in_table(zero + 4);
}
