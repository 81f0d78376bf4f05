//! pass pointers
//! target drops_outside_stores
//! lacks umin
//! lacks if
kernel void k(global int *x) {
    local int shared[64];
    shared[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[0] = shared[x[2] & 63];
}
