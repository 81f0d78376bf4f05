// Division of 128-bit integers, by long division in digits of 32 bits. A zero divisor gives any result.

typedef unsigned __int128 u128;

// n / d for a quotient of one digit. With the top bit of d set, the estimate is at most 2 too high.
static inline ulong digit_of(u128 n, ulong d) {
    ulong digit = min((ulong)(n >> 32) / (d >> 32), 0xfffffffful);
    u128 product = (u128)digit * d;
    return product <= n ? digit : product - d <= n ? digit - 1 : digit - 2;
}

// n / d for a quotient that fits 64 bits.
static ulong narrow_quotient(u128 n, ulong d) {
    int zeros = (int)clz(d);
    n <<= zeros, d <<= zeros;
    ulong high = digit_of(n >> 32, d);
    return high << 32 | digit_of(n - ((u128)high * d << 32), d);
}

u128 DEFINE(soft_udiv_u128)(u128 n, u128 d) {
    int excess = 64 - (int)clz((ulong)(d >> 64));
    ulong top = d >> excess;
    // The high half of n / top, which leaves a dividend whose quotient fits 64 bits.
    ulong high = (ulong)(n >> 64) / top;
    u128 quotient = ((u128)high << 64 | narrow_quotient(n - ((u128)(high * top) << 64), top)) >> excess;
    if (excess == 0 || quotient == 0)
        return quotient;
    // Without its low bits the divisor gives a quotient that may be 1 too high, whose product with d could overflow.
    return quotient - (n - (quotient - 1) * d < d);
}
