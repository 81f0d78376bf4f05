//! pass unroll
//! drops loop
kernel void k(global int *x) {
    int a[3];
    for (int i = 0; i < 3; i++) a[i] = x[i];
    x[0] = a[0] * a[1] * a[2];
}
