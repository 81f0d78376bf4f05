//! pass outline
//! target outlines_all
//! adds call
//! drops xor
//! has cell.store
//! wgsl return
kernel void k(global const uint *in, global uint *out, uint key) {
    uint id = get_global_id(0), x = in[id], y = (x ^ key) * 3;
    out[id] = (y ^ x >> 7) + key;
    out[y] = x;
}
