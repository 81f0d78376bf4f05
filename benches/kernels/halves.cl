// The 19 directions of a lattice: rest, 6 faces and 12 edges, each beside its opposite.
constant int3 DIRECTIONS[19] = {
    (int3)(0, 0, 0),  (int3)(1, 0, 0),  (int3)(-1, 0, 0),  (int3)(0, 1, 0), (int3)(0, -1, 0),  (int3)(0, 0, 1),  (int3)(0, 0, -1),
    (int3)(1, 1, 0),  (int3)(-1, -1, 0), (int3)(1, 0, 1),  (int3)(-1, 0, -1), (int3)(0, 1, 1), (int3)(0, -1, -1),
    (int3)(1, -1, 0), (int3)(-1, 1, 0), (int3)(1, 0, -1),  (int3)(-1, 0, 1), (int3)(0, 1, -1), (int3)(0, -1, 1)};

// One step of a lattice Boltzmann solver on a periodic cube, whose side is a power of two. Walls skip it.
kernel void lattice(global const half *in, global const uchar *walls, global half *out, uint side) {
    uint cell = get_global_id(0), cells = side * side * side;
    if (walls[cell])
        return;
    int3 at = (int3)(cell % side, cell / side % side, cell / side / side);
    float f[19], density = 0;
    float3 velocity = 0;
    for (int i = 0; i < 19; i++) {
        int3 to = (at + DIRECTIONS[i]) & (int)(side - 1);
        f[i] = vload_half(i * cells + (to.z * side + to.y) * side + to.x, in);
        density += f[i];
        velocity += f[i] * convert_float3(DIRECTIONS[i]);
    }
    velocity /= density;
    for (int i = 0; i < 19; i++) {
        int3 to = (at - DIRECTIONS[i]) & (int)(side - 1);
        float weight = i == 0 ? 1.0f / 3 : i < 7 ? 1.0f / 18 : 1.0f / 36, along = 3 * dot(velocity, convert_float3(DIRECTIONS[i]));
        float equilibrium = weight * density * (1 + along + 0.5f * along * along - 1.5f * dot(velocity, velocity));
        vstore_half_rte(mix(f[i], equilibrium, 0.75f), i * cells + (to.z * side + to.y) * side + to.x, out);
    }
}

// Sums entries from all over a table, whose length is `mask + 1`.
kernel void gather(global const half *table, global float *out, uint mask) {
    uint state = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < 32; i++) {
        state = state * 1664525 + 1013904223;
        sum += vload_half(state >> 8 & mask, table);
    }
    out[get_global_id(0)] = sum;
}
