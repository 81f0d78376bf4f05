// Images whose bytes lie on sRGB's curve, and images of depths.

//! options -cl-std=CL2.0

//! run decode global 1
//!   image2d 1x1 sBGRA UNORM_INT8 uchar[4] 5 128 255 51
//!   int[4] -> 10000 2159 15 2000
kernel void decode(read_only image2d_t image, global int4 *out) {
  *out = convert_int4_rte(10000 * read_imagef(image, (int2)0));
}

//! run encode global 1
//!   image2d 1x1 sRGBA UNORM_INT8 uchar[4] -> 188 7 0 128
//!   float[4] 0.5 0.002 nan 0.5
kernel void encode(write_only image2d_t image, global const float4 *in) { write_imagef(image, (int2)0, *in); }

//! run depths global 2
//!   image2d 2x1 DEPTH FLOAT float[2] 0.25 0.75
//!   image2d_array 2x1x2 DEPTH UNORM_INT16 ushort[4] 0 -> 0 0 32768 24576
kernel void depths(read_only image2d_depth_t from, write_only image2d_array_depth_t to) {
  const sampler_t linear = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
  int x = get_global_id(0);
  write_imagef(to, (int4)(x, 0, get_image_array_size(to) - 1, 0), read_imagef(from, linear, (float2)(x + 1, 0.5f)));
}
