//! pass pointers
//! target subgroups drops_outside_stores
//! adds subgroup(ballot)
kernel void k(global uchar *x, int n) {
    barrier(CLK_LOCAL_MEM_FENCE);
    x[n + get_global_id(0)] = 1;
}
