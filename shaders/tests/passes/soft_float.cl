//! pass soft-float
//! target drops_outside_stores
//! drops f64 =
//! adds call __soft_mul_f64
kernel void k(global double *x) { x[0] *= x[1]; }
