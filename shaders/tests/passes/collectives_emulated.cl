//! pass collectives
//! drops collective
//! adds barrier
//! lacks subgroup
kernel void k(global int *x) { x[get_global_id(0)] = sub_group_shuffle_xor(x[get_global_id(0)], 1); }
