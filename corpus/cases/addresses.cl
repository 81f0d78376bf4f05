// Pointers are addresses, whichever argument they came through.

// A memmove picks its direction by comparing two sub-buffers.
//! run move
//!   int[12] 0..12 -> 0..4 0..8
//!   slice 0 16 32
//!   long[3] -> 4 1 1
kernel void move(global int *from, global int *to, global long *facts) {
  if (to < from) for (int i = 0; i < 8; i++) to[i] = from[i];
  else for (int i = 8; i--;) to[i] = from[i];
  facts[0] = to - from, facts[1] = from + 4 == to, facts[2] = (ulong)to - (ulong)from == 16;
}

// A pointer may point anywhere in its allocation, and go backward from there.
//! run interior global 3
//!   short[8] 0..8 -> 0 1 2 3 4 2 3 4
//!   pointer 0 10
//!   pointer 0 16
kernel void interior(global short *start, global short *middle, global short *end) {
  int i = get_global_id(0);
  if (middle + i < end) middle[i] = end[i - 6];
}

typedef struct node { global struct node *next; long value; } node;

// A list through two buffers, one of which has pages.
//! run list
//!   pages 32 long[8] 0 -> _ 0 _ 2 _ 4 _ 6
//!   long[8] 0 -> _ 1 _ 3 _ 5 0 7
//!   long[1] -> 1234567
kernel void list(global node *even, global node *odd, global long *digits) {
  for (int i = 0; i < 4; i++) even[i] = (node){odd + i, 2 * i}, odd[i] = (node){i < 3 ? even + i + 1 : 0, 2 * i + 1};
  long all = 0;
  for (global volatile node *p = even; p; p = p->next) all = all * 10 + p->value;
  *digits = all;
}

// A pointer that leads nowhere reads zero and damages nothing.
//! run wild
//!   ulong[3] 0 64 0x7f0012345678
//!   int[3] 5 -> 0
kernel void wild(global ulong *pointers, global int *out) {
  for (int i = 0; i < 3; i++) *(global int *)pointers[i] = 9, out[i] = *(global volatile int *)pointers[i];
}
