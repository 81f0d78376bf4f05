// Square roots of doubles from the hardware's float estimate, which is twice as fast as the drivers' own.

// How far a double's high word lies above that of 2^-125.
static inline uint rank(double x) {
    return (uint)(as_ulong(x) >> 32) - 0x38200000u;
}

// Positive, and within the range of floats. Each step must also stay fused.
static inline bool refinable(double x) {
    return __wgcl_has_fused_fma64() && __wgcl_has_firm_fma() && rank(x) < 0x0fc00000u;
}

// 1 / (2 sqrt(x)), within an ulp.
static inline double refined(double x, double twice) {
    // Shifts convert faster than the instructions for it. The estimate's low word may be anything that is at hand.
    float estimate = rsqrt(as_float(((uint)(as_ulong(x) >> 32) << 3) + 0x40000000u));
    double y = as_double((ulong)((as_uint(estimate) >> 3) + 0x37f00000u) << 32 | rank(x));
    double error = mad(-twice, y * y, 0.5);
    return mad(y, mad(error * 1.5, error, error), y);
}

double DEFINE(sqrt_f64)(double x) {
    if (!refinable(x))
        return __wgcl_sqrt(x);
    double twice = x * 2, y = refined(x, twice), root = __wgcl_opaque(twice * y);
    return mad(mad(-root, root, x), y, root);
}

double DEFINE(rsqrt_f64)(double x) {
    // Drivers turn 1 / sqrt(x) into a coarser instruction.
    return refinable(x) ? __wgcl_opaque(2 * refined(x, x * 2)) : 1.0 / __wgcl_opaque(__wgcl_sqrt(x));
}
