ulong mix64(ulong x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
    return x ^ (x >> 31);
}

kernel void hash(global const ulong *keys, global ulong *hashes, uint rounds) {
    size_t i = get_global_id(0);
    ulong state = keys[i];
    for (uint round = 0; round < rounds; round++)
        state = mix64(rotate(state, 17UL) + round);
    hashes[i] = state;
}

void quarter_round(uint *s, int a, int b, int c, int d) {
    s[a] += s[b]; s[d] = rotate(s[d] ^ s[a], 16u);
    s[c] += s[d]; s[b] = rotate(s[b] ^ s[c], 12u);
    s[a] += s[b]; s[d] = rotate(s[d] ^ s[a], 8u);
    s[c] += s[d]; s[b] = rotate(s[b] ^ s[c], 7u);
}

// ChaCha's permutation on a private array.
kernel void permute(global uint *digests, uint rounds) {
    size_t id = get_global_id(0);
    uint state[16], digest = 0;
    for (size_t i = 0; i < 16; i++)
        state[i] = id * 16 + i;
    for (uint round = 0; round < rounds; round++) {
        for (int i = 0; i < 4; i++)
            quarter_round(state, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            quarter_round(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (size_t i = 0; i < 16; i++)
        digest ^= state[i];
    digests[id] = digest;
}

// RC4's key schedule, with each work-item's number as its key.
kernel void shuffle_bytes(global uint *digests) {
    uint key = get_global_id(0), digest = 0;
    uchar state[256], j = 0;
    for (int i = 0; i < 256; i++)
        state[i] = i;
    for (int i = 0; i < 256; i++) {
        uchar held = state[i];
        j += held + (key >> i % 4 * 8);
        state[i] = state[j];
        state[j] = held;
    }
    for (int i = 0; i < 16; i++)
        digest = digest * 31 + state[state[i]];
    digests[get_global_id(0)] = digest;
}
