// Functions that take a number apart or put one together. A second result is the second lane.

static inline bool finite_nonzero(real x) {
    return MAGNITUDE(x) - 1 < INF_BITS - 1;
}

static inline int exponent_of(real x) {
    return (int)(normalised(MAGNITUDE(x)) >> MANTISSA) - BIAS;
}

static inline real with_exponent(real x, int exponent) {
    bits fraction = (bits)normalised(MAGNITUDE(x)) & (MIN_BITS - 1);
    return as_real((as_bits(x) & SIGN) | (bits)(exponent + BIAS) << MANTISSA | fraction);
}

real DEFINE(ldexp)(real x, int n) {
    int exponent = exponent_of(x) + clamp(n, -4 * BIAS, 4 * BIAS);
    real result = with_exponent(x, exponent);
    if (exponent > BIAS)
        result = INF;
    // One multiplication rounds a denormal result.
    if (exponent <= -BIAS)
        result = with_exponent(x, max(exponent + 64, 1 - BIAS)) * 0x1p-64;
    return finite_nonzero(x) ? copysign(result, x) : x;
}

real2 DEFINE(frexp)(real x) {
    return finite_nonzero(x) ? (real2)(with_exponent(x, -1), (real)(exponent_of(x) + 1)) : (real2)(x, 0.0);
}

int DEFINE(ilogb)(real x) {
    return finite_nonzero(x) ? exponent_of(x) : MAGNITUDE(x) == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : INT_MAX;
}

real DEFINE(logb)(real x) {
    return finite_nonzero(x) ? (real)exponent_of(x) : MAGNITUDE(x) == 0 ? -INF : fabs(x);
}

real2 DEFINE(modf)(real x) {
    real whole = trunc(x);
    return (real2)(copysign(isinf(x) ? 0.0 : x - whole, x), whole);
}

real2 DEFINE(fract)(real x) {
    real whole = floor(x);
    real part = min(x - whole, as_real(ONE_BITS - 1));
    return (real2)(finite_nonzero(x) ? part : isinf(x) ? FLIP(0.0, as_bits(x)) : x, whole);
}

real DEFINE(round)(real x) {
    // Adding exactly a half would carry the largest number below a half up to one.
    return copysign(trunc(fabs(x) + as_real(ONE_BITS - MIN_BITS - 1)), x);
}
