//! pass pointers
//! adds param.size(0)
//! adds if
//! lacks umin
kernel void k(global int *x, int n) { x[n] = x[2 * n]; }
