// Sobel's edge filter, right of a diagonal.
constant sampler_t edge_to_edge =
    CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void edges(read_only image2d_t in,
                  write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 across = 0, down = 0;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      float4 pixel =
          read_imagef(in, edge_to_edge, at + (int2)(x, y));
      across += x * (2 - y * y) * pixel;
      down += y * (2 - x * x) * pixel;
    }
  }
  float4 colour = at.x + at.y < get_image_width(in)
      ? read_imagef(in, edge_to_edge, at)
      : sqrt(across * across + down * down);
  write_imagef(out, at, (float4)(colour.xyz, 1));
}
