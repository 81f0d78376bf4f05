//! pass pointers
//! target drops_outside_stores
//! adds umin
//! adds if
kernel void k(global int *x) {
    local int shared[64];
    shared[x[1]] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[0] = shared[x[2]];
}
