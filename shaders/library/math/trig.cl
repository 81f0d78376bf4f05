// Sine, cosine and tangent: |x| = n pi/2 + r, with |r| at most about pi/4.

typedef struct {
    real r;
    uint quadrant;
} Angle;

real2 USE(reduce_huge)(real x);

static inline Angle reduced(real x) {
    real a = fabs(x);
    real sum = KEEP(mad(a, 2.0 * INV_PI, ROUNDER)), n = step_of(sum - ROUNDER), limit;
    Angle angle;
    angle.quadrant = (uint)as_bits(sum);
    if (FUSED) {
        limit = PICK(0x1p16, 0x1p30);
        angle.r = fma(n, -QUARTER_TURN_2, step_of(fma(n, -QUARTER_TURN_1, step_of(fma(n, -QUARTER_TURN_0, a)))));
    } else {
        // Each piece is short enough for an exact product with n.
        limit = PICK(0x1p13, 0x1p20);
        real r = KEEP(KEEP(a - n * SPLIT_QUARTER_TURN_0) - n * SPLIT_QUARTER_TURN_1);
        r = KEEP(KEEP(r - n * SPLIT_QUARTER_TURN_2) - n * SPLIT_QUARTER_TURN_3);
        angle.r = r - n * SPLIT_QUARTER_TURN_4;
    }
    if (!(a < limit)) {
        real2 exact = USE(reduce_huge)(a);
        angle.r = exact.x;
        angle.quadrant = (uint)exact.y;
    }
    return angle;
}

// The same for the angle pi |x|, where the reduction is exact.
static inline Angle reduced_half_turns(real x) {
    real a = fabs(x) < PICK(0x1p24, 0x1p53) ? fabs(x) : 0.0;
    real n = rint(2.0 * a), r = KEEP(mad(n, -0.5, a));
    Angle angle;
    angle.r = isfinite(x) ? mad(r, PI_0, r * PI_1) : NOT_A_NUMBER;
    angle.quadrant = (uint)(bits)n;
    return angle;
}

static inline real sine(real r, uint quadrant) {
    real z = r * r;
    real value = quadrant & 1 ? mad(POLY_COS(z), z, 1.0) : mad(POLY_SIN(z), z * r, r);
    return FLIP(value, (bits)quadrant << (WIDTH - 2));
}

static inline real tangent(real r, uint quadrant) {
    real z = r * r;
    real value = mad(POLY_TAN(z), z * r, r);
    return quadrant & 1 ? -1.0 / value : value;
}

real2 DEFINE(sincos)(real x) {
    Angle angle = reduced(x);
    real z = angle.r * angle.r, odd = mad(POLY_SIN(z), z * angle.r, angle.r), even = mad(POLY_COS(z), z, 1.0);
    bool swaps = angle.quadrant & 1;
    bits turn = (bits)angle.quadrant << (WIDTH - 2);
    return (real2)(FLIP(swaps ? even : odd, turn ^ as_bits(x)), FLIP(swaps ? odd : even, turn + (SIGN >> 1)));
}

#if WIDTH == 32
// Both polynomials cost no more than a branch between them, and then a sine and a cosine share one call.
real DEFINE(sin)(real x) {
    return USE(sincos)(x).x;
}

real DEFINE(cos)(real x) {
    return USE(sincos)(x).y;
}
#else
real DEFINE(sin)(real x) {
    Angle angle = reduced(x);
    return FLIP(sine(angle.r, angle.quadrant), as_bits(x));
}

real DEFINE(cos)(real x) {
    Angle angle = reduced(x);
    return sine(angle.r, angle.quadrant + 1);
}
#endif

real DEFINE(tan)(real x) {
    Angle angle = reduced(x);
    return FLIP(tangent(angle.r, angle.quadrant), as_bits(x));
}

static inline real without_negative_zero(real x) {
    return as_real(as_bits(x) == SIGN ? 0 : as_bits(x));
}

real DEFINE(sinpi)(real x) {
    Angle angle = reduced_half_turns(x);
    return FLIP(without_negative_zero(sine(angle.r, angle.quadrant)), as_bits(x));
}

real DEFINE(cospi)(real x) {
    Angle angle = reduced_half_turns(x);
    return without_negative_zero(sine(angle.r, angle.quadrant + 1));
}

real DEFINE(tanpi)(real x) {
    Angle angle = reduced_half_turns(x);
    real exact = FLIP(angle.quadrant & 1 ? INF : 0.0, (bits)angle.quadrant << (WIDTH - 2));
    return FLIP(MAGNITUDE(angle.r) == 0 ? exact : tangent(angle.r, angle.quadrant), as_bits(x));
}
