// Powers: e^(y log |x|) with the exponent in wide arithmetic, then the rules for signs, zeros and infinities.

static inline real finite_power(real x, real y, real y_low) {
    real2 logarithm = USE(log_wide)(fabs(x));
    real2 product = wide_product(y, logarithm.x);
    return USE(exp_wide)(product.x, mad(y, logarithm.y, mad(y_low, logarithm.x, product.y)), 0);
}

// Mends `power` where x or y is zero, infinite or NaN, as pow does for a positive x.
static inline real at_limits(real power, real x, real y) {
    bits base = MAGNITUDE(x), exponent = MAGNITUDE(y);
    if (exponent == 0)
        return 1.0;
    if (base > INF_BITS || exponent > INF_BITS)
        return NOT_A_NUMBER;
    if (base == ONE_BITS)
        return 1.0;
    if (x == 0.0 || base == INF_BITS || exponent == INF_BITS)
        return (base > ONE_BITS) != NEGATIVE(y) ? INF : 0.0;
    return power;
}

real DEFINE(pow)(real x, real y) {
    real power = finite_power(x, y, 0.0);
    if (POSITIVE_NORMAL(x) & isfinite(y))
        return power;
    if (as_bits(x) == ONE_BITS)
        return 1.0;
    power = at_limits(power, x, y);
    // On the bits, since a denormal y is no integer even where it compares equal to zero.
    bool whole = MAGNITUDE(trunc(y)) == MAGNITUDE(y), odd = whole & (fabs(trunc(0.5 * y) - 0.5 * y) == 0.5);
    if (!whole & (as_bits(x) - SIGN - 1 < INF_BITS - 1))
        return NOT_A_NUMBER;
    return odd ? FLIP(power, as_bits(x)) : power;
}

real DEFINE(powr)(real x, real y) {
    real power = finite_power(x, y, 0.0);
    if (POSITIVE_NORMAL(x) & isfinite(y))
        return power;
    bits base = MAGNITUDE(x);
    bool undefined = MAGNITUDE(y) == 0 ? base == 0 || base >= INF_BITS : base == ONE_BITS && isinf(y);
    return undefined || as_bits(x) > SIGN ? NOT_A_NUMBER : at_limits(power, x, y);
}

real DEFINE(pown)(real x, int n) {
    // A float holds only 24 bits of n.
    real2 y = PICK(wide_sum((real)(n & ~255), (real)(n & 255)), (real2)((real)n, 0.0));
    real power = finite_power(x, y.x, y.y);
    if (!POSITIVE_NORMAL(fabs(x)))
        power = at_limits(power, x, y.x);
    return n & 1 ? FLIP(power, as_bits(x)) : power;
}

real DEFINE(rootn)(real x, int n) {
    real y = KEEP(1.0 / (real)n);
    real2 one = wide_product(y, (real)n);
    real power = finite_power(x, y, (KEEP(1.0 - one.x) - one.y) * y);
    if (!POSITIVE_NORMAL(fabs(x)))
        power = at_limits(power, x, y);
    if (n & 1)
        return FLIP(power, as_bits(x));
    return n == 0 || as_bits(x) > SIGN ? NOT_A_NUMBER : power;
}

// For -cl-fast-relaxed-math, which leaves a negative x with a fractional y undefined.
real DEFINE(relaxed_pow)(real x, real y) {
    real power = y == 0.0 ? 1.0 : native_powr((float)fabs(x), (float)y);
    return FLIP(power, as_bits(x) & (bits)(int)y << (WIDTH - 1));
}
