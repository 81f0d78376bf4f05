// Inverse trigonometric functions.

#define ASIN_REACH 0.5625

// asin |x| up to ASIN_REACH, and beyond it acos |x| / 2.
static inline real arc(real x) {
    real a = fabs(x);
    real z = a > ASIN_REACH ? step_of(mad(a, -0.5, 0.5)) : a * a;
    real s = a > ASIN_REACH ? sqrt(z) : a;
    return step_of(mad(POLY_ASIN(z), z * s, s));
}

// The functions below measure angles in `unit`, of which `quarter` make a quarter turn.
static inline real arcsine(real x, real unit, real quarter) {
    real p = arc(x) * unit;
    return FLIP(fabs(x) > ASIN_REACH ? mad(p, -2.0, quarter) : p, as_bits(x));
}

static inline real arccosine(real x, real unit, real quarter) {
    real p = FLIP(arc(x) * unit, as_bits(x));
    return fabs(x) > ASIN_REACH ? mad(p, 2.0, x < 0.0 ? 2.0 * quarter : 0.0) : quarter - p;
}

// atan t, for t from 0 to 1.
static inline real octant(real t) {
    real z = t * t;
    return mad(POLY_ATAN(z), z * t, t);
}

static inline real arctangent(real x, real unit, real quarter, real quarter_low) {
    real a = fabs(x);
    real p = octant(a > 1.0 ? 1.0 / a : a) * unit;
    return FLIP(a > 1.0 ? quarter - KEEP(p - quarter_low) : p, as_bits(x));
}

static inline real direction(real y, real x, real unit, real quarter) {
    bits across = MAGNITUDE(x), up = MAGNITUDE(y);
    bits small = min(across, up), large = max(across, up);
    real t = as_real(small) / as_real(large);
    if (as_real(small) == 0.0)
        t = 0.0;
    real p = small == large && small != 0 ? 0.5 * quarter : octant(t) * unit;
    // Compared as numbers, so that two denormals both count as zero or neither does.
    p = as_real(up) > as_real(across) ? KEEP(quarter - p) : p;
    p = NEGATIVE(x) ? 2.0 * quarter - p : p;
    return large > INF_BITS ? NOT_A_NUMBER : FLIP(p, as_bits(y));
}

real DEFINE(asin)(real x) {
    return arcsine(x, 1.0, QUARTER_TURN);
}

real DEFINE(asinpi)(real x) {
    return arcsine(x, INV_PI, 0.5);
}

real DEFINE(acos)(real x) {
    return arccosine(x, 1.0, QUARTER_TURN);
}

real DEFINE(acospi)(real x) {
    return arccosine(x, INV_PI, 0.5);
}

real DEFINE(atan)(real x) {
    return arctangent(x, 1.0, QUARTER_TURN_0, QUARTER_TURN_1);
}

real DEFINE(atanpi)(real x) {
    return arctangent(x, INV_PI, 0.5, 0.0);
}

real DEFINE(atan2)(real y, real x) {
    return direction(y, x, 1.0, QUARTER_TURN);
}

real DEFINE(atan2pi)(real y, real x) {
    return direction(y, x, INV_PI, 0.5);
}
