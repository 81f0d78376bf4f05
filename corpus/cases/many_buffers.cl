// More buffers than any browser has bindings for.

//! run gather global 2
//!   int[2] 0 100 -> 300 2800
//!   int[2] 1 101
//!   int[2] 2 102
//!   int[2] 3 103
//!   int[2] 4 104
//!   int[2] 5 105
//!   int[2] 6 106
//!   int[2] 7 107 -> -7 -107
//!   int[2] 8 108
//!   int[2] 9 109
//!   int[2] 10 110
//!   int[2] 11 111
//!   int[2] 12 112
//!   int[2] 13 113
//!   int[2] 14 114
//!   int[2] 15 115
//!   int[2] 16 116
//!   int[2] 17 117
//!   int[2] 18 118
//!   int[2] 19 119
//!   int[2] 20 120
//!   int[2] 21 121
//!   int[2] 22 122
//!   int[2] 23 123
//!   int[2] 24 124 -> 48 248
#define FIVE(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4)
#define ADD(p) + p[id]
#define TAKE(p) , global int *p
#define OTHERS(F) F(a1) F(a2) F(a3) F(a4) FIVE(F, b) FIVE(F, c) FIVE(F, d) FIVE(F, e)

kernel void gather(global int *a0 OTHERS(TAKE)) {
  size_t id = get_global_id(0);
  a0[id] += OTHERS(ADD);
  b2[id] = -b2[id];
  e4[id] *= 2;
}
