// Loops of unknown length, whose iterations are batched.

//! run lengths global 8
//!   int[8] 0 1 7 8 9 16 17 30
//!   int[24] -> 0 0 0 0 -1 0 21 10 9 28 14 9 36 18 9 120 49 21 136 56 38 435 165 87
kernel void lengths(global const int *n, global int *out) {
  int count = n[get_global_id(0)], up = 0, down = 0, strided = 0;
  for (size_t i = 0; i < count; i++) up += i;
  for (int i = count; i > -3; i -= 3) down += i;
  for (uint i = 2; i <= count; i += 5) strided += i;
  vstore3((int3)(up, down, strided), get_global_id(0), out);
}

//! run near_the_top
//!   uint[2] -> 20 11
//!   uint 0xffffffff
//!   int 0x7fffffff
kernel void near_the_top(global uint *turns, uint top, int signed_top) {
  turns[0] = turns[1] = 0;
  for (uint i = top - 20; i < top; i++) turns[0]++;
  for (int i = signed_top - 11; i < signed_top; i++) turns[1]++;
}

//! run rows global 5
//!   uint[6] 0 0 1 9 26 30
//!   int[30] 0..30
//!   int[5] -> 0 0 36 289 110
kernel void rows(global const uint *starts, global const int *values, global int *sums) {
  size_t row = get_global_id(0);
  int sum = 0;
  for (size_t k = starts[row]; k < starts[row + 1]; k++) sum += values[k];
  sums[row] = sum;
}

//! run shrinking
//!   int[2] 40 0 -> 20 20
kernel void shrinking(global int *x) {
  for (int i = 0; i < x[0]; i++) x[0]--, x[1]++;
}
