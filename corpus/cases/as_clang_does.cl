// Corners where a plain reading of C gives another answer than Clang's, which vendors' drivers share.

//! run scalars_fill_vectors global 1
//!   int[6] -> 1 2 0 5 6 7
kernel void scalars_fill_vectors(global int *out) {
  float4 list[3] = {1.0f, 2.0f};
  struct { int2 pair[2]; int last; } record = {5, 6, 7};
  *out++ = list[0].y;
  *out++ = list[1].w;
  *out++ = list[2].x;
  *out++ = record.pair[0].y;
  *out++ = record.pair[1].x;
  *out++ = record.last;
}

//! run true_as_a_vector global 1
//!   int[4] -> -1 -1 1 0
//!   int 1
kernel void true_as_a_vector(global int *out, int one) {
  bool yes = one;
  int4 assigned = yes;
  vstore4((int4)(assigned.y, ((int4)yes).y, (int4)(yes).y, (assigned + yes).y), 0, out);
}

//! run later_items_win global 1
//!   char[4] -> 120 0 0 0
kernel void later_items_win(global char *out) {
  struct { char text[4]; } twice = {.text = "abc", .text = "x"};
  vstore4(vload4(0, twice.text), 0, out);
}

enum Mixed { BELOW = -1, LARGE = 0x80000000 };
enum Wide { SMALL = 1, WIDE = 1L << 40 };
struct Lanes { char tag; int lanes __attribute__((vector_size(16))); };
typedef unsigned Byte __attribute__((mode(QI)));
struct Hidden { int inside; };

//! run types global 1
//!   int[7] -> 9 4 8 1 0 32 255
kernel void types(global int *out) {
  struct Hidden;
  struct Hidden *inner;
  struct Hidden { char inside[9]; };
  *out++ = sizeof *inner;
  *out++ = sizeof BELOW;
  *out++ = sizeof LARGE;
  *out++ = LARGE > -1;
  *out++ = WIDE > -1;
  *out++ = sizeof(struct Lanes);
  *out++ = (Byte)-1;
}

//! run pointers global 1
//!   int[2] -> 8 4
//!   int[2] 7 8
kernel void pointers(global int *out, global int *in) {
  __typeof__(*in) *next = in + 1;
  out[0] = *next;
  out[1] = as_ulong(next) - as_ulong(in);
}

//! run machine global 1
//!   int[6] -> 10 4 0 64 1 16777217
//!   int 8
kernel void machine(global int *out, int eight) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  *out++ = 0;
#else
  *out++ = sizeof(__UINT16_TYPE__) + __SIZEOF_LONG__;
#endif
  *out++ = __builtin_ffs(eight);
  *out++ = __builtin_ffs(eight - 8);
  *out++ = __builtin_ffsl((long)eight << 60);
  *out++ = __builtin_parity(eight + 3);
  *out++ = __builtin_fabs(eight - 16777225);
}
