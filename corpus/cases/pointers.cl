// Pointers that are cast, selected, compared, stored and turned into integers.

//! run chosen global 4
//!   int[4] 0 -> 1 0 3 0
//!   int[4] 0 -> 0 2 0 4
kernel void chosen(global int *even, global int *odd) {
  int id = get_global_id(0);
  global int *targets[] = {even, odd, NULL};
  global int *p = targets[id & 1];
  if (p && !targets[2] && p != (id & 1 ? even : odd)) p[id] = id + 1;
}

//! run bytes global 7
//!   uchar[8] 0 -> 1..8 0
//!   ushort[8] 0 -> 0 300 600 900 1200 1500 1800 0
//!   uint[2] 0x04030201 0x08070605
kernel void bytes(global uchar *narrow, global void *wide, global const uint *words) {
  size_t id = get_global_id(0);
  narrow[id] = ((global const uchar *)words)[id];
  *(global ushort *)((uintptr_t)wide + 2 * id) = id * 300;
}

typedef struct Node { struct Node *next; int value; } Node;

//! run linked global 3
//!   long[9] -> 6 5 3 0 1 2 1 1 1
kernel void linked(global long *out) {
  int id = get_global_id(0), sum = 0;
  Node nodes[3] = {{nodes + 1, 1}, {&nodes[2], 2}, {0, 3}}, *first = nodes + id, **handle = &first;
  for (Node *node = *handle; node; node = node->next) sum += node->value;
  out[id] = sum;
  out[3 + id] = first - nodes;
  out[6 + id] = first >= nodes && first < nodes + 3;
}

//! run aliased
//!   int[2] 1 0 -> 5 5
//!   same 0
kernel void aliased(global int *a, global int *b) {
  b[0] = 5;
  a[1] = a[0];
}

static int trace(global const int (*rows)[3], int count) { return count ? 1[rows][1] + (*rows)[0] + rows[2][2] : 0; }

//! run rows
//!   int[9] 1..10 -> 15 2..10
kernel void rows(global int matrix[][3]) { **matrix = trace(matrix, 3); }

//! run private_casts
//!   uint[3] -> 0x11ff3344 0x3f800000 0x55661122
//!   int 2
kernel void private_casts(global uint *out, int n) {
  uint words[2] = {0x11223344, 0x77885566};
  float one = n / 2;
  __builtin_memcpy(out + 2, (uchar *)words + n, 4);
  ((volatile uchar *)words)[n] = 0xff;
  out[0] = words[0], out[1] = *(uint *)&one;
}

// Each work-item picks one of several buffers that are only read, beside a `constant` one in a loop.
//! run pick global 6
//!   int[2] 1 2
//!   int[2] 10 20
//!   int[2] 100 200
//!   int[8] 1 0 0 0 2 0 0 0
//!   int[6] -> 5 50 500 5 50 500
//!   int 2
kernel void pick(global int *a, global int *b, global int *c, constant int *weights, global int *out, int n) {
  int i = get_global_id(0), sum = 0;
  global int *from = i % 3 == 0 ? a : i % 3 == 1 ? b : c;
  for (int j = 0; j < n; j++) sum += from[j] * weights[4 * j];
  out[i] = sum;
}
