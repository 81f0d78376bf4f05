//! pass pointers
//! target memory_fences subgroups lenient_subgroup_barriers drops_outside_stores
//! adds fence.local
//! adds subgroup(barrier)
kernel void k(global int *x) {
    volatile local int shared[64];
    shared[get_local_id(0)] = 1;
    *x = shared[get_local_id(0) ^ 1];
}
