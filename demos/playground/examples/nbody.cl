// Every body pulls on every other. A work-group
// shares each tile of bodies through local memory.
kernel void accelerate(global const float4 *bodies,
                       global float2 *velocities,
                       local float4 *tile, float dt) {
  int id = get_global_id(0), lane = get_local_id(0);
  int width = get_local_size(0);
  float2 here = bodies[id].xy, pull = 0;

  for (int t = 0; t < get_num_groups(0); t++) {
    tile[lane] = bodies[t * width + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < width; j++) {
      float2 d = tile[j].xy - here;
      float r = native_rsqrt(dot(d, d) + 0.002f);
      pull += tile[j].w * r * r * r * d;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  velocities[id] += dt * pull;
}

// A body is x, y, a hue and a mass.
kernel void drift(global float4 *bodies,
                  global const float2 *velocities,
                  float dt, global uchar4 *pixels,
                  int size) {
  int id = get_global_id(0);
  float4 body = bodies[id];
  bodies[id].xy = body.xy + dt * velocities[id];

  int2 at = convert_int2((body.xy / 3 + 0.5f) * size);
  if (all(at >= 0 && at < size))
    pixels[at.y * size + at.x] = body.z > 0
        ? (uchar4)(255, 205, 130, 255)
        : (uchar4)(140, 200, 255, 255);
}

kernel void fade(global uchar4 *pixels) {
  global uchar4 *p = pixels + get_global_id(0);
  *p = (uchar4)(p->xyz - p->xyz / (uchar)6, 255);
}
