//! pass coarsen
//! adds store.global.align4
kernel void k(global uchar *out, uchar value) { out[get_global_id(0)] = value; }
