//! pass soft-float
//! target int64 float64 wrong_division drops_outside_stores
//! drops fdiv
//! has fadd
kernel void k(global double *x) { x[0] = x[0] / x[1] + 1; }
