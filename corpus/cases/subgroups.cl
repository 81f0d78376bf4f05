// Subgroups in a work-group of more than one dimension.

//! run in_two_dimensions global 8x4 local 4x2
//!   int[32] -> 0..32
kernel void in_two_dimensions(global int *out) {
  int id = get_global_id(1) * 8 + get_global_id(0);
  out[id] = id + sub_group_scan_exclusive_add(1) - get_sub_group_local_id();
}
