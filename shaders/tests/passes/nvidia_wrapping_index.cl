//! pass nvidia-integers
//! target nvidia_integers drops_outside_stores
//! adds opaque
kernel void k(global uint *x, uint n) {
    uint own[4] = {x[0], x[1], x[2], x[3]};
    own[2 * n + 1] = 7;
    x[0] = own[2 * (n & 1)];
}
