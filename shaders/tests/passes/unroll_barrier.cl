//! pass unroll
//! has continue L0
//! drops continue L2
#define MIX(x) x = x * x + 1; x ^= x >> 7;
kernel void k(global uint *out, local uint *tile, uint x) {
    for (int i = 0; i < 32; i++) {
        x += tile[i];
        MIX(x) MIX(x) MIX(x) MIX(x) MIX(x) MIX(x) MIX(x)
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 2; i++) out[i] = x + tile[i];
}
