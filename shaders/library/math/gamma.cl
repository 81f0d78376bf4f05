// The gamma function: by its recurrence near zero, by Stirling's series further out, and by reflection on the left.

#define NEAR 7.5

// With n the integer nearest to x and r = x - n: gamma(x) is gamma(1 + r) times this for n > 0, else divided by it.
static inline real factors(real n, real r) {
    real count = n > 0.0 ? n - 1.0 : -n, step = n > 0.0 ? 1.0 : -1.0;
    real product = n > 0.0 ? 1.0 : r;
#define FACTOR(k) product = count >= k ? product * KEEP(r + k * step) : product;
    FACTOR(1.0) FACTOR(2.0) FACTOR(3.0) FACTOR(4.0) FACTOR(5.0) FACTOR(6.0) FACTOR(7.0)
    return product;
}

// log gamma(a) - ((a - 1/2) log a - a).
static inline real stirling(real a) {
    real inverse = 1.0 / a, z = inverse * inverse;
    return mad(POLY_STIRLING(z), inverse, HALF_LN_2PI);
}

static inline bool at_pole(real x) {
    return MAGNITUDE(x) == 0 || (NEGATIVE(x) && as_bits(x) == as_bits(rint(x)));
}

real DEFINE(tgamma)(real x) {
    if (at_pole(x) || isnan(x))
        return MAGNITUDE(x) == 0 ? FLIP(INF, as_bits(x)) : NOT_A_NUMBER;
    if (fabs(x) < NEAR) {
        real n = rint(x), r = KEEP(x - n);
        real reciprocal = mad(POLY_RGAMMA(r), r, 1.0), product = factors(n, r);
        if (fabs(x) < 0x1p-60)
            return 1.0 / x;
        return r == 0.0 ? product : n > 0.0 ? product / reciprocal : 1.0 / (product * reciprocal);
    }
    real a = min(fabs(x), 200.0);
    real2 logarithm = USE(log_wide)(a), product = wide_product(KEEP(a - 0.5), logarithm.x);
    real2 head = wide_sum(product.x, -a), sum = wide_sum(head.x, KEEP(stirling(a)));
    real low = mad(a - 0.5, logarithm.y, product.y) + head.y + sum.y;
    if (!NEGATIVE(x))
        return USE(exp_wide)(sum.x, low, 0);
    // The scale keeps 1 / gamma(a) normal until the sine has had its say.
    return KEEP(USE(exp_wide)(-sum.x, -low, 50) * (PI / (a * sinpi(x)))) * 0x1p-50;
}

// (log |gamma(x)|, the sign of gamma(x)).
real2 DEFINE(lgamma_r)(real x) {
    if (at_pole(x) || !isfinite(x))
        return (real2)(isnan(x) ? x : INF, MAGNITUDE(x) == 0 ? FLIP(1.0, as_bits(x)) : as_bits(x) == INF_BITS);
    real a = fabs(x);
    if (a < NEAR) {
        real n = rint(x), r = KEEP(x - n);
        real product = a < 0x1p-60 ? x : factors(n, r), logarithm = log(fabs(product));
        real result = (n > 0.0 ? logarithm : -logarithm) - log1p(POLY_RGAMMA(r) * r);
        return (real2)(result == 0.0 ? 0.0 : result, FLIP(1.0, as_bits(product)));
    }
    real logarithm = log(a);
    real result = mad(KEEP(a - 0.5), KEEP(logarithm - 1.0), stirling(a) - 0.5);
    if (!NEGATIVE(x))
        return (real2)(result, 1.0);
    real sine = sinpi(x);
    return (real2)(log(PI / fabs(a * sine)) - result, FLIP(1.0, as_bits(sine)));
}

real DEFINE(lgamma)(real x) {
    return USE(lgamma_r)(x).x;
}
