//! pass runtime-unroll
//! target drops_outside_stores
//! adds , 7
//! lacks , 3
kernel void k(global int *out, global const int *in, int n, ushort stride) {
    int sum = 0;
    for (int i = 0; i < n; i += stride) sum += in[i];
    for (int i = 0; i < n; i++) out[i] = sum;
}
