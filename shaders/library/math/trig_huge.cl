// (r, n mod 4) such that x = n pi/2 + r, for a large positive x, in fixed point.
real2 DEFINE(reduce_huge)(real x) {
    bits mantissa = (as_bits(x) & (MIN_BITS - 1)) | MIN_BITS;
    // Earlier digits of 2/pi than this one only add whole turns.
    uint first = (uint)(as_bits(x) >> MANTISSA) - BIAS - MANTISSA - 2 + WIDTH;
    uint limb = first / WIDTH, shift = first % WIDTH;
    bits a = TWO_OVER_PI_LIMB(limb), b = TWO_OVER_PI_LIMB(limb + 1);
    bits c = TWO_OVER_PI_LIMB(limb + 2), d = TWO_OVER_PI_LIMB(limb + 3);
    a = a << shift | b >> 1 >> (WIDTH - 1 - shift);
    b = b << shift | c >> 1 >> (WIDTH - 1 - shift);
    c = c << shift | d >> 1 >> (WIDTH - 1 - shift);

    // Quarter turns, with two bits before the point.
    bits carried = mul_hi(mantissa, c), low = mantissa * b + carried;
    bits high = mantissa * a + mul_hi(mantissa, b) + (low < carried);
    uint quadrant = (uint)((high + (SIGN >> 2)) >> (WIDTH - 2));
    high = high << 2 | low >> (WIDTH - 2);
    low <<= 2;

    bits negative = (bits)((sbits)high >> (WIDTH - 1));
    high ^= negative;
    low ^= negative;
    // No number of either format is so close to a multiple of pi/2 that `high` is zero.
    uint zeros = (uint)clz(high);
    bits fraction = high << zeros | low >> 1 >> (WIDTH - 1 - zeros);
    real r = (real)mul_hi(fraction, QUARTER_TURN_FIXED) * POWER_OF_TWO(1 - WIDTH - (int)zeros);
    return (real2)(isfinite(x) ? FLIP(r, negative) : NOT_A_NUMBER, (real)quadrant);
}
