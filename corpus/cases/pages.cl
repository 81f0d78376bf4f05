// Buffers that lie in several bindings. Real pages have 128 MiB or more; these are small, so that every edge is met.

//! run stream global 20
//!   pages 32 int[20] 0..20 -> 0 3 6 9 12 15 18 21 24 27 30 33 36 39 42 45 48 51 54 57
kernel void stream(global int *x) { x[get_global_id(0)] *= 3; }

// Vectors that begin in one page and end in the next.
//! run straddle global 3
//!   pages 32 int[16] 0..16
//!   pages 32 int[16] 0 -> 0 3..15 0 0 0
kernel void straddle(global const int *in, global int *out) {
  size_t i = get_global_id(0);
  vstore4(vload4(i, in + 3), i, out + 1);
}

typedef struct __attribute__((packed)) { ulong value; } unaligned;

//! run packed_long
//!   pages 16 uchar[32] 0..32 -> 0..11 13..21 19..32
kernel void packed_long(global uchar *bytes) {
  ((global unaligned *)(bytes + 11))->value = ((global unaligned *)(bytes + 13))->value;
}

//! run bytes global 40 local 8
//!   pages 16 uchar[40] -> 1..41
kernel void bytes(global uchar *out) { out[get_global_id(0)] = get_global_id(0) + 1; }

//! run count global 48
//!   pages 16 int[12] 0 -> 4
kernel void count(global int *bins) { atomic_inc(&bins[get_global_id(0) % 12]); }

//! run walk
//!   pages 32 int[24] 0..24
//!   int[1] -> 276
kernel void walk(global const int *x, global int *sum) {
  int total = 0;
  for (global const int *p = x; p < x + 24; p++) total += *p;
  *sum = total;
}

// A sub-buffer over an edge, one inside a page, and a pointer, all into one buffer.
//! run parts global 8
//!   pages 64 int[48] 0 -> 12*0 8*1 4*0 8*2 1*0 8*3 7*0
//!   slice 0 48 32
//!   slice 0 96 32
//!   pointer 0 132
kernel void parts(global int *all, global int *over, global int *inside, global int *pointer) {
  size_t i = get_global_id(0);
  over[i] = 1, inside[i] = 2, pointer[i] = 3 * (pointer - all == 33);
}

// What lies outside is left alone, also within the last page and within the parent.
//! run outside global 8
//!   pages 32 int[20] 0 -> 4*0 8*1 4*0 4*2
//!   slice 0 16 32
kernel void outside(global int *all, global int *part) {
  int i = get_global_id(0);
  part[i] = 1, part[i + 8] = 7, part[i - 8] = 7;
  all[16 + i] = 2, all[-1 - i] = 7, all[1000 + i] = 7;
}

//! run image global 4x3
//!   pages 16 image2d 4x3 R SIGNED_INT32 int[12] 0..12
//!   int[12] -> 0..12
kernel void image(read_only image2d_t in, global int *out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  out[at.y * 4 + at.x] = read_imagei(in, at).x;
}

// Neighbours read different pages of different buffers, in widths from a byte to a vector.
//! run gather global 8
//!   pages 64 uint[32] 0..32
//!   pages 32 uint[32] 100..132
//!   uint[8] -> 1003000 112114111 23025022 106108105 17019016 128130127 11013010 122124121
kernel void gather(global const uint *a, global const uint *b, global uint *out) {
  uint i = get_global_id(0), at = i * 11 % 28;
  global const uint *from = i % 2 ? b : a;
  out[i] = from[at] + 1000 * vload4(0, from + at).w + 1000000 * ((global const uchar *)from)[4 * at + 4];
}

// Neighbours write different pages of different buffers. `mixed` is also written on its own, in an order that matters.
//! run scatter global 4
//!   pages 32 uint[16] 0 -> 1 2 6*0 21 22 6*0
//!   pages 32 uint[16] 0 -> 4*0 11 12 6*0 31 32 0 0
//!   pages 16 uint[8] 0 -> 5 0 6 0 5 0 6 0
//!   pages 16 uint[8] 0 -> 8*0
kernel void scatter(global uint *a, global uint *b, global uint *mixed, global uint *other) {
  uint i = get_global_id(0);
  global uint *to = i % 2 ? b : a;
  vstore2((uint2)(10 * i + 1, 10 * i + 2), 0, to + 4 * i);
  to[1000 + i] = 7, to[-1 - (int)i] = 7;
  mixed[2 * i] = 4;
  (i < 9 - get_global_size(0) ? mixed : other)[2 * i] = 5;
  if (i % 2) mixed[2 * i] = 6;
}
