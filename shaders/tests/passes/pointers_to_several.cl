//! pass pointers
//! target drops_outside_stores
//! adds switch
kernel void k(global int *x, global int *y, int n) { *(n ? x : y) = 1; }
