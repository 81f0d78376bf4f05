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

global int variable;

static int space_of(const int *p) { return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL); }

//! run spaces global 5 local 5
//!   int[10] -> 1 2 4 1 0 2 1 2 2 2
kernel void spaces(global int *out) {
  local int shared;
  int own, id = get_global_id(0);
  int *pointers[] = {out, &shared, &own, &variable, NULL};
  out[id] = space_of(pointers[id]);
  out[5 + id] = get_fence(pointers[id]);
}
