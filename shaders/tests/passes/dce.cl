//! pass dce
//! drops loop
//! drops load
kernel void k(global int *x, int n) {
    int unused = 0;
    for (int i = 0; i < n; i++) unused += x[i];
    x[0] = n;
}
