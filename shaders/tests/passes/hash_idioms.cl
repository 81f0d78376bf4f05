//! pass hash-idioms
//! target separate_multiplier drops_outside_stores
//! drops = or
//! adds opaque 1
kernel void k(global uint *x, uint n) {
    uint a = x[0], b = x[1], c = x[2];
    #pragma nounroll
    while (n--) a += (b ^ n) + (a & b | c & (a ^ b));
    *x = a;
}
