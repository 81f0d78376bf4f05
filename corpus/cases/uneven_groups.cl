// Work-groups that do not divide the range. Those at its far edges are smaller.

//! options -cl-std=CL2.0

// Each digit is the answer to one query.
//! run queries global 5 local 2 offset 3
//!   int[5] -> 5302203 5302214 5312205 5312216 5321207
//! run queries global 2 local 4
//!   int[2] -> 2102400 2102411
kernel void queries(global int *out) {
  size_t answers[] = {get_global_size(0), get_num_groups(0), get_group_id(0), get_local_size(0),
                      get_enqueued_local_size(0), get_local_id(0), get_global_id(0)};
  int digits = 0;
  for (int i = 0; i < 7; i++) digits = digits * 10 + answers[i];
  out[get_global_linear_id()] = digits;
}

//! run sizes global 3x3x3 local 2x2x2
//!   int[27] -> 8 8 4 8 8 4 4 4 2  8 8 4 8 8 4 4 4 2  4 4 2 4 4 2 2 2 1
kernel void sizes(global int *out) { out[get_global_linear_id()] = work_group_reduce_add(1); }

//! run bytes global 11 local 4
//!   uchar[12] -> 0..11 0xa5
kernel void bytes(global uchar *out) { out[get_global_id(0)] = get_global_id(0); }

// Each size has a shader of its own, and only one of them holds the second call.
//! run printing global 3 local 2
//!   prints full 0
//!   prints full 1
//!   prints edge 2.5
kernel void printing() {
  if (get_local_size(0) == 2) printf("full %d\n", (int)get_global_id(0));
  else printf("edge %.1f\n", get_global_id(0) + 0.5f);
}
