// Writing to images.

// The channels to store, each in the low bits of a word.
static inline uint4 encoded(uint4 c, uint type) {
    uint most = UINT_MAX >> (32 - channel_bits(type));
    int signed_most = most >> 1;
    float4 real = select(as_float4(c), (float4)0.0f, isnan(as_float4(c)));
    if (IS_UNORM(type))
        return convert_uint4_rte(min(max(real, 0.0f), 1.0f) * most);
    if (IS_SNORM(type))
        return as_uint4(convert_int4_rte(min(max(real * signed_most, (float)~signed_most), (float)signed_most)));
    if (type == CLK_HALF_FLOAT)
        return convert_uint4(as_ushort4(convert_half4(as_float4(c))));
    return IS_SIGNED(type) ? as_uint4(clamp(as_int4(c), ~signed_most, signed_most)) : min(c, most);
}

static inline float3 to_srgb(float3 c) {
    return select(c * 12.92f, 1.055f * native_powr(min(c, 1.0f), 1 / 2.4f) - 0.055f, c >= 0.0031308f);
}

// A write outside the image is dropped, as hardware does.
void DEFINE(write_texel)(IMAGE_PARAMS, int3 at, uint4 c) {
    if (outside(extent, at))
        return;
    if (IS_SRGB(order))
        c.xyz = as_uint3(to_srgb(as_float3(c.xyz)));
    c = IS_BGRA(order) ? c.zyxw : order == CLK_ARGB ? c.wxyz : order == CLK_RA ? c.xwww : order == CLK_A ? c.wwww : c;
    uint4 words = encoded(c, type);
    uint bits = channel_bits(type), size = channels(order) * bits, index = index_of(extent, at);
    if (bits == 8)
        words.x = as_uint(convert_uchar4(words));
    else if (bits == 16)
        words.xy = as_uint2(convert_ushort4(words));
    if (size == 8)
        data[index] = words.x;
    else if (size == 16)
        ((global ushort *)data)[index] = words.x;
    else if (size == 32)
        ((global uint *)data)[index] = words.x;
    else if (size == 64)
        ((global uint2 *)data)[index] = words.xy;
    else
        ((global uint4 *)data)[index] = words;
}
