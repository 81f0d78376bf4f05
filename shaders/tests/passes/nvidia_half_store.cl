//! pass nvidia-integers
//! target storage16 exact_half_packing nvidia_integers drops_outside_stores
//! has packhalf
//! lacks param.zero
// The `abs` only gives the pass something to change.
kernel void k(global const float *in, global half *out, int x) { vstore_half(*in, abs(x - *(global int *)in), out); }
