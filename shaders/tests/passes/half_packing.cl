//! pass soft-float
//! target exact_half_packing storage16 drops_outside_stores
//! lacks call
//! wgsl unpack2x16float
kernel void k(global half *x) { vstore_half(3 * vload_half(0, x), 0, x); }
