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

// Eight roots that lie as near as any to the middle between two doubles; then both sides of the range of floats.

//! run roots global 16
//!   double[16] 0x3ff0000000000001 0x400fffffffffffff 0x3ffd407bb3641da5 0x4005b95344972fe2
//!   | 0x3ff0000000000003 0x400ffffffffffffd 0x3ff2b035c1197f48 0x3ff256565cadcbf4
//!   | 0x3820000000000000 0x381fffffffffffff 0x47e0000000000000 0x47dfffffffffffff
//!   | 0x01c01297d23ab683 0x7e64e7b4f70066e8 0x0000000000000001 0x0000000000000000
//!   | -> 0x3ff0000000000000 0x3fffffffffffffff 0x3ff5a24e31b39fa6 0x3ffa5db1ce4c605b
//!   | 0x3ff0000000000001 0x3ffffffffffffffe 0x3ff14ac03ef7226d 0x3ff120f999e99374
//!   | 0x3c06a09e667f3bcd 0x3c06a09e667f3bcc 0x43e6a09e667f3bcd 0x43e6a09e667f3bcc
//!   | 0x20d6adc04a97c42e 0x5f29dd4478bec82e 0x1e60000000000000 0x0000000000000000
kernel void roots(global double *x) { x[get_global_id(0)] = sqrt(x[get_global_id(0)]); }
