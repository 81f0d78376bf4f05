// Precedes each file of soft/: IEEE arithmetic on bit patterns, rounding to nearest even and keeping denormals.

// Marks the definition of a symbol, for the index of the library.
#define DEFINE(name) __##name

#define SIGN 0x8000000000000000ul
#define INF 0x7ff0000000000000ul
#define QUIET_NAN 0x7ff8000000000000ul
#define ONE 0x3ff0000000000000ul
#define HIDDEN_BIT 0x0010000000000000ul
#define FRACTION (HIDDEN_BIT - 1)

#define MAGNITUDE(x) ((x) & ~SIGN)
#define FIELD(x) ((int)((x) >> 52) & 0x7ff)
#define FINITE_NONZERO(x) (MAGNITUDE(x) - 1 < INF - 1)
#define MINUS(x) ((long)(x) < 0)
#define IS_NAN(x) (MAGNITUDE(x) > INF)

// A mantissa with its top bit at 52, and the biased exponent that goes with it.
typedef struct {
    ulong mantissa;
    int exponent;
} Parts;

static inline Parts unpacked(ulong x) {
    Parts parts = {(x & FRACTION) | HIDDEN_BIT, FIELD(x)};
    if (parts.exponent == 0) {
        int shift = (int)clz(MAGNITUDE(x)) - 11;
        parts.mantissa = MAGNITUDE(x) << shift;
        parts.exponent = 1 - shift;
    }
    return parts;
}

// x >> count for an x below 2^63, with the lowest bit set if any were lost.
static inline ulong sticky_shift(ulong x, int count) {
    count = min(count, 63);
    ulong kept = x >> count;
    return kept | (kept << count != x);
}

// Rounds a mantissa with its top bit at 62.
static inline ulong packed(ulong sign, int exponent, ulong mantissa) {
    if (exponent < 1) {
        mantissa = sticky_shift(mantissa, 1 - exponent);
        exponent = 1;
    }
    ulong rounded = (mantissa + 0x1ff + (mantissa >> 10 & 1)) >> 10;
    // The hidden bit, and any carry out of the rounding, add to the exponent.
    return (sign & SIGN) | (exponent > 2046 ? INF : ((ulong)(exponent - 1) << 52) + rounded);
}

// The same for a mantissa whose top bit may lie lower; `exponent` is that of bit 62.
static inline ulong packed_loose(ulong sign, int exponent, ulong mantissa) {
    int shift = (int)clz(mantissa) - 1;
    return packed(sign, exponent - shift, mantissa << shift);
}

// The product of two numbers of which one is zero, infinite or NaN.
static inline ulong special_product(ulong a, ulong b) {
    ulong small = min(MAGNITUDE(a), MAGNITUDE(b)), large = max(MAGNITUDE(a), MAGNITUDE(b));
    return large > INF || (large == INF && small == 0) ? QUIET_NAN : ((a ^ b) & SIGN) | (large == INF ? INF : 0);
}

// Rounds a mantissa with its top bit at 62 to a smaller format, with so many fraction bits and this exponent of infinity.
static inline uint narrowed(int exponent, ulong mantissa, int fraction, int infinite) {
    mantissa = sticky_shift(mantissa, max(1 - exponent, 0));
    uint top = (uint)(mantissa >> 32) | ((uint)mantissa != 0), excess = 30 - fraction;
    uint rounded = (top + (1u << (excess - 1)) - 1 + (top >> excess & 1)) >> excess;
    return exponent >= infinite ? infinite << fraction : (max(exponent - 1, 0) << fraction) + rounded;
}
