// Square roots of doubles from the hardware's float estimate, which is twice as fast as the drivers' own.

// Positive, and far enough from the ends of the range that no step loses bits. Each step must also stay fused.
static inline bool refinable(double x) {
    return __wgcl_has_fused_fma64() && __wgcl_has_firm_fma() && (uint)(as_ulong(x) >> 32) - 0x08000000u < 0x70000000u;
}

// 1 / sqrt(x), within an ulp.
static inline double refined(double x) {
    // x is 4^n times a number from 1/2 to 2, which is what the estimate sees.
    uint high = (uint)(as_ulong(x) >> 32);
    float estimate = rsqrt(as_float((high << 3 & 0xffffffu) | 0x3f000000u));
    double y = as_double((ulong)((as_uint(estimate) >> 3) + 0x57f00000u - (high >> 1 & 0x3ff00000u)) << 32);
    double error = mad(-x, y * y, 1.0);
    return mad(mad(error, 0.375, 0.5), y * error, y);
}

double DEFINE(sqrt_f64)(double x) {
    if (!refinable(x))
        return __wgcl_sqrt(x);
    double y = refined(x), root = __wgcl_opaque(x * y);
    return mad(mad(-root, root, x), as_double(as_ulong(y) - (1ul << 52)), root);
}

double DEFINE(rsqrt_f64)(double x) {
    // Drivers turn 1 / sqrt(x) into a coarser instruction.
    return refinable(x) ? refined(x) : 1.0 / __wgcl_opaque(__wgcl_sqrt(x));
}
