// Quotients and square roots. Float arithmetic estimates a run of digits, and an exact remainder corrects it.

ulong DEFINE(soft_div_f64)(ulong a, ulong b) {
    if (!FINITE_NONZERO(a) | !FINITE_NONZERO(b))
        return special_product(a, MAGNITUDE(b) == 0 || MAGNITUDE(b) == INF ? b ^ INF : b);
    Parts x = unpacked(a), y = unpacked(b);
    float inverse = 0x1p19f / (float)(int)(y.mantissa >> 24);
    // The remainder wraps on the way, but after each step lies within twice the divisor.
    ulong quotient = 0, remainder = x.mantissa, digit;
#define DIGITS                                                      \
    digit = (long)(int)((float)(int)(remainder >> 24) * inverse);   \
    remainder = (remainder << 19) - digit * y.mantissa;             \
    quotient = (quotient << 19) + digit;
    DIGITS DIGITS DIGITS
#define LOWER if (MINUS(remainder)) quotient--, remainder += y.mantissa;
    LOWER LOWER
    if (remainder >= y.mantissa)
        quotient++, remainder -= y.mantissa;
    return packed_loose(a ^ b, x.exponent - y.exponent + 1023, quotient << 5 | (remainder != 0));
}

ulong DEFINE(soft_sqrt_f64)(ulong a) {
    if (a - 1 >= INF - 1)
        return MAGNITUDE(a) == 0 || a == INF ? a : QUIET_NAN;
    Parts x = unpacked(a);
    ulong square = x.mantissa << (~x.exponent & 1);
    // The root with 20 bits after the point, then 37, then 54.
    float estimate = native_sqrt((float)(int)(square >> 24) * 0x1p12f), inverse = 0x1p16f / estimate;
    ulong root = (uint)(estimate + 0.5f);
    root = (root << 17) + (long)(int)((float)(int)((square >> 12) - root * root) * inverse);
    root = (root << 17) + (long)(int)((float)(int)(((square << 22) - root * root) >> 17) * inverse);
    ulong remainder = (square << 56) - root * root;
#define LOWER_ROOT if (MINUS(remainder)) root--, remainder += 2 * root + 1;
#define RAISE_ROOT if (remainder > 2 * root) remainder -= 2 * root + 1, root++;
    LOWER_ROOT LOWER_ROOT RAISE_ROOT RAISE_ROOT
    return packed(0, (x.exponent + 1023) >> 1, root << 8 | (remainder != 0));
}

static inline float approximately(ulong x) {
    return mad((float)(uint)(x >> 32), 0x1p32f, (float)(uint)x);
}

static inline ulong truncated(float x) {
    uint high = (uint)(x * 0x1p-32f);
    return upsample(high, (uint)mad((float)high, -0x1p32f, x));
}

ulong DEFINE(soft_udiv_u64)(ulong a, ulong b) {
    if ((a | b) >> 32 == 0)
        return (uint)a / (uint)b;
    // Always an underestimate, so the remainder stays positive.
    float inverse = (1.0f - 0x1p-20f) / approximately(b);
    ulong quotient = 0, part;
#define PART                                        \
    part = truncated(approximately(a) * inverse);   \
    quotient += part;                               \
    a -= part * b;
    PART PART PART PART
    return quotient + (a >= b);
}
