//! pass pointers
//! target int64
//! adds select
//! lacks switch
kernel void k(global int *out, global const int *a, global const int *global const *table) { *out = *table[0]; }
