// Sums and products of doubles.

// With nine guard bits, and a denormal left as it is.
static inline ulong guarded(ulong x) {
    return ((x & FRACTION) | (FIELD(x) ? HIDDEN_BIT : 0)) << 9;
}

ulong DEFINE(soft_add_f64)(ulong a, ulong b) {
    bool swap = MAGNITUDE(a) < MAGNITUDE(b), opposed = (a ^ b) >= SIGN;
    ulong large = swap ? b : a, small = swap ? a : b;
    if (FIELD(large) == 0x7ff)
        return IS_NAN(large) || (large ^ small) == SIGN ? QUIET_NAN : large;
    int exponent = max(FIELD(large), 1);
    ulong aligned = sticky_shift(guarded(small), exponent - max(FIELD(small), 1));
    ulong sum = opposed ? guarded(large) - aligned : guarded(large) + aligned;
    return sum == 0 ? a & b & SIGN : packed_loose(large, exponent + 1, sum);
}

ulong DEFINE(soft_mul_f64)(ulong a, ulong b) {
    if (!FINITE_NONZERO(a) | !FINITE_NONZERO(b))
        return special_product(a, b);
    Parts x = unpacked(a), y = unpacked(b);
    ulong left = x.mantissa << 10, right = y.mantissa << 11;
    ulong product = mul_hi(left, right) | (left * right != 0);
    int carry = (int)(product >> 62);
    return packed(a ^ b, x.exponent + y.exponent - 1023 + carry, carry ? product : product << 1);
}
