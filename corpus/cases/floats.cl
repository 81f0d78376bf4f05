// IEEE results that drivers like to fold away, and the types that some adapters lack.

//! run not_folded
//!   float[5] -> 0 1 nan 0 -0
//!   float 1e8 1 nan inf
kernel void not_folded(global float *out, float4 v) {
  out[0] = (v.x + v.y) - v.x;
  out[1] = v.z != v.z;
  out[2] = v.w * 0.0f;
  out[3] = v.z < 1 || v.z >= 1;
  out[4] = -(v.y - v.y);
}

//! run uncontracted
//!   float[1] -> 0
//!   float 1.0002441 1.0004883
kernel void uncontracted(global float *out, float2 v) {
#pragma OPENCL FP_CONTRACT OFF
  *out = v.x * v.x - v.y;
}

//! run doubles global 3
//!   double[15] -> 0.30000000000000004 0.010000000000000002 10.0 0.10000000149011612 100.0 -1e300 inf -1e-300 -inf 0.0
//!     | 123456789.325 1.5241578781054718e16 8.10000006550875e-9 123456792.0 123456789125.0
//!   double[3] 0.1 -1e300 123456789.125
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void doubles(global double *out, global const double *in) {
  double x = in[get_global_id(0)];
  out += 5 * get_global_id(0);
  out[0] = x + 0.2, out[1] = x * x, out[2] = 1 / x, out[3] = (float)x, out[4] = x > 0 ? (long)(x * 1000) : 0;
}

//! run not_regrouped
//!   float[6] -> 255 16777216 nan nan nan 0
//!   double[3] -> inf 1.6666666666666667 0.2380952380952381
//!   float 1e8 1 inf 16777216
//!   double 5 7
kernel void not_regrouped(global float *out, global double *quotients, float4 v, double2 d) {
  out[0] = 255 + (v.x - v.x);
  out[1] = (v.y + v.w) + v.y;
  out[2] = (v.x < v.y) * v.z;
  out[3] = -v.z - -v.z;
  out[4] = (v.z + v.y) / (v.z + v.y);
  out[5] = 1 + 1 / v.x > 1;
  quotients[0] = d.x / 0;
  quotients[1] = d.x / 3;
  quotients[2] = d.x / 7 / 3;
}

//! run exact_errors
//!   float[3] -> 1 0 0
//!   float 1e8 1 -1e8 nan
kernel void exact_errors(global float *out, float4 v) {
  float sum = v.x + v.y, part = sum - v.x;
  out[0] = (v.x - (sum - part)) + (v.y - part);
  out[1] = (v.z + 1e8f) * 0.1f;
  out[2] = fabs(v.w) >= 0;
}
