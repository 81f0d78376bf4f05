// Arithmetic on half rounds after each operation.

//! run halves global 2
//!   half[4] 1.5 2049 _ _ -> 1.5 2048 3.75 inf
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void halves(global half *data) {
  half x = data[get_global_id(0)];
  data[2 + get_global_id(0)] = x * x + 1.5h;
}

// Ties, denormals and the largest half, to memory and straight back.
//! run rounding global 8
//!   float[8] 2049 2051 2.98023224e-8 2.9802326e-8 8.94069672e-8 65519 65520 -1e-9
//!   ushort[8] -> 0x6800 0x6802 0 1 2 0x7bff 0x7c00 0x8000
//!   uint[8] -> 0x45000000 0x45004000 0 0x33800000 0x34000000 0x477fe000 0x7f800000 0x80000000
kernel void rounding(global const float *in, global half *out, global float *back) {
  size_t i = get_global_id(0);
  vstore_half(in[i], i, out);
  back[i] = (half)in[i];
}
