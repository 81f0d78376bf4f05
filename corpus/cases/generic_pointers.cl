// In OpenCL C 2.0 a pointer with no address space may point into any but the constant one.

//! options -cl-std=CL2.0
//! run each_space global 3 local 3
//!   int[6] 0 -> 0 0 7 12 10 3
static void add(int *to, int value) { *to += value; }

kernel void each_space(global int *out) {
  local int shared[3];
  int id = get_global_id(0), own = 1;
  shared[id] = 2;
  generic int *chosen = id == 0 ? (int *)&own : id == 1 ? (int *)&shared[id] : (int *)&out[id];
  add(chosen, 9 - id - (id == 1));
  out[3 + id] = own + shared[id];
}
