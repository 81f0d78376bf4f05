//! pass nvidia-integers
//! target nvidia_integers drops_outside_stores
//! adds opaque
kernel void k(global int *x, int n) {
    for (int i = 1; i < n; i += 0x50e68e7b) x[0] += i;
}
