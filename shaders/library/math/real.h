// Precedes each file of math/, which is compiled once for float and once for double.
//
// The code holds where fma is not fused, float division is 2.5 ulp off, denormal floats flush to zero and the driver
// regroups arithmetic. Signs and special values are therefore handled on the bits.

#if WIDTH == 32
#define real float
#define real2 float2
#define real4 float4
#define bits uint
#define sbits int
#define as_real as_float
#define as_bits as_uint
#define PICK(single, double) (single)
#define USE(name) __##name##_f32
#else
#define real double
#define real2 double2
#define real4 double4
#define bits ulong
#define sbits long
#define as_real as_double
#define as_bits as_ulong
#define PICK(single, double) (double)
#define USE(name) __##name##_f64
#endif

// Marks the definition of a symbol, for the index of the library.
#define DEFINE(name) USE(name)

#define MANTISSA PICK(23, 52)
#define BIAS PICK(127, 1023)
#define SIGN ((bits)1 << (WIDTH - 1))
#define MIN_BITS ((bits)1 << MANTISSA)
#define ONE_BITS ((bits)BIAS << MANTISSA)
#define INF_BITS (SIGN - MIN_BITS)
#define INF as_real(INF_BITS)
#define NOT_A_NUMBER as_real(SIGN - 1)

#define MAGNITUDE(x) (as_bits(x) & ~SIGN)
#define NEGATIVE(x) (as_bits(x) >= SIGN)
#define POSITIVE_NORMAL(x) (as_bits(x) - MIN_BITS < INF_BITS - MIN_BITS)
// x, negated if the top bit of `sign` is set.
#define FLIP(x, sign) as_real(as_bits(x) ^ ((sign) & SIGN))
#define POWER_OF_TWO(n) as_real((bits)((n) + BIAS) << MANTISSA)
// Adding this rounds a small number to an integer, which then lies in the low bits of the sum.
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)
#define ROUNDED_INTEGER(sum) PICK((int)as_bits(sum) - 0x4b400000, (int)as_bits(sum))

#define FUSED PICK(__wgcl_has_fused_fma(), __wgcl_has_fused_fma64())
// Rounds here: the driver cannot merge what made the value with what uses it.
#define KEEP(x) __wgcl_opaque(x)

// The same for a value that only multiply-adds use.
static inline real step_of(real x) {
    return __wgcl_has_firm_fma() ? x : KEEP(x);
}

// For a divisor that is known not to be huge.
#define OVER(x, y) PICK(native_divide((float)(x), (float)(y)), (x) / (y))
// Whether |x| is below a limit whose low bits are zero. It is false for NaN.
#define BELOW(x, limit) PICK(fabs(x) < limit, (uint)(MAGNITUDE(x) >> (WIDTH - 32)) < (uint)(as_ulong((double)limit) >> 32))

// Cheaper than clamp, which has to turn NaN into `low`.
#define BOUNDED(x, low, high) min(max(x, low), high)

// The bits of a positive number, with a denormal one shifted up and its exponent field zero or negative.
static inline sbits normalised(bits magnitude) {
    int shift = max((int)clz(magnitude) - (WIDTH - 1 - MANTISSA), 0);
    return (sbits)((magnitude << shift) - ((bits)shift << MANTISSA));
}

// A wide number is the unevaluated sum of .x and the much smaller .y.
static inline real2 wide_product(real a, real b) {
    real high = KEEP(a * b);
    if (FUSED)
        return (real2)(high, fma(a, b, -high));
    bits mask = ~(bits)0 << PICK(12, 27);
    real a0 = as_real(as_bits(a) & mask), a1 = KEEP(a - a0);
    real b0 = as_real(as_bits(b) & mask), b1 = KEEP(b - b0);
    return (real2)(high, KEEP(KEEP(KEEP(a0 * b0 - high) + a0 * b1) + a1 * b0) + a1 * b1);
}

// Exact if `large` is zero or has at least the exponent of `small`.
static inline real2 wide_sum(real large, real small) {
    real high = KEEP(large + small);
    return (real2)(high, KEEP(KEEP(large - high) + small));
}

real USE(exp_wide)(real high, real low, int scale);
real2 USE(log_wide)(real x);
