// A kernel of a few microseconds that is too small to fill a GPU, like most in a step of molecular dynamics.
kernel void blend(global const uint *a, global const uint *b, global uint *out, uint turns) {
    uint id = get_global_id(0), x = a[id], y = b[id];
    for (uint turn = 0; turn < turns; turn++)
        x = (x ^ x >> 7) * 5 + y;
    out[id] = x;
}
