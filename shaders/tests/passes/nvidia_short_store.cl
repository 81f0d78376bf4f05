//! pass nvidia-integers
//! target storage16 nvidia_integers drops_outside_stores
//! adds param.zero
kernel void k(global const uint *in, global ushort *out) { *out = *in << 8 | (*in >> 8 & 255); }
