//! pass speculate-loads
//! target drops_outside_stores
//! drops if
kernel void k(global int *out, global const uchar *in, int i, int n) { *out = i < n ? in[i] : 0; }
