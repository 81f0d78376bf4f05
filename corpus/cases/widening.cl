// Old lavapipe miscompiles a comparison between a sign-extended word and a constant that only it can see.

//! run compared global 4
//!   int[4] -> 0 0 1 1
//!   int[4] -1 0 1 5
kernel void compared(global int *out, global int *in) {
  int id = get_global_id(0);
  uint x[4] = {0, id};
  out[id] = (long)in[id] > x[0];
  x[in[3] & 1] = 3;
  out[id] += x[in[2]] - 3;
}
