// Precedes each file of image/. The format is a constant in every shader, so only one path of each function remains.
// A texel is four words: integers, or the bits of floats.

// Marks the definition of a symbol, for the index of the library.
#define DEFINE(name) __##name

#define IMAGE_PARAMS global uchar *data, uint order, uint type, int3 extent
#define IMAGE data, order, type, extent

#define IS_SRGB(order) (order == CLK_sRGBA || order == CLK_sBGRA)
#define IS_RGBA(order) (order == CLK_RGBA || order == CLK_sRGBA)
#define IS_BGRA(order) (order == CLK_BGRA || order == CLK_sBGRA)

static inline uint channels(uint order) {
    return IS_RGBA(order) || IS_BGRA(order) || order == CLK_ARGB ? 4 : order == CLK_RG || order == CLK_RA ? 2 : 1;
}

static inline uint channel_bits(uint type) {
    if (type == CLK_UNORM_INT8 || type == CLK_SNORM_INT8 || type == CLK_UNSIGNED_INT8 || type == CLK_SIGNED_INT8)
        return 8;
    return type == CLK_FLOAT || type == CLK_UNSIGNED_INT32 || type == CLK_SIGNED_INT32 ? 32 : 16;
}

#define IS_UNORM(type) (type == CLK_UNORM_INT8 || type == CLK_UNORM_INT16)
#define IS_SNORM(type) (type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16)
#define IS_UNSIGNED(type) (type == CLK_UNSIGNED_INT8 || type == CLK_UNSIGNED_INT16 || type == CLK_UNSIGNED_INT32)
#define IS_SIGNED(type) (type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 || type == CLK_SIGNED_INT32)

static inline uint index_of(int3 extent, int3 at) {
    return ((uint)at.z * extent.y + at.y) * extent.x + at.x;
}

static inline bool outside(int3 extent, int3 at) {
    return any(as_uint3(at) >= as_uint3(extent));
}
