//! pass private-to-local
//! target slow_private
//! local 32x1
//! adds workgroup, i32[512]
//! drops function, i32[16]
kernel void k(global uint *out, uint n) {
    uint counts[16], state = get_global_id(0);
    for (uint i = 0; i < n; i++) {
        state = state * 69069 + 1;
        counts[state >> 28]++;
    }
    out[get_global_id(0)] = counts[n & 15];
}
