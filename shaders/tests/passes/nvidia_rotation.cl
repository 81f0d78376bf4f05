//! pass nvidia-integers
//! target int64 nvidia_integers drops_outside_stores
//! adds opaque
//! has , 63
kernel void k(global ulong *x) {
    ulong word = *x;
    x[0] = word << 63 | word >> 1;
    x[1] = word << 63;
}
