//! pass unroll
//! lacks loop
kernel void k(global uint *x) {
    uint own[3] = {0};
    for (int i = 0; i < 3 && x[i] != 0; i++) own[i] = x[i];
    x[0] = own[0] + own[1] + own[2];
}
