//! pass narrow
//! target int64
//! drops i64 = mul
kernel void k(global uint *x, ulong n) { *x = (ulong)x[1] * n * (n + x[2]); }
