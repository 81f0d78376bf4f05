//! pass narrow
//! target int64 drops_outside_stores
//! drops i64
kernel void k(global int *x) {
    for (size_t i = 0; x[i]; i++) x[i] = 1;
}
