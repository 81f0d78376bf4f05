// Logarithms: x = 2^e (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).

#define SQRT_HALF_BITS PICK(0x3f3504f3, 0x3fe6a09e667f3bcd)

// (f, e), from the bits of a normalised number.
static inline real2 split(sbits x) {
    sbits exponent = (x - SQRT_HALF_BITS) & -(sbits)MIN_BITS;
    return (real2)(KEEP(as_real(x - exponent) - 1.0), (real)(int)(exponent >> MANTISSA));
}

// The logarithm of zero, infinity, NaN or a negative number.
static inline real beyond(real x) {
    return MAGNITUDE(x) == 0 ? -INF : as_real(as_bits(x) | (bits)((sbits)as_bits(x) >> (WIDTH - 1)));
}

// `split` for any x. Where the logarithm is not finite, e is the logarithm.
static inline real2 split_any(real x) {
    if (POSITIVE_NORMAL(x))
        return split(as_bits(x));
    if (as_bits(x) - 1 < MIN_BITS)
        return split(normalised(as_bits(x)));
    return (real2)(0.0, beyond(x));
}

// log(1 + f) - f.
static inline real tail(real f) {
#if WIDTH == 32
    return POLY_LOG(f) * f * f;
#else
    real s = f / (2.0 + f), z = s * s;
    return s * mad(POLY_LOG(z), z, -f);
#endif
}

real DEFINE(log)(real x) {
    real2 parts = split_any(x);
    return mad(parts.y, LN_2, tail(parts.x) + parts.x);
}

real DEFINE(log2)(real x) {
    real2 parts = split_any(x);
    return KEEP(mad(parts.x, LOG2_E, tail(parts.x) * LOG2_E)) + parts.y;
}

real DEFINE(log10)(real x) {
    real2 parts = split_any(x);
    real f = parts.x, e = parts.y;
    real small = KEEP(mad(tail(f), LOG10_E_0, mad(f, LOG10_E_1, e * LOG10_2_1)));
    real result = mad(e, LOG10_2_0, KEEP(mad(f, LOG10_E_0, small)));
    return isfinite(e) ? result : e;
}

real DEFINE(log1p)(real x) {
    real sum = 1.0 + x;
    sbits exponent = ((sbits)as_bits(sum) - SQRT_HALF_BITS) & -(sbits)MIN_BITS;
    // (1 + x) 2^-e - 1, without the rounding of 1 + x. Unlike 2^-e, four times that is always normal.
    real quadruple = as_real(ONE_BITS + 2 * MIN_BITS - exponent);
    real f = step_of(as_real(as_bits(x) - exponent) + step_of(mad(quadruple, 0.25, -1.0)));
    real e = (real)(int)(exponent >> MANTISSA);
    real result = mad(e, LN_2_0, step_of(step_of(mad(e, LN_2_1, tail(f))) + f));
    return POSITIVE_NORMAL(sum) ? copysign(result, x) : beyond(sum);
}

// log(x) with enough further bits that its product with any exponent of a finite power is still good.
// log(1 + f) = 2 atanh(s) = 2 s + 2/3 s^3 + ..., where s = f / (2 + f).
real2 DEFINE(log_wide)(real x) {
    real2 parts = split_any(x);
    real f = parts.x, e = parts.y;
    real inverse = 1.0 / (2.0 + f);
    real s = KEEP(f * inverse), near = KEEP(mad(s, -2.0, f)), remainder;
    if (FUSED) {
        remainder = fma(-s, f, near);
    } else {
        real2 product = wide_product(s, f);
        remainder = KEEP(near - product.x) - product.y;
    }
    real s_low = 2.0 * remainder * inverse;
    real2 head = wide_sum(e * LN_2_0, 2.0 * s);
#if WIDTH == 32
    real z = s * s;
    real rest = mad(mad(POLY_LOG_WIDE(z), z, TWO_THIRDS), z * s, mad(e, LN_2_1, mad(s_low, z, s_low) + head.y));
    return wide_sum(head.x, KEEP(rest));
#else
    real2 square = wide_product(s, s), cube = wide_product(square.x, s), third = wide_product(cube.x, TWO_THIRDS_0);
    real z = square.x;
    real rest = mad(mad(square.y, s, cube.y), TWO_THIRDS_0, third.y);
    rest = mad(mad(POLY_LOG_WIDE(z), z, TWO_THIRDS_1), cube.x, rest);
    rest += mad(e, LN_2_1, mad(s_low, z, s_low) + head.y);
    head = wide_sum(head.x, third.x);
    return wide_sum(head.x, KEEP(head.y + rest));
#endif
}
