// Exponentials: x = n log(2) + r, and the result is 2^n e^r.

// p 2^n for p near 1. Half of n goes through the exponent field, so that only the last step overflows or rounds.
static inline real scaled(real p, int n) {
    int part = n >> 1;
    return as_real(as_bits(p) + ((bits)part << MANTISSA)) * POWER_OF_TWO(n - part);
}

// The same, as the exponential of x. The result is normal while |x| is below `safe`, and zero or infinite from `wild`.
#define FINISHED(p, n, x, safe, wild)                                                  \
    if (BELOW(x, safe))                                                                \
        return as_real(as_bits(p) + ((bits)(n) << MANTISSA));                          \
    return BELOW(x, wild) ? scaled(p, n) : isnan(x) ? x : NEGATIVE(x) ? 0.0 : INF

static inline real reduced(real x, real n) {
    return mad(n, -LN_2_1, step_of(mad(n, -LN_2_0, x)));
}

static inline real exp_near_zero(real r) {
    return mad(mad(POLY_EXP(r), r, 1.0), r, 1.0);
}

#if WIDTH == 32
// 2^(x (high + low)). Past the limits the fraction grows instead of n, so the instruction sees to infinities and NaN.
static inline float hardware_exp(float x, float least, float most, float high, float low) {
    float sum = KEEP(fma(BOUNDED(x, least, most), high, ROUNDER));
    float fraction = fma(x, low, fma(x, high, ROUNDER - sum));
    return __wgcl_exp2(fraction) * as_float((as_uint(sum) << 23) + ONE_BITS);
}
#endif

real DEFINE(exp)(real x) {
#if WIDTH == 32
    if (__wgcl_has_accurate_exp2() && FUSED)
        return hardware_exp(x, -87.3f, 88.0f, LOG2_E_0, LOG2_E_1);
#endif
    real sum = KEEP(mad(x, LOG2_E, ROUNDER));
    real p = exp_near_zero(reduced(x, step_of(sum - ROUNDER)));
    FINISHED(p, ROUNDED_INTEGER(sum), x, PICK(86.0, 707.0), PICK(105.0, 746.0));
}

real DEFINE(exp2)(real x) {
#if WIDTH == 32
    if (__wgcl_has_accurate_exp2())
        return __wgcl_exp2(x);
#endif
    real sum = KEEP(x + ROUNDER);
    real r = step_of(x - KEEP(sum - ROUNDER)), p = mad(POLY_EXP2(r), r, 1.0);
    FINISHED(p, ROUNDED_INTEGER(sum), x, PICK(125.0, 1021.0), PICK(152.0, 1077.0));
}

real DEFINE(exp10)(real x) {
#if WIDTH == 32
    if (__wgcl_has_accurate_exp2() && FUSED)
        return hardware_exp(x, -37.9f, 38.2f, LOG2_10_0, LOG2_10_1);
#endif
    real sum = KEEP(mad(x, LOG2_10, ROUNDER)), n = step_of(sum - ROUNDER);
    real r = mad(n, -LOG10_2_1, step_of(mad(n, -LOG10_2_0, x))), p = mad(POLY_EXP10(r), r, 1.0);
    FINISHED(p, ROUNDED_INTEGER(sum), x, PICK(37.0, 307.0), PICK(46.0, 325.0));
}

real DEFINE(expm1)(real x) {
    real bounded = BOUNDED(x, -40.0, PICK(89.0, 710.0));
    // Staying at n = 0 a little longer spares n = 1 its worst cancellation.
    real sum = KEEP(fabs(x) < 0.41 ? ROUNDER : mad(bounded, LOG2_E, ROUNDER));
    real r = reduced(bounded, KEEP(sum - ROUNDER));
    real p = mad(POLY_EXPM1(r) * r, r, r);
    real half_scale = POWER_OF_TWO(ROUNDED_INTEGER(sum) - 1);
    real result = 2.0 * KEEP(mad(half_scale, p, KEEP(half_scale - 0.5)));
    return fabs(x) > 0x1p-60 ? result : x;
}

// e^(high + low) 2^scale, for a scale of at most 50.
real DEFINE(exp_wide)(real high, real low, int scale) {
    real sum = KEEP(mad(high, LOG2_E, ROUNDER)), n = step_of(sum - ROUNDER);
    real p = exp_near_zero(step_of(mad(n, -LN_2_0, high)) + step_of(mad(n, -LN_2_1, low)));
    FINISHED(p, ROUNDED_INTEGER(sum) + scale, high, PICK(50.0, 670.0), PICK(150.0, 820.0));
}
