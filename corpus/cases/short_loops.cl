// A loop that is known to be short, over an array that is just as short. Running its iterations in batches makes some that
// can never be reached, and those must not name an element past the end.

//! run three_or_four global 2
//!   int[2] -> 1203 1304
//!   int[8] 1..9
kernel void three_or_four(global int *out, global const int *in) {
  int id = get_global_id(0), count = in[id] > 1 ? 4 : 3;
  int sums[4] = {0}, results[4] = {0};
  sums[in[id] & 3] = 10;
  for (int i = 0; i < count; i++)
    results[i] = sums[i] + in[i];
  out[id] = results[in[id + 1] & 3] + 100 * results[in[id] & 3];
}
