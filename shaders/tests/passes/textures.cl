//! pass textures
//! target textures
//! launch buffer image image
//! adds sample.plane.repeat argument 2
//! lacks argument 1
//! wgsl textureSampleLevel(b_texture, repeating,
kernel void k(global float4 *out, read_only image2d_t a, read_only image2d_t b) {
    const sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    *out = read_imagef(b, tiled, out->xy);
}
