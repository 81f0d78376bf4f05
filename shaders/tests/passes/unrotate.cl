//! pass unrotate
//! target drops_outside_stores
//! drops eq
//! wgsl <= 7u
kernel void k(global int *out, global const int *in, uint n) {
    int sum = 0;
    uint i = 0;
    if (n != 0) {
        do sum += in[i];
        while (++i != n);
    }
    *out = sum;
}
