//! pass access-merging
//! adds %4: i32, %5: i32 = load.global
kernel void k(global uint *out, global const uint *a, global const uint *b, uint row) {
    global const uint *from = row & 1 ? a : b;
    uint own[2];
    own[0] = from[0];
    own[1] = from[1];
    *out = own[row];
}
