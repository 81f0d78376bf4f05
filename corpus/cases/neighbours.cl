// Loads of bytes and shorts that share words, and that leave the tests around them.

//! run stencil global 12x3 local 4x1
//!   uchar[39] 3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5 0 2 8 8 4 1 9
//!   uchar[39] 0 -> 14*0 71 76 94 108 74 70 85 91 94 84 131 0 0 35 72 104 79 24 23 78 98 68 29 88 0
//!   int 13
kernel void stencil(global const uchar *in, global uchar *out, int width) {
    size_t x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x < 1 || y < 1)
        return;
    if (y > 1) {
        out[i] = in[i - 1] + 3 * in[i] + 9 * in[i + 1];
        return;
    }
    out[i] = in[i - width - 1] + 2 * in[i - width] + 3 * in[i - width + 1] + 5 * in[i + width - 1] + 7 * in[i + width + 1];
}

//! run window global 21
//!   char[21] -10..11
//!   int[21] -> -3461 -10387 -31164 -93494 -280483 -841449 -752876 -664303 -575730 -487157 -398584 -310011 -221438
//!     | -132865 -44292 44281 44281 24598 11476 4915 1999
//!   int 21
//!   int 5
kernel void window(global const char *in, global int *out, int n, int radius) {
    int x = get_global_id(0), sum = 0;
    for (int i = x - radius; i <= x + radius; i++)
        if (i >= 0 && i < n)
            sum = sum * 3 + in[i];
    out[x] = sum;
}

//! run shorts global 9
//!   short[14] -300 200 -100 7 32767 -32768 5 4 3 2 1 0 -1 -2
//!   int[9] -> 99278 262133 -360684 229371 -65481 -130999 -32690 57 30
kernel void shorts(global const short *in, global int *out) {
    int i = get_global_id(0);
    out[i] = (i > 0 ? in[i - 1] : 1000) + 3 * in[i + 4] + 5 * in[i] + 7 * in[i + 1] + 11 * in[i + 3];
}

//! run members global 3
//!   int[24] 1..25
//!   int[3] -> 840321 1721209 2602097
typedef struct { int a, b; short c, d; int e, unused[3], f; } Record;
kernel void members(global const Record *in, global int *out) {
    global const Record *own = in + get_global_id(0);
    out[get_global_id(0)] = own->a + 10 * own->b + 100 * own->c + 1000 * own->d + 10000 * own->e + 100000 * own->f;
}

//! run wide global 2
//!   float[16] 0..16
//!   double[8] 1..9
//!   float[16] -> 4*8.0 4*4.0 4*20.0 4*16.0
kernel void wide(global const float8 *floats, global const double4 *doubles, global float8 *out) {
    size_t i = get_global_id(0);
    out[i] = floats[i].s76543210 + convert_float4(doubles[i]).xyzwxyzw;
}
