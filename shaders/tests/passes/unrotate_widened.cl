//! pass unrotate
//! target drops_outside_stores
//! adds ule %end.1, %8
//! wgsl <= 7u
kernel void k(global int *out, global const int *in, uint start, uint end) {
    int sum = 0;
    if (start < end) {
        size_t i = start;
        do sum += in[i];
        while (++i < end);
    }
    *out = sum;
}
