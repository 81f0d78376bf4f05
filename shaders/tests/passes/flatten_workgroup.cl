//! pass flatten-workgroup
//! target subgroups drops_outside_stores
//! local 8x8
//! drops localid(1)
//! wgsl @workgroup_size(64, 1, 1)
kernel void k(global int *x) { x[get_local_id(1)] = get_sub_group_id(); }
