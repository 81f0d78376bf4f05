//! pass simplify
//! drops smin
// The bound of the innermost counter rests on those around it, and each rewrite learns one more.
kernel void k(global int *x) {
    _Pragma("nounroll") for (int a = 0; a < 8; a++)
    _Pragma("nounroll") for (int b = a; b >= 0; b--)
    _Pragma("nounroll") for (int c = b; c >= 0; c--)
    _Pragma("nounroll") for (int d = c; d >= 0; d--) x[0] += min(d, 8);
}
