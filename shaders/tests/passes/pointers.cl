//! pass pointers
//! target drops_outside_stores
//! drops ptr
//! adds f32x4
//! lacks shr
//! lacks and
//! wgsl x[global_id.x]
kernel void k(global float4 *x) { x[get_global_id(0)] *= 2; }
