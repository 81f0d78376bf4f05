//! pass bulk
//! drops copy
//! adds load.global.align16
typedef struct { int4 a, b; } pair;
kernel void k(global pair *x) { x[0] = x[1]; }
