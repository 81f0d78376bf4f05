// The lanes of a vector count in their own width, where eight steps together may wrap.

//! run lanes
//!   int[2] -> 4 5
//!   uchar 180
//!   short 20000
kernel void lanes(global int *out, uchar byte_end, short short_end) {
    int bytes = 0, shorts = 0;
    for (uchar2 n = 0; (n < byte_end).x; n += (uchar)50) bytes++;
    for (short2 n = -30000; (n < short_end).y; n += (short)10000) shorts++;
    out[0] = bytes;
    out[1] = shorts;
}
