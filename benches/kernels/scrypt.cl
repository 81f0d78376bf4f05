// The costly part of scrypt: each work-item mixes scattered 1 KiB entries of a table of its own into its state.
// The tables lie in sixteen buffers, and neighbours use different ones.
#define VECTORS 64
#define FOUR(name) global uint4 *name##0, global uint4 *name##1, global uint4 *name##2, global uint4 *name##3
#define CHOOSE(n, w, x, y, z) ((n) == 0 ? w : (n) == 1 ? x : (n) == 2 ? y : z)
#define ONE_OF(name) CHOOSE(id % 4, name##0, name##1, name##2, name##3)

// Salsa20/8 on each 64 bytes in turn, with the diagonals held in vectors.
static void mix(uint4 *state) {
    uint4 w = state[VECTORS - 4], x = state[VECTORS - 3], y = state[VECTORS - 2], z = state[VECTORS - 1];
    for (int i = 0; i < VECTORS; i += 4) {
        uint4 a = w ^= state[i], b = x ^= state[i + 1], c = y ^= state[i + 2], d = z ^= state[i + 3];
#pragma unroll
        for (int round = 0; round < 8; round++) {
            b ^= rotate(a + d, 7u);
            c ^= rotate(b + a, 9u);
            d ^= rotate(c + b, 13u);
            a ^= rotate(d + c, 18u);
            uint4 turned = b.wxyz;
            b = d.yzwx, c = c.zwxy, d = turned;
        }
        state[i] = w += a, state[i + 1] = x += b, state[i + 2] = y += c, state[i + 3] = z += d;
    }
}

kernel void scrypt(FOUR(a), FOUR(b), FOUR(c), FOUR(d), global uint *out, uint entries) {
    uint id = get_global_id(0);
    global const uint4 *table = CHOOSE(id / 4 % 4, ONE_OF(a), ONE_OF(b), ONE_OF(c), ONE_OF(d));
    table += id / 16 * entries * VECTORS;
    uint4 state[VECTORS];
    for (int i = 0; i < VECTORS; i++)
        state[i] = id;
    for (uint step = 0; step < entries; step++) {
        uint entry = state[VECTORS - 4].x & (entries - 1);
        for (int i = 0; i < VECTORS; i++)
            state[i] ^= table[entry * VECTORS + i];
        mix(state);
    }
    out[id] = state[VECTORS - 1].x;
}

// What comes first: each work-item fills its table with its successive states.
kernel void fill(FOUR(a), FOUR(b), FOUR(c), FOUR(d), uint entries) {
    uint id = get_global_id(0);
    global uint4 *table = CHOOSE(id / 4 % 4, ONE_OF(a), ONE_OF(b), ONE_OF(c), ONE_OF(d));
    table += id / 16 * entries * VECTORS;
    uint4 state[VECTORS];
    for (int i = 0; i < VECTORS; i++)
        state[i] = id;
    for (uint step = 0; step < entries; step++) {
        for (int i = 0; i < VECTORS; i++)
            table[step * VECTORS + i] = state[i];
        mix(state);
    }
}
