// Atomics on floats, and with orders.

//! options -cl-std=CL2.0

//! run floats global 128 local 64
//!   float[4] 0.5 0 1000 nan -> 4064.5 -128 -3 127
kernel void floats(global atomic_float *x) {
  local atomic_float sum;
  float id = get_global_id(0);
  if (get_local_id(0) == 0) atomic_init(&sum, 0.0f);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add_explicit(&sum, id / 2, memory_order_relaxed, memory_scope_work_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_fetch_add(x, atomic_load(&sum));
  atomic_fetch_sub_explicit(x + 1, 1.0f, memory_order_relaxed);
  atomic_fetch_min_explicit(x + 2, id - 3, memory_order_relaxed);
  atomic_fetch_max_explicit(x + 3, id, memory_order_relaxed);
}

// The group that ends last sees what all the others wrote.
//! run last_sums global 64 local 1
//!   int[1] 0 -> 64
//!   int[64] -> 0..64
//!   int[1] -> 2016
kernel void last_sums(global atomic_int *done, global int *parts, global int *total) {
  parts[get_global_id(0)] = get_global_id(0);
  if (atomic_fetch_add_explicit(done, 1, memory_order_acq_rel, memory_scope_device) < 63) return;
  int sum = 0;
  for (int i = 0; i < 64; i++) sum += parts[i];
  *total = sum;
}
