// Values from the last iteration of a loop that work-items leave at different times.

//! run found global 8 local 8
//!   int[16] 0 0 0 5 0 7 0 0 0 0 0 0 0 0 9 3
//!   int[8] -> 5 5 5 5 7 7 9 9
kernel void found(global const int *a, global int *out) {
  int i = get_global_id(0), value;
  while (!(value = a[i])) i++;
  out[get_global_id(0)] = value;
}

//! run nested global 8 local 8
//!   int[16] 0..16
//!   int[8] -> 0 3 6 9 12 15 18 21
//!   int 3
int scaled_at(global const int *a, int wanted, int factor) {
  for (int row = 0;; row++)
    for (int column = 0; column < factor; column++) {
      int value = a[row * factor + column] * factor;
      if (row * factor + column == wanted) return value;
    }
}
kernel void nested(global const int *a, global int *out, int factor) {
  out[get_global_id(0)] = scaled_at(a, get_global_id(0), factor);
}

//! run tickets global 64 local 64
//!   int[1] 0 -> 64
//!   int[64] 0 -> 1
kernel void tickets(volatile global int *next, global int *taken) {
  int old;
  do old = *next;
  while (atomic_cmpxchg(next, old, old + 1) != old);
  atomic_inc(&taken[old]);
}
