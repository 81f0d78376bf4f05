//! pass access-merging
//! drops = add %
kernel void k(global uint *out, global const uint *a, global const uint *b, uint row) {
    global const uint *from = row & 1 ? a : b;
    *out = from[row * 4] ^ from[row * 4 + 1] ^ from[row * 4 + 2];
}
