//! pass detect-loop-cap
//! target caps_loops drops_outside_stores
//! adds $report
kernel void k(global int *x) { while (x[0]) x[0] = x[x[0]]; }
