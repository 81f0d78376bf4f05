// Variables in global memory, at program scope and static, with initialisers that hold addresses.

//! options -cl-std=CL3.0
#if !defined(__opencl_c_program_scope_global_variables) || !defined(__opencl_c_generic_address_space)
#error
#endif

int tentative;
int tentative = 5;
global int zeros[4];
global uchar bytes[3] = {1, 2, 3};
const int squares[] = {0, 1, 4, 9};
constant int primes[] = {2, 3, 5, 7};
int *middle = &zeros[2];
struct { const int *square; constant int *prime; global uchar *byte; } table = {squares + 2, primes + 1, bytes + 1};
global int *constant fixed = &tentative;

//! run first_values
//!   int[7] -> 5 0 4 5 3 5 2
kernel void first_values(global int *out) {
  out[0] = tentative, out[1] = *middle, out[2] = *table.square, out[3] = table.prime[1];
  out[4] = table.byte[1], out[5] = *fixed, out[6] = middle - zeros;
}

static int next(void) {
  static int count = 10;
  return atomic_inc(&count);
}

global int total;

//! run count global 8 local 8
//!   int[1] -> 108
kernel void count(global int *out) {
  atomic_add(&total, next());
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_global_id(0) == 0) *out = total;
}
