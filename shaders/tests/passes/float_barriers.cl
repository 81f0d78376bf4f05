//! pass float-barriers
//! target drops_outside_stores
//! adds param.zero
//! adds xor
kernel void k(global float *x, float a, float b) { *x = (a + b) - a; }
