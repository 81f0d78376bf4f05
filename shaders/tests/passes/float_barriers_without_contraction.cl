//! pass float-barriers
//! target drops_outside_stores
//! drops isolate
//! adds param.zero
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global float *x, float a, float b) { *x = a * b + a; }
