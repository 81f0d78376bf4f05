// Reading and sampling images, by the formulas of the specification's chapter on addressing and filtering.

#define ADDRESSING(sampler) (sampler & 0xe)

// The stored channels, zero-extended.
static inline uint4 stored(global uchar *data, uint index, uint count, uint bits) {
    uint size = count * bits;
    uint4 words = 0;
    if (size == 8)
        words.x = data[index];
    else if (size == 16)
        words.x = ((global ushort *)data)[index];
    else if (size == 32)
        words.x = ((global uint *)data)[index];
    else if (size == 64)
        words.xy = ((global uint2 *)data)[index];
    else
        words = ((global uint4 *)data)[index];
    if (bits == 8)
        return convert_uint4(as_uchar4(words.x));
    return bits == 16 ? convert_uint4(as_ushort4(words.xy)) : words;
}

static inline uint4 decoded(uint4 raw, uint type) {
    bool bytes = channel_bits(type) == 8;
    int4 extended = bytes ? convert_int4(convert_char4(raw)) : convert_int4(convert_short4(raw));
    if (IS_UNORM(type))
        return as_uint4(convert_float4(raw) * (bytes ? 0x1.010102p-8f : 0x1.0001p-16f));
    if (IS_SNORM(type))
        return as_uint4(max(convert_float4(extended) * (bytes ? 0x1.020408p-7f : 0x1.0002p-15f), -1.0f));
    if (type == CLK_HALF_FLOAT)
        return as_uint4(convert_float4(as_half4(convert_ushort4(raw))));
    return type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 ? as_uint4(extended) : raw;
}

// The hardware's power is far closer than the half of a step that the specification allows.
static inline float3 from_srgb(float3 c) {
    float3 curved = select(native_powr((c + 0.055f) * (1 / 1.055f), 2.4f), (float3)1.0f, c >= 1.0f);
    return select(curved, c * (1 / 12.92f), c <= 0.04045f);
}

// The colour that channels in the order of memory stand for.
static inline uint4 colour_of(uint4 c, uint order, uint type) {
    uint one = IS_SIGNED(type) || IS_UNSIGNED(type) ? 1 : as_uint(1.0f);
    return IS_RGBA(order)           ? c
           : IS_BGRA(order)         ? c.zyxw
           : order == CLK_ARGB      ? c.yzwx
           : order == CLK_RG        ? (uint4)(c.xy, 0, one)
           : order == CLK_RA        ? (uint4)(c.x, 0, 0, c.y)
           : order == CLK_A         ? (uint4)(0, 0, 0, c.x)
           : order == CLK_INTENSITY ? c.xxxx
           : order == CLK_LUMINANCE ? (uint4)(c.xxx, one)
                                    : (uint4)(c.x, 0, 0, one);
}

// The texel at a place inside the image, or else the border's colour.
static inline uint4 texel(IMAGE_PARAMS, int3 at, bool border) {
    uint4 raw = stored(data, index_of(extent, at), channels(order), channel_bits(type));
    uint4 c = decoded(border ? (uint4)0 : raw, type);
    if (IS_SRGB(order))
        c.xyz = as_uint3(from_srgb(as_float3(c.xyz)));
    return colour_of(c, order, type);
}

uint4 DEFINE(read_texel)(IMAGE_PARAMS, int3 at) {
    return texel(IMAGE, clamp(at, (int3)0, extent - 1), false);
}

// Axes from `dimensions` on are an array's layers or unused, and always clamp to the edge.
static inline int3 spatial(int dimensions) {
    return (int3)(0, 1, 2) < dimensions;
}

uint4 DEFINE(sample_texel)(IMAGE_PARAMS, int3 at, uint sampler, int dimensions) {
    bool border = ADDRESSING(sampler) == CLK_ADDRESS_CLAMP && outside(extent, at & spatial(dimensions));
    return texel(IMAGE, clamp(at, (int3)0, extent - 1), border);
}

static inline float4 along_x(IMAGE_PARAMS, int3 at, int next, float weight, uint sampler, int dimensions) {
    float4 first = as_float4(__sample_texel(IMAGE, at, sampler, dimensions));
    float4 second = as_float4(__sample_texel(IMAGE, (int3)(next, at.yz), sampler, dimensions));
    return (1.0f - weight) * first + weight * second;
}

static inline float4 in_plane(IMAGE_PARAMS, int3 at, int3 next, float3 weight, uint sampler, int dimensions) {
    float4 first = along_x(IMAGE, at, next.x, weight.x, sampler, dimensions);
    if (dimensions == 1)
        return first;
    float4 second = along_x(IMAGE, (int3)(at.x, next.y, at.z), next.x, weight.x, sampler, dimensions);
    return (1.0f - weight.y) * first + weight.y * second;
}

// Filters the image's texture. `u` is already mirrored, and WebGPU has no border: the edge fades into it instead.
static inline float4 by_hardware(uint texture, int3 extent, float3 u, float layer, uint sampler, int dimensions) {
    bool normalized = sampler & CLK_NORMALIZED_COORDS_TRUE;
    float3 size = convert_float3(extent), at = normalized ? u : u * native_recip(size);
    if (dimensions == 1)
        at.y = 0.5f;
    if (dimensions < 3)
        at.z = clamp(rint(layer), 0.0f, (dimensions == 1 ? size.y : size.z) - 1.0f);
    float4 channels = __wgcl_sample(texture, normalized && ADDRESSING(sampler) == CLK_ADDRESS_REPEAT, at);
    if (ADDRESSING(sampler) != CLK_ADDRESS_CLAMP)
        return channels;
    float3 place = normalized ? u * size : u;
    float3 inside = select((float3)1.0f, clamp(min(place, size - place) + 0.5f, 0.0f, 1.0f), spatial(dimensions));
    float cover = inside.x * inside.y * inside.z;
    return cover > 0.0f ? channels * cover : (float4)0.0f;
}

uint4 DEFINE(sample_image)(IMAGE_PARAMS, float3 coordinate, uint sampler, int dimensions, uint texture) {
    bool repeats = ADDRESSING(sampler) == CLK_ADDRESS_REPEAT, normalized = sampler & CLK_NORMALIZED_COORDS_TRUE;
    bool linear = (sampler & CLK_FILTER_LINEAR) && !IS_SIGNED(type) && !IS_UNSIGNED(type);
    float3 u = coordinate;
    if (normalized && repeats)
        u -= floor(u);
    else if (normalized && ADDRESSING(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        u = fabs(u - 2.0f * rint(0.5f * u));
    if (linear && texture) {
        float layer = dimensions == 1 ? coordinate.y : coordinate.z;
        return colour_of(as_uint4(by_hardware(texture, extent, u, layer, sampler, dimensions)), order, type);
    }
    if (normalized)
        u *= convert_float3(extent);
    if (linear)
        u -= 0.5f;
    float3 whole = select(rint(coordinate), floor(u), spatial(dimensions));
    int3 at = convert_int3(min(max(whole, -2.0f), 0x1p30f)), next = at + 1;
    if (repeats) {
        at = select(at, select(at - extent, extent - 1, at < 0), ((at < 0) | (at >= extent)) & spatial(dimensions));
        next = select(next, next - extent, next >= extent);
    }
    if (!linear)
        return __sample_texel(IMAGE, at, sampler, dimensions);
    float3 weight = u - whole;
    float4 colour = in_plane(IMAGE, at, next, weight, sampler, dimensions);
    if (dimensions == 3) {
        float4 behind = in_plane(IMAGE, (int3)(at.xy, next.z), next, weight, sampler, dimensions);
        colour = (1.0f - weight.z) * colour + weight.z * behind;
    }
    return as_uint4(colour);
}
