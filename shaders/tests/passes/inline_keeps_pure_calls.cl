//! pass inline
//! has call mix_bits
#define ROUND x = (x ^ x >> 15) * 0x2c1b3c6d;
uint mix_bits(uint x) { ROUND ROUND ROUND ROUND ROUND ROUND return x; }
uint twice(uint x) { return 2 * x; }
kernel void k(global uint *x) { *x = mix_bits(*x) + twice(3); }
