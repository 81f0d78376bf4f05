// Halves by way of floats. A denormal half is a normal float, so nothing here is ever flushed.

uint DEFINE(soft_f16_to_f32)(uint x) {
    uint magnitude = x & 0x7fff;
    uint normal = (magnitude << 13) + (magnitude >= 0x7c00 ? (255 - 31) << 23 : (127 - 15) << 23);
    return (x & 0x8000) << 16 | (magnitude < 0x400 ? as_uint((float)(int)magnitude * 0x1p-24f) : normal);
}

uint DEFINE(soft_f32_to_f16)(uint x) {
    uint magnitude = x & 0x7fffffff;
    uint normal = min((magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13, 0x7c00u);
    // Beside 1/2, a float's last place is that of a denormal half.
    uint denormal = as_uint(as_float(magnitude) + 0.5f) - as_uint(0.5f);
    return (x >> 16 & 0x8000) | (magnitude > 0x7f800000 ? 0x7e00 : magnitude < 0x38800000 ? denormal : normal);
}

// A float quotient that is a little off would round the wrong way on or near a tie, so its low bits are done again.
uint DEFINE(soft_div_f16)(uint a, uint b) {
    float x = as_float(__soft_f16_to_f32(a)), y = as_float(__soft_f16_to_f32(b));
    uint rough = as_uint(native_divide(x, y));
    float head = as_float(rough & 0xfffff800u);
    float quotient = head + __wgcl_opaque(native_divide(__wgcl_opaque(mad(-head, y, x)), y));
    return __soft_f32_to_f16((rough << 1) - 1 < 0xfeffffffu ? as_uint(quotient) : rough);
}
