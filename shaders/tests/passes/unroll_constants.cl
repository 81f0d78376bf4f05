//! pass unroll
//! drops loop
//! wgsl 7.5f
constant float weights[12] = {1, 2, 3, 4, 5, 6, 7.5f, 8, 9, 10, 11, 12};
kernel void k(global float *x, int pitch) {
    float sum = 0;
    for (int i = 0; i < 12; i++) sum += weights[i] * x[i * pitch + get_global_id(0)];
    *x = sum;
}
