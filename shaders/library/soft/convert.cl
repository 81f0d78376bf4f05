// Conversions to and from doubles and 64-bit integers.

ulong DEFINE(soft_f32_to_f64)(uint x) {
    uint magnitude = x & 0x7fffffff;
    int shift = max((int)clz(magnitude) - 8, 0);
    ulong rebias = (ulong)(magnitude >= 0x7f800000 ? 2047 - 255 : 1023 - 127 - shift) << 52;
    return (ulong)(x ^ magnitude) << 32 | (magnitude == 0 ? 0 : ((ulong)(magnitude << shift) << 29) + rebias);
}

static inline uint to_smaller(ulong x, int width, int fraction, int infinite) {
    // A denormal double rounds to zero with or without a hidden bit.
    uint size = narrowed(FIELD(x) - 1023 + infinite / 2, ((x & FRACTION) | HIDDEN_BIT) << 10, fraction, infinite);
    return (uint)(x >> 63) << (width - 1) | size | (uint)IS_NAN(x) << (fraction - 1);
}

uint DEFINE(soft_f64_to_f32)(ulong x) {
    return to_smaller(x, 32, 23, 255);
}

uint DEFINE(soft_f64_to_f16)(ulong x) {
    return to_smaller(x, 16, 10, 31);
}

ulong DEFINE(soft_u64_to_f64)(ulong x) {
    int zeros = (int)clz(x);
    ulong top = x << zeros;
    return x == 0 ? 0 : packed(0, 1023 + 63 - zeros, top >> 1 | (top & 1));
}

uint DEFINE(soft_u64_to_f32)(ulong x) {
    uint zeros = clz((uint)(x >> 32));
    ulong top = x << zeros;
    return as_uint((float)((uint)(top >> 32) | ((uint)top != 0))) + ((32 - zeros) << 23);
}

uint DEFINE(soft_round_u64_to_f32)(ulong x) {
    int zeros = (int)clz(x);
    ulong top = x << zeros;
    return x == 0 ? 0 : narrowed(127 + 63 - zeros, top >> 1 | (top & 1), 23, 255);
}

ulong DEFINE(soft_f64_to_u64)(ulong x) {
    if (x < ONE || x > INF)
        return 0;
    return FIELD(x) > 1023 + 63 ? ULONG_MAX : (x << 11 | SIGN) >> (1023 + 63 - FIELD(x));
}
