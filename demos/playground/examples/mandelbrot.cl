// Each work-item colours one pixel.
float3 palette(float t) {
  const float3 phase = (float3)(3.0f, 3.55f, 4.1f);
  return 0.5f + 0.5f * native_cos(t + phase);
}

kernel void mandelbrot(global uchar4 *pixels,
                       float2 centre, float span,
                       int limit) {
  int x = get_global_id(0), y = get_global_id(1);
  int size = get_global_size(0);
  float2 at = (float2)(x, y) / size - 0.5f;
  float2 c = centre + span * at, z = 0;

  int n = 0;
  for (; n < limit && dot(z, z) < 256; n++)
    z = c + (float2)(z.x * z.x - z.y * z.y,
                     2 * z.x * z.y);

  float3 colour = 0;
  if (n < limit) {
    float turns = n - native_log2(native_log2(dot(z, z)));
    colour = palette(0.55f * native_sqrt(turns));
  }
  pixels[y * size + x] =
      convert_uchar4_sat((float4)(colour, 1) * 255);

  if (x == 0 && y == 0)
    printf("The corner %.4v2hlf escapes after %d turns.\n",
           c, n);
}
