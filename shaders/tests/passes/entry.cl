//! pass entry
//! drops workitem
//! adds input.globalid(0)
//! adds param.arg1
kernel void k(global int *x, int n) { x[get_global_id(0)] = n; }
