// Conversions between floating point and 128-bit integers.

// Negative if the top bit of `sign` is set.
real DEFINE(from_u128)(unsigned __int128 magnitude, ulong sign) {
    int excess = 64 - (int)clz((ulong)(magnitude >> 64));
    ulong kept = magnitude >> excess;
    // The lowest bit stands for all that were lost, so that there is one rounding.
    real rounded = kept | ((unsigned __int128)kept << excess != magnitude);
    return FLIP(KEEP(rounded) * POWER_OF_TWO(excess), (bits)sign);
}

// The whole part of |x|.
unsigned __int128 DEFINE(magnitude_u128)(real x) {
    int excess = clamp((int)(MAGNITUDE(x) >> MANTISSA) - BIAS - 63, 0, 64);
    return (unsigned __int128)(ulong)as_real(MAGNITUDE(x) - ((bits)excess << MANTISSA)) << excess;
}
