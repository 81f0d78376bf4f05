//! pass pointers
//! target binding_arrays drops_outside_stores
//! adds cell.store
//! wgsl var<storage, read_write> a: binding_array<a_slot, 3>
//! wgsl var<storage, read_write> d: array<u32>
//! wgsl switch
kernel void k(global int *a, global int *b, global int *c, global int *d, global int *e, global int *f) {
    uint id = get_global_id(0);
    (id % 3 == 0 ? a : id % 3 == 1 ? b : c)[id] = 1;
    (id % 3 == 0 ? d : id % 3 == 1 ? e : f)[id] = 2;
    d[id + 1] = 3;
}
