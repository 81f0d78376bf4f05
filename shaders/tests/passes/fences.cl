//! pass pointers
//! target memory_fences drops_outside_stores
//! has f32[]
//! lacks exchange
//! wgsl @coherent var
//! wgsl     global_fence();
kernel void k(global float *data, global int *flag) {
    data[get_global_id(0)] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(flag);
}
