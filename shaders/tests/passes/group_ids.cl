//! pass group-ids
//! local 32x1
//! adds workgroupid
//! has globalid
kernel void k(global uint *x) {
    uint id = get_global_id(0);
    x[id / 16] = id / 32 + id / 96;
}
