//! pass integers
//! target drops_outside_stores
//! drops i8
//! drops srem
//! adds select
kernel void k(global int *x) { x[0] = (char)x[0] % x[1]; }
