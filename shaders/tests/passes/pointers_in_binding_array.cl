//! pass pointers
//! target binding_arrays
//! adds cell.load
//! lacks switch
//! wgsl binding_array<a_slot, 3>
kernel void k(global int *out, global const int *a, global const int *b, global const int *c) {
    uint id = get_global_id(0);
    out[id] = (id % 3 == 0 ? a : id % 3 == 1 ? b : c)[id];
}
