//! pass loop-exits
//! target loses_loop_results drops_outside_stores
//! adds param.zero
kernel void k(global int *x) { while (x[0]) x[0] = x[x[0]]; }
