// Doubles above 2^24, which lavapipe rounds wrongly on a CPU without AVX-512.

//! run whole global 8 local 8
//!   double[48] -> 1700000001 1700000000 1700000001 0.75 1700000001 -0.0
//!   double[2] 1700000000.75 -0.5
kernel void whole(global double *out, global const double *in) {
  size_t i = get_global_id(0);
  double large = in[i / 8], small = in[i / 8 + 1], whole;
  out += 6 * i;
  out[0] = rint(large);
  out[1] = trunc(large);
  out[2] = round(large);
  out[3] = modf(large, &whole);
  out[4] = convert_long_rte(large);
  out[5] = trunc(small);
}
