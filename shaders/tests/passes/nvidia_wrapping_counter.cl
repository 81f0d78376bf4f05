//! pass nvidia-integers
//! target nvidia_integers drops_outside_stores
//! adds opaque
kernel void k(global uint *x, uint n) {
    _Pragma("nounroll") for (uint i = 2; i < n; i -= 2) x[i] = 1;
    _Pragma("nounroll") for (uint i = 0; i < n; i += 2) x[i] = 2;
}
