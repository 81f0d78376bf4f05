//! pass sroa
//! drops private
typedef struct { int a; short b[2]; } pair;
kernel void k(global int *x) {
    pair p = {x[0], {1, 2}};
    if (x[1]) p.b[1] = x[2];
    x[0] = p.a + p.b[1];
}
