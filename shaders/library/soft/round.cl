// Doubles rounded to whole numbers.

// Adds `increment` to the bits below the point, if there are any, and cuts them off. |x| is at least 1.
#define CUT(x, increment) (((x) + ((increment) & below_point(x))) & ~below_point(x))

static inline ulong below_point(ulong x) {
    return FRACTION >> min(FIELD(x) - 1023, 52);
}

static inline ulong directed(ulong x, bool outward) {
    if (FIELD(x) < 1023)
        return (x & SIGN) | (outward && MAGNITUDE(x) != 0 ? ONE : 0);
    return CUT(x, outward ? FRACTION : 0);
}

ulong DEFINE(soft_trunc_f64)(ulong x) {
    return directed(x, false);
}

ulong DEFINE(soft_floor_f64)(ulong x) {
    return directed(x, MINUS(x));
}

ulong DEFINE(soft_ceil_f64)(ulong x) {
    return directed(x, !MINUS(x));
}

ulong DEFINE(soft_rint_f64)(ulong x) {
    if (FIELD(x) < 1023)
        return (x & SIGN) | (MAGNITUDE(x) > ONE - HIDDEN_BIT ? ONE : 0);
    // Below 2 the units' bit is the exponent's lowest, which is set there as it should be.
    bool odd = x & (below_point(x) + 1);
    return CUT(x, (below_point(x) >> 1) + odd);
}
