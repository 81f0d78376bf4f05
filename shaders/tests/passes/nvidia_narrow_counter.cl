//! pass nvidia-integers
//! target nvidia_integers drops_outside_stores
//! adds opaque
kernel void k(global int *x, short first) {
    for (short i = first; i < 1; i += 0x3452) x[0] += i;
}
