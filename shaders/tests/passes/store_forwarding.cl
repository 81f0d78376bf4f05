//! pass store-forwarding
//! target drops_outside_stores
//! drops cell.load
//! drops , 5
kernel void k(global int *x, int i) {
    x[i] = 5;
    x[i + 1] = 2 * x[i] - 1;
    x[i] = 7;
}
