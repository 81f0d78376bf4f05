//! pass bit-selects
//! target wrong_bit_select drops_outside_stores
//! adds opaque
kernel void k(global uint *x) { x[0] = (x[0] & 61) | (x[1] & ~61); }
