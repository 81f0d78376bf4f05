kernel void number(global uint *words) {
    size_t i = get_global_id(0);
    words[i] = (uint)i * 2654435761u + (uint)(i >> 20);
}

kernel void stream(global uint *words) { words[get_global_id(0)] += 1; }

// `count` is a multiple of 2^16.
kernel void gather(global const uint *words, global uint *sums, ulong count) {
    ulong state = get_global_id(0);
    uint sum = 0;
    for (int i = 0; i < 4; i++) {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        sum += words[(state >> 32) * (count >> 16) >> 16];
    }
    sums[get_global_id(0)] = sum;
}

typedef struct node {
    global const struct node *left, *right;
    uint key, value;
} node;

kernel void search(global const node *root, global uint *values, uint keys) {
    uint key = (uint)get_global_id(0) * 2654435761u % keys;
    global const node *at = root;
    while (at && at->key != key)
        at = key < at->key ? at->left : at->right;
    values[get_global_id(0)] = at ? at->value : 0;
}
