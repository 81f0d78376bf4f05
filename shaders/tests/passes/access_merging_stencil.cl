//! pass access-merging
//! has  %12: i32 = load.global.align4 %11
//! adds %15: i32, %16: i32 = load
kernel void k(global uint *out, global const uint *a, global const uint *b, long i) {
    global const uint *from = i & 1 ? a : b;
    *out = from[i - 1] ^ from[i] ^ from[i + 1];
}
