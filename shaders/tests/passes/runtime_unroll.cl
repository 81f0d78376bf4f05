//! pass runtime-unroll
//! target drops_outside_stores
//! adds , 7
kernel void k(global int *out, global const int *in, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += in[i];
    *out = sum;
}
