// Your own sheet. This browser keeps what you write.
kernel void square(global float *x) {
  size_t i = get_global_id(0);
  x[i] *= x[i];
}
