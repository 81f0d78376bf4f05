//! pass repeated-calls
//! has call __sincos_f32
//! drops %8: f32 = call __sincos_f32
kernel void k(global float *out, float angle) {
    out[0] = sin(angle);
    if (out[1] > 0) out[1] = cos(angle);
}
