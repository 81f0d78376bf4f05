// Cube roots, and square roots of sums of squares.

// Squares of numbers between these neither overflow nor lose bits.
#define SAFE_LOW PICK(0x1p-50, 0x1p-480)
#define SAFE_HIGH PICK(0x1p60, 0x1p500)
#define SHRINK PICK(0x1p-80, 0x1p-600)
#define GROW PICK(0x1p100, 0x1p600)

real DEFINE(cbrt)(real x) {
    sbits a = normalised(MAGNITUDE(x));
    // The offset keeps the division unsigned.
    int third = (int)((uint)((int)(a >> MANTISSA) - BIAS + 1200) / 3) - 400;
    real m = as_real(a - ((sbits)(3 * third) << MANTISSA));
    real y = __wgcl_exp2(__wgcl_log2((float)m) * (float)THIRD);
    real slope = THIRD / (y * y);
#if WIDTH == 64
    y = mad(KEEP(mad(y * y, y, -m)), -slope, y);
    y = mad(KEEP(mad(y * y, y, -m)), -slope, y);
#endif
    y = mad(KEEP(mad(y * y, y, -m)), -slope, y);
    real root = as_real(as_bits(y) + ((bits)third << MANTISSA));
    return MAGNITUDE(x) - 1 < INF_BITS - 1 ? FLIP(root, as_bits(x)) : x;
}

static inline bool safe(real squares) {
    return (squares > SAFE_LOW * SAFE_LOW) & (squares < SAFE_HIGH * SAFE_HIGH);
}

static inline real4 scaled(real4 v, real scale) {
    return (real4)(KEEP(v.x * scale), KEEP(v.y * scale), KEEP(v.z * scale), KEEP(v.w * scale));
}

// The callers pad the vector with zeros, and pass the plain sum of its squares, which nearly always serves.
real DEFINE(length)(real squares, real4 v) {
    real unscale = 1.0;
    if (!safe(squares)) {
        v = scaled(v, squares > 1.0 ? SHRINK : GROW);
        unscale = squares > 1.0 ? 1.0 / SHRINK : 1.0 / GROW;
        squares = dot(v, v);
    }
    return sqrt(squares) * unscale;
}

real DEFINE(hypot)(real x, real y) {
    real squares = mad(x, x, y * y);
    if (safe(squares))
        return sqrt(squares);
    return isinf(x) | isinf(y) ? INF : USE(length)(squares, (real4)(x, y, 0.0, 0.0));
}

real4 DEFINE(normalize)(real squares, real4 v) {
    if (!safe(squares)) {
        if (isnan(squares))
            return (real4)(squares);
        bool infinite = any(isinf(v)), shrinks = squares > 1.0 && !infinite;
        real4 rescaled = scaled(v, shrinks ? SHRINK : GROW);
        if (infinite)
            rescaled = copysign(select((real4)(0.0), (real4)(1.0), isinf(v)), v);
        squares = dot(rescaled, rescaled);
        if (squares == 0.0)
            return v;
        // Shrinking last keeps the bits of lanes that are tiny beside the others.
        if (shrinks)
            return scaled(v, rsqrt(squares)) * SHRINK;
        v = rescaled;
    }
    return v * rsqrt(squares);
}

// For -cl-fp32-correctly-rounded-divide-sqrt. A double has enough bits that rounding twice does no harm.
real DEFINE(exact_divide)(real x, real y) {
    return (real)KEEP(KEEP((double)x) / KEEP((double)y));
}

real DEFINE(exact_sqrt)(real x) {
    return (real)KEEP(sqrt(KEEP((double)x)));
}
