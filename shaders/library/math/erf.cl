// The error function.

// erfc a, for a positive a: e^(-a^2) / (1 + 2a), times a smooth function.
static inline real complement(real a) {
    a = min(a, PICK(10.2, 27.5));
    real t = OVER(a - 3.0, a + 3.0);
    real2 square = wide_product(a, a);
    return OVER(POLY_ERFC(t), mad(a, 2.0, 1.0)) * USE(exp_wide)(-square.x, -square.y, 0);
}

real DEFINE(erf)(real x) {
    real a = fabs(x), z = a * a;
    if (!(a >= 1.0))
        return FLIP(a * POLY_ERF(z), as_bits(x));
#if WIDTH == 32
    a = min(a, 4.0);
    return FLIP(1.0 - exp2(POLY_ERF_LARGE(a)), as_bits(x));
#else
    return FLIP(1.0 - complement(a), as_bits(x));
#endif
}

real DEFINE(erfc)(real x) {
    real z = x * x;
    if (!(fabs(x) >= 0.5))
        return mad(POLY_ERF(z), -x, 1.0);
    real tail = complement(fabs(x));
    return NEGATIVE(x) ? 2.0 - tail : tail;
}
