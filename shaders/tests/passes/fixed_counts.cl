//! pass fixed-counts
//! target fixes_all_counts
//! launch buffer 3 5 100
//! drops param.arg1
//! has param.arg2
//! has param.arg3
kernel void k(global float *x, int radius, int stride, int steps) {
    float sum = 0;
    for (int i = -radius; i <= radius; i++) sum += x[100 + i * stride];
    for (int i = 0; i < steps; i++) sum *= x[i];
    *x = sum;
}
