//! pass sroa
//! drops load.constant
//! adds , 30
constant int table[] = {10, 20, 30};
kernel void k(global int *x) {
    int i = 2;
    *x = table[i];
}
