//! pass int64
//! target drops_outside_stores
//! drops i64
//! adds ult
kernel void k(global ulong *x) { x[0] += x[1]; }
