//! pass check-features
//! refuses the adapter has no 64-bit atomics
kernel void k(global long *x) { atom_add(x, 1); }
