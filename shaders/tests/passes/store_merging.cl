//! pass store-merging
//! has , 1, 2, 3, 4
kernel void k(global uchar *x) {
    x[2] = 3;
    x[0] = 1;
    x[1] = 2;
    x[3] = 4;
}
