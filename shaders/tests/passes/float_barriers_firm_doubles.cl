//! pass float-barriers
//! target int64 float64 firm_fma
//! launch buffer buffer
//! adds fma
//! lacks fmul
//! wgsl params.double_800_high
kernel void k(global double *out, global const double *in) {
    out[0] = (in[0] + 1) / (in[1] * in[2]);
}
