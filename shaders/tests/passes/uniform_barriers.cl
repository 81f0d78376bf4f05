//! pass uniform-barriers
//! adds waiting_for
//! has barrier
kernel void k(global int *x) {
    if (x[get_global_id(0)]) return;
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[get_global_id(0)] = 1;
}
