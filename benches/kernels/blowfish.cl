// The costly part of bcrypt: a Blowfish cipher that keeps replacing its own keys. Each work-item has 4 KiB of tables.
#define WIDTH 6
#define BOX(i) boxes[(i) * WIDTH + (uint)get_local_id(0)]

static inline uint mix(local const uint *boxes, uint x) {
    return ((BOX(x >> 24) + BOX(256 + (x >> 16 & 255))) ^ BOX(512 + (x >> 8 & 255))) + BOX(768 + (x & 255));
}

static inline uint2 encrypt(local const uint *boxes, const uint *keys, uint2 block) {
    block.x ^= keys[0];
#pragma unroll
    for (int i = 1; i <= 16; i++)
        block = (uint2)(block.y ^ mix(boxes, block.x) ^ keys[i], block.x);
    return (uint2)(block.y ^ keys[17], block.x);
}

kernel void blowfish(global uint *out, uint rounds) {
    local uint boxes[1024 * WIDTH];
    uint id = get_global_id(0), keys[18];
    for (uint i = 0; i < 1024; i++)
        BOX(i) = (id + i) * 0x9e3779b9u;
#pragma unroll
    for (uint i = 0; i < 18; i++)
        keys[i] = id * i;
    uint2 block = 0;
    for (uint round = 0; round < rounds; round++) {
        keys[0] ^= block.x;
        for (uint i = 0; i < 1024; i += 2) {
            block = encrypt(boxes, keys, block);
            BOX(i) = block.x;
            BOX(i + 1) = block.y;
        }
    }
    out[id] = block.x;
}
