// The layout of structs and unions, and their use as values.

typedef struct { char a; int b; short c; } Plain;
typedef struct __attribute__((packed)) { char a; int b; short2 c; long d; } Packed;
typedef struct { char a; float3 v; char b __attribute__((aligned(32))); } Aligned;
#pragma pack(push, 2)
typedef struct { char a; long b; } Pragma;
#pragma pack(pop)
typedef struct { int tag; union { float f; struct { ushort low, high; }; }; int rest[]; } Tagged;
enum Colour { RED, GREEN = 5, BLUE, DARK = -BLUE };
#define OFFSET(type, member) ((size_t) & ((type *)0)->member)
_Static_assert(sizeof(Plain) == 12 && __builtin_offsetof(Plain, c) == 8, "padding");

//! run layout
//!   uint[10] -> 17 9 64 16 32 10 8 6 32 4
kernel void layout(global uint *out) {
  uint sizes[] = {
    sizeof(Packed), OFFSET(Packed, d), sizeof(Aligned), OFFSET(Aligned, v), __builtin_offsetof(Aligned, b),
    sizeof(Pragma), sizeof(Tagged), OFFSET(Tagged, high), __alignof__(Aligned), sizeof(enum Colour),
  };
  for (int i = 0; i < 10; i++) out[i] = sizes[i];
}

//! run unaligned global 3
//!   uchar[51] 0..51 -> 0 8 10 3 4 0 0 7 8 21 30 33 36 39 42 45 48 17 42 44 20 21 17 0 24 25 72 81 84 87 90 93 96 99 34
//!     | 76 78 37 38 34 0 41 42 123 132 135 138 141 144 147 150
kernel void unaligned(global Packed *all) {
  global Packed *p = all + get_global_id(0);
  Packed copy = *p;
  p->b += copy.c.y;
  p->c.x = copy.a;
  p->d = copy.d * 3 + DARK;
}

static Plain swapped(Plain p) {
  int b = p.b;
  p.b = p.c, p.c = b;
  return p;
}

//! run values global 2
//!   int[12] -> 3 2 2 3 3 9 2 2 2 3 3 9
//!   int 1 2 3
kernel void values(global int *out, Plain argument) {
  out += 6 * get_global_id(0);
  Plain a = argument, b, c;
  c = b = swapped(a);
  out[0] = (get_global_id(0) ? a : b).b;
  out[1] = swapped(swapped(a)).b;
  out[2] = a.b, out[3] = c.b;
  a = swapped(a);
  out[4] = a.b;
  argument.b = 9;
  out[5] = argument.b;
}

//! run punning
//!   uint[4] 0 0x3f800000 11 12 -> 12 0x3f80 0x40000000 12
kernel void punning(global Tagged *t) {
  t->tag = t->rest[1];
  union { float f; uint u; } twice = {t->f * 2};
  t->low = t->high, t->high = 0;
  t->rest[0] = twice.u;
}
