// Stores narrower than a word, which are merged among four work-items, pooled in a subgroup, or made with atomics.

//! run interleaved global 8x2 local 4x2
//!   uchar[44] 9 -> 0 200 100 1 201 100 2 202 100 3 203 100 4 204 100 5 205 100 6 206 100 7 200 101
//!     | 8 201 101 9 202 101 10 203 101 11 204 101 12 205 101 13 206 101 9 9
//!   int 7
kernel void interleaved(global uchar *pixels, int width) {
  int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
  if (x >= width) return;
  pixels[3 * i + 2] = 100 + y;
  pixels[3 * i] = i;
  pixels[3 * i + 1] = 200 + x;
}

//! run either_path global 24 local 8
//!   short[26] 0..26 -> 0 101 2 -3 104 5 -6 107 8 -9 110 11 -12 113 114 -15 116 117 -18 119 120 -21 122 123
//!     | 24 25
kernel void either_path(global short *x) {
  size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  if (x[i] % 3 == 0) x[i] = -x[i];
  else if (x[i] % 3 == 1 || i > 11) x[i] += 100;
}

//! run strided global 16 local 16
//!   uchar[64] 255 -> 255 255 255 255 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20
//!     | 21 22 255 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44
//!     | 45 255 47 48 49 50 51 52 53 54 55 56 57 255 255 255
//!   int 58
kernel void strided(global uchar *x, int n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
    if (i % 23) x[i + 3] = i;
}

//! run mirrored global 8x4 local 8x2
//!   ushort[32] -> 7 6 5 4 3 2 1 0 15 14 13 12 11 10 9 8 23 22 21 20 19 18 17 16
//!     | 31 30 29 28 27 26 25 24
kernel void mirrored(global ushort *out) {
  local uchar tile[2][8];
  size_t x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * 8 + get_global_id(0);
  tile[y][x] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[y][7 - x];
}

//! run contended global 256 local 64
//!   uchar[4] 0 -> 0x55 0xaa 0 0x55
kernel void contended(global uchar *flags) {
  uint i = get_global_id(0) % 4;
  if (i != 2) flags[i] = i == 1 ? 0xaa : 0x55;
}

//! run joined global 3
//!   uchar[36] 0..36 -> 2 100 3 5 7 8 8 9 10 11 12 2 101 3 5 7 8 8 9 10 11 12 2 102 3 5 7 8 8 9 10 11 12 33 34 35
//!   short[15] 0..15 -> -6 -4 -13 3 4 -6 -4 -13 8 9 -6 -4 -13 13 14
//!   int 11
//! run joined global 3
//!   uchar[36] 0..36 -> 2 100 3 5 7 8 9 9 10 11 12 11 2 101 3 5 7 8 9 9 10 11 12 23 2 102 3 5 7 8 9 9 10 11 12 35
//!   short[15] 0..15 -> -6 -4 -13 3 4 -6 -4 -13 8 9 -6 -4 -13 13 14
//!   int 12
kernel void joined(global uchar *bytes, global short *shorts, int stride) {
    int id = get_global_id(0);
    volatile local uchar seen[3];
    seen[get_local_id(0)] = 100 + id;
    bytes += stride * id, shorts += 5 * id;
    bytes[2] = 1, bytes[0] = 2, bytes[2] = 3, shorts[1] = -4, bytes[3] = 5, shorts[0] = -6, bytes[1] = seen[get_local_id(0)];
    bytes[4] = 7, bytes[5] = 8, bytes[6] = bytes[stride - 7] + 1, bytes[7] = 9;
    bytes[8] = 10, bytes[9] = 11, bytes[10] = 12, shorts[2] = -13;
}

// Many work-items store the same bytes, as in marking the nodes of a graph, and each must read back what it stored.

//! run same_bytes global 4096 local 64
//!   uchar[12] 0x55 -> 0xa0 0xa1 0xa2 0xa3 0xa4 0xa5 0xa6 0xa7 0xa8 0xa9 0xaa 0xab
//!   uint[1] 0
//!   uint 0
kernel void same_bytes(global uchar *marks, global uint *misreadings, uint zero) {
  for (uint at = 0; at < 12; at++) {
    marks[at * 5 % 12 + zero] = 0xa0 + at * 5 % 12;
    if (marks[at * 5 % 12 + zero * zero] != 0xa0 + at * 5 % 12) atomic_inc(misreadings);
  }
}
