//! pass pointers
//! target storage16 drops_outside_stores
//! lacks atomic
//! wgsl array<u16>
kernel void k(global const half *in, global half *out, int stride) {
    vstore_half(2 * vload_half(get_global_id(0) * stride, in), get_global_id(0) * stride, out);
}
