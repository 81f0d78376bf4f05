//! pass unroll
//! has add %3, 4
//! lacks , 5
kernel void k(global uchar *bytes, uint at) {
    #pragma unroll
    for (uint i = 1; i < 6; i += 4) bytes[(at + i) ^ 3] = 0;
}
