//! pass nvidia-integers
//! target int64 nvidia_integers drops_outside_stores
//! adds lshr
kernel void k(global uint *x, float f) { *x = (ulong)f; }
