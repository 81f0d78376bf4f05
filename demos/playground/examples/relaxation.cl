// One sweep of a 27-point stencil over a cube whose
// faces stay as they are.
kernel void relax(global const float *old,
                  global float *next, float weight) {
  int n = get_global_size(0) + 2;
  int at = (get_global_id(2) * n + get_global_id(1)) * n
         + get_global_id(0);
  float around = -old[at];
  for (int z = -1; z <= 1; z++)
    for (int y = -1; y <= 1; y++)
      for (int x = -1; x <= 1; x++)
        around += old[at + (z * n + y) * n + x];
  next[at] = mix(old[at], around / 26, weight);
}

// The middle plane, enlarged, as a heat map.
kernel void paint(global const float *cube, int n,
                  global uchar4 *pixels) {
  int x = get_global_id(0), y = get_global_id(1);
  int size = get_global_size(0);
  float2 at = (float2)(x, y) * (n - 1) / size;
  float2 f = at - floor(at);
  global const float *p =
      cube + (n / 2 * n + (int)at.y) * n + (int)at.x;
  float heat = sqrt(mix(mix(p[0], p[1], f.x),
                        mix(p[n], p[n + 1], f.x), f.y));
  float4 colour = (float4)(
      1.9f * heat, 1.7f * heat * heat - 0.15f,
      0.15f + 0.4f * native_sin(7 * heat), 1);
  pixels[y * size + x] = convert_uchar4_sat(255 * colour);
}
