// A driver that sees a condition in a factor folds the case with zero, and loses NaN and the sign of zero.

//! run with_contraction global 2 local 2
//!   float[2] inf -2 -> nan -0.0
//!   float[2] 1 2
kernel void with_contraction(global float *x, global const float *limits) {
  x[get_global_id(0)] *= floor((float)(limits[0] >= limits[1]));
}

#pragma OPENCL FP_CONTRACT OFF

static float same(float x) { return fmax(x, x); }

//! run without_contraction global 1
//!   float[6] -> nan nan -0.0 0.0 nan 1
//!   float[5] 1 2 inf -0.25 nan
kernel void without_contraction(global float *out, global const float *in) {
  float one = in[0], two = in[1], huge = in[2], small = in[3], missing = in[4];
  *out++ = floor((float)(one >= two)) * huge;
  *out++ = same(huge) - huge;
  *out++ = -(same(two) - two);
  *out++ = (float)(long)(int)small;
  *out++ = same(huge) / huge;
  *out++ = !(missing < one) && !(missing >= one);
}
