// Multiply-add with one rounding.

// Numbers of 128 bits are (low, high).
static inline ulong2 sticky_shift_128(ulong2 x, int count) {
    if (count >= 64)
        return (ulong2)(sticky_shift(x.y, count - 64) | (x.x != 0), 0);
    ulong lost = x.x << 1 << (63 - count);
    return (ulong2)(x.y << 1 << (63 - count) | x.x >> count | (lost != 0), x.y >> count);
}

static inline ulong2 negated(ulong2 x) {
    return (ulong2)(-x.x, ~x.y + (x.x == 0));
}

ulong DEFINE(soft_fma_f64)(ulong a, ulong b, ulong c) {
    if (!FINITE_NONZERO(a) | !FINITE_NONZERO(b)) {
        ulong product = special_product(a, b);
        if (MAGNITUDE(product) == 0)
            return MAGNITUDE(c) == 0 ? c & product : c;
        return IS_NAN(c) || (product ^ c) == SIGN ? QUIET_NAN : product;
    }
    if (FIELD(c) == 0x7ff)
        return c;
    Parts x = unpacked(a), y = unpacked(b), z = unpacked(c);
    // In both, bit 124 has the weight of the exponent.
    ulong2 product = (ulong2)((x.mantissa << 10) * (y.mantissa << 10), mul_hi(x.mantissa << 10, y.mantissa << 10));
    ulong2 addend = (ulong2)(0, z.mantissa << 8);
    int exponent = x.exponent + y.exponent - 1023, lead = MAGNITUDE(c) == 0 ? 0 : z.exponent - exponent;
    ulong2 large = lead > 0 ? addend : product, small = sticky_shift_128(lead > 0 ? product : addend, abs(lead));
    ulong sign = lead > 0 ? c : a ^ b;
    exponent += max(lead, 0);
    if (MINUS(a ^ b ^ c))
        small = negated(small);
    ulong2 sum = large + small;
    sum.y += sum.x < small.x;
    if (MINUS(sum.y))
        sum = negated(sum), sign = ~sign;
    if ((sum.x | sum.y) == 0)
        return 0;
    if (sum.y == 0)
        sum = (ulong2)(sum.x << 63, sum.x >> 1), exponent -= 63;
    int shift = (int)clz(sum.y) - 1;
    return packed(sign, exponent + 2 - shift, sum.y << shift | sum.x >> 1 >> (63 - shift) | (sum.x << shift != 0));
}

// The product of two floats is exact as a double. Rounding the sum to odd then makes the second rounding harmless.
static inline float through_double(float a, float b, float c) {
    double product = __wgcl_opaque((double)a * (double)b), addend = c, sum = __wgcl_opaque(product + addend);
    bool ordered = fabs(product) >= fabs(addend);
    double error = __wgcl_opaque((ordered ? product : addend) - sum) + (ordered ? addend : product);
    ulong bits = as_ulong(sum);
    if (FINITE_NONZERO(as_ulong(error)))
        bits = (bits - ((bits ^ as_ulong(error)) >> 63)) | 1;
    return (float)as_double(bits);
}

// (mantissa with its top bit at 23, biased exponent) of a finite float other than zero.
static inline int2 float_parts(uint x) {
    int field = x >> 23 & 0xff, shift = field ? 0 : clz(x << 1) - 7;
    return (int2)((x << shift & 0x7fffff) | 0x800000, max(field, 1) - shift);
}

uint DEFINE(soft_fma_f32)(uint a, uint b, uint c) {
    if (__wgcl_has_float64())
        return as_uint(through_double(as_float(a), as_float(b), as_float(c)));
    if (((a << 1) - 1 >= 0xfeffffffu) | ((b << 1) - 1 >= 0xfeffffffu))
        return as_uint(mad(as_float(a), as_float(b), as_float(c)));
    if (c << 1 >= 0xff000000u)
        return c;
    int2 x = float_parts(a), y = float_parts(b), z = float_parts(c);
    // In both, bit 60 has the weight of the exponent.
    ulong product = (ulong)(uint)x.x * (uint)y.x << 14, addend = c << 1 ? (ulong)(uint)z.x << 37 : 0;
    int exponent = x.y + y.y - 127, lead = c << 1 ? z.y - exponent : 0;
    ulong large = lead > 0 ? addend : product, small = sticky_shift(lead > 0 ? product : addend, abs(lead));
    long sum = (int)(a ^ b ^ c) < 0 ? large - small : large + small;
    uint sign = ((lead > 0 ? c : a ^ b) ^ (uint)(sum >> 32)) & 0x80000000u;
    int shift = (int)clz(abs(sum)) - 1;
    return sum == 0 ? 0 : sign | narrowed(exponent + max(lead, 0) + 2 - shift, abs(sum) << shift, 23, 255);
}
