//! pass regroup
//! launch buffer
//! target regroups_all
//! local 7x1
//! adds if
//! wgsl @workgroup_size(64, 1, 1)
kernel void k(global int *x) { x[get_global_id(0)] = get_global_size(0); }
