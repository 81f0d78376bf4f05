//! pass subword-loads
//! target drops_outside_stores
//! drops loadpart
//! adds i32 = or
kernel void k(global int *out, global const uchar *in, int i) { *out = in[i] + in[i + 1] + in[i + 2]; }
