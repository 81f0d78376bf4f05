//! pass collectives
//! target subgroups
//! drops collective
//! adds subgroup(reduce(add))
kernel void k(global int *x) { x[get_global_id(0)] = work_group_scan_inclusive_add(x[get_global_id(0)]); }
