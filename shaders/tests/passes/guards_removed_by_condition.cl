//! pass pointers
//! target drops_outside_stores
//! lacks umin
//! lacks ule
kernel void k(global int *x, int n) {
    local int shared[64];
    _Pragma("nounroll") for (int i = 0; i < 64; i++) shared[i] = i;
    if (n >= 0 && n < 64) x[0] = shared[n];
}
