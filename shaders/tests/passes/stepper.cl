//! pass stepper
//! drops step(
//! adds frames
#pragma OPENCL EXTENSION cl_intel_channels : enable
channel int numbers;
kernel void k(int n) { write_channel_intel(numbers, n); }
