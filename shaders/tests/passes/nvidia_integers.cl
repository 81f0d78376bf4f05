//! pass nvidia-integers
//! target int64 nvidia_integers drops_outside_stores
//! adds opaque
kernel void k(global ulong *x) { x[0] = (x[0] & 1) * x[1]; }
