//! pass pointers
//! target drops_outside_stores
//! adds 0x3fffffff
kernel void k(global int *x, uint node) { *(global int *)((global char *)x + (node << 2)) = 1; }
