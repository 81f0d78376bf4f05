//! pass unroll
//! has continue L0
//! drops continue L2
#define MIX(x) x = x * x + 1; x ^= x >> 7;
kernel void k(global uint *out, uint n) {
    uint state[256];
    for (int i = 0; i < 256; i++) {
        uint x = n + i;
        MIX(x) MIX(x)
        state[i] = x;
    }
    for (int i = 0; i < 2; i++) out[i] = state[n + i];
}
