//! pass pointers
//! target drops_outside_stores
//! adds atomic(exchange)
kernel void k(global float *data, global int *flag) {
    data[get_global_id(0)] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(flag);
}
