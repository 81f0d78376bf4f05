//! pass pointers
//! target unguarded_buffers
//! adds umin
kernel void k(global int *x, int n) { x[n] = x[2 * n]; }
