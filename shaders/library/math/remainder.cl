// Exact remainders, by long division of the mantissas.

#define SPARE_BITS (WIDTH - MANTISSA - 2)

typedef struct {
    // The remainder and the divisor, in units of 2^exponent.
    bits remainder, divisor;
    int exponent;
    // Only the low bits.
    uint quotient;
} Division;

static inline bool undefined(real x, real y) {
    return MAGNITUDE(x) >= INF_BITS || MAGNITUDE(y) - 1 >= INF_BITS;
}

// |x| / |y|, where both are finite and x has at least the exponent of y less one.
static inline Division divided(sbits x, sbits y) {
    Division d;
    d.remainder = ((bits)x & (MIN_BITS - 1)) | MIN_BITS;
    d.divisor = (((bits)y & (MIN_BITS - 1)) | MIN_BITS) << 1;
    d.exponent = (int)(y >> MANTISSA) - 1 - BIAS - MANTISSA;
    d.quotient = 0;
    for (int left = (int)(x >> MANTISSA) - (int)(y >> MANTISSA) + 1; left > 0; left -= SPARE_BITS) {
        int step = min(left, SPARE_BITS);
        bits shifted = d.remainder << step, digit = shifted / d.divisor;
        d.remainder = shifted - digit * d.divisor;
        d.quotient = (d.quotient << step) + (uint)digit;
    }
    return d;
}

real DEFINE(fmod)(real x, real y) {
    real a = fabs(x), b = fabs(y);
    if (FUSED && ((a < b * 0x1p20) & (b > 0x1p-100) & (b < 0x1p100))) {
        // The quotient is off by one at most, and with the right one the remainder is exact.
        real quotient = trunc(OVER(a, b)), trial = fma(-quotient, b, a);
        quotient += trial < 0.0 ? -1.0 : trial >= b ? 1.0 : 0.0;
        return copysign(fma(-KEEP(quotient), b, a), x);
    }
    if (undefined(x, y))
        return NOT_A_NUMBER;
    if (MAGNITUDE(x) < MAGNITUDE(y))
        return x;
    Division d = divided(normalised(MAGNITUDE(x)), normalised(MAGNITUDE(y)));
    return FLIP(ldexp((real)d.remainder, d.exponent), as_bits(x));
}

// (the remainder, the low seven bits of the quotient with its sign).
real2 DEFINE(remquo)(real x, real y) {
    if (undefined(x, y))
        return (real2)(NOT_A_NUMBER, 0.0);
    sbits a = normalised(MAGNITUDE(x)), b = normalised(MAGNITUDE(y));
    if (MAGNITUDE(x) == 0 || isinf(y) || (a >> MANTISSA) + 1 < b >> MANTISSA)
        return (real2)(x, 0.0);
    Division d = divided(a, b);
    bits sign = as_bits(x);
    if (2 * d.remainder + (d.quotient & 1) > d.divisor) {
        d.remainder = d.divisor - d.remainder;
        d.quotient++;
        sign = ~sign;
    }
    real quotient = FLIP((real)(d.quotient & 127), as_bits(x) ^ as_bits(y));
    return (real2)(FLIP(ldexp((real)d.remainder, d.exponent), sign), quotient);
}

real DEFINE(remainder)(real x, real y) {
    return USE(remquo)(x, y).x;
}
