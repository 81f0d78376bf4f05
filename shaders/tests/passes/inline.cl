//! pass inline
//! drops call set
void set(global int *p) { *p = 1; }
kernel void k(global int *x) { set(x); }
