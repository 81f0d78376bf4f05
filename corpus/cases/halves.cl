// Arithmetic on half rounds after each operation.

//! run halves global 2
//!   half[4] 1.5 2049 _ _ -> 1.5 2048 3.75 inf
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void halves(global half *data) {
  half x = data[get_global_id(0)];
  data[2 + get_global_id(0)] = x * x + 1.5h;
}
