//! pass pointers
//! target int64
//! adds switch
//! lacks ptr
kernel void k(global int *a, global int *global *table) { *table[0] = a[0]; }
