// The NDRange, local memory, barriers, atomics and printf.

//! run ids global 4x2 local 2x1 offset 10x20
//!   uint[8] -> 20100000 20110100 20120010 20130110 21100001 21110101 21120011 21130111
kernel void ids(global uint *out) {
  size_t x = get_global_id(0), y = get_global_id(1);
  out[(y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0)] =
    y * 1000000 + x * 10000 + get_local_id(0) * 100 + get_group_id(0) * 10 + get_group_id(1);
}

//! run reduce global 32 local 16
//!   float[2] -> 120 376
//!   float[32] 0..32
//!   local 64
kernel void reduce(global float *out, global const float *in, local float *partial) {
  size_t id = get_local_id(0);
  partial[id] = in[get_global_id(0)];
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) partial[id] += partial[id + step];
  }
  if (id == 0) out[get_group_id(0)] = partial[0];
}

// A browser cannot tell that the bound is the same for the whole group.
//! run bound_in_memory global 8 local 4
//!   int[9] 0..8 3 -> 3 0 1 2 7 4 5 6 3
kernel void bound_in_memory(global int *data) {
  local int ring[4];
  int id = get_local_id(0), value = data[get_global_id(0)];
  for (int turn = 0; turn < data[8]; turn++) {
    ring[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = ring[(id + 1) % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  data[get_global_id(0)] = value;
}

//! run early_return global 12 local 4
//!   uchar[13] 0..12 1 -> 3 2 1 0 4..8 11 10 9 8 1
kernel void early_return(global uchar *data) {
  local uchar tile[4];
  if (get_group_id(0) == data[12]) return;
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[3 - get_local_id(0)];
}

//! run histogram global 64 local 16
//!   uint[4] 0 -> 32 32 0 63
kernel void histogram(volatile global uint *bins) {
  local uint counts[2];
  if (get_local_id(0) < 2) counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[get_global_id(0) * get_global_id(0) % 4]);
  atomic_max(bins + 3, (uint)get_global_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) < 2) atomic_add(bins + get_local_id(0), counts[get_local_id(0)]);
}

//! run prints global 2
//!   prints 0: even  1.50 1,2 ff
//!   prints 1: odd  2.50 2,3 ff
kernel void prints(void) {
  int id = get_global_id(0);
  printf("%d: %s %5.2f %v2hld %hhx\n", id, id ? "odd" : "even", id + 1.5f, (int2)(1, 2) + id, (char)-1);
}
