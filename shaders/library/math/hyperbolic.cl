// Hyperbolic functions and their inverses.

// From here on, 1 is lost beside x.
#define LARGE PICK(0x1p25, 0x1p54)

real DEFINE(sinh)(real x) {
    real a = fabs(x), z = a * a;
    real half_exp = USE(exp_wide)(a, 0.0, -1);
    return FLIP(a >= 1.0 ? half_exp - 0.25 / half_exp : mad(POLY_SINH(z), z * a, a), as_bits(x));
}

real DEFINE(cosh)(real x) {
    real half_exp = USE(exp_wide)(fabs(x), 0.0, -1);
    return half_exp + 0.25 / half_exp;
}

real DEFINE(tanh)(real x) {
    real a = fabs(x), z = a * a;
    if (!(a >= 0.625))
        return FLIP(mad(POLY_TANH(z), z * a, a), as_bits(x));
    // The rounding of the float's exponent matters less the larger it is.
    real growth = PICK(exp2(a * (2.0 * LOG2_E)), exp(2.0 * a));
    return FLIP(mad(1.0 / (growth + 1.0), -2.0, 1.0), as_bits(x));
}

real DEFINE(asinh)(real x) {
    real a = fabs(x);
    real excess = OVER(a * a, 1.0 + sqrt(mad(a, a, 1.0)));
    real logarithm = log1p(a > LARGE ? a : a + excess);
    return FLIP(a > LARGE ? logarithm + LN_2 : logarithm, as_bits(x));
}

real DEFINE(acosh)(real x) {
    real t = KEEP(x - 1.0);
    real logarithm = log1p(x > LARGE ? x : t + sqrt(mad(t, x, t)));
    return x > LARGE ? logarithm + LN_2 : x >= 1.0 ? logarithm : NOT_A_NUMBER;
}

real DEFINE(atanh)(real x) {
    real a = fabs(x);
    real result = a > 0x1p-30 ? 0.5 * log1p(OVER(2.0 * a, KEEP(1.0 - a))) : a;
    return FLIP(a < 1.0 ? result : a == 1.0 ? INF : NOT_A_NUMBER, as_bits(x));
}
