// Prototypes, linkage, overloading and kernels that call kernels.

int later(int);
inline int plain_inline(int x) { return x + 1; }
static inline __attribute__((always_inline)) void no_arguments(void) {}
__attribute__((overloadable)) int kind(int x) { return 1; }
__attribute__((overloadable)) int kind(float x) { return 2; }
__attribute__((overloadable)) int kind(float4 x) { return 3; }
__attribute__((overloadable)) int kind(global int *x) { return 4; }
__attribute__((overloadable)) int kind(private int *x) { return 5; }
typedef struct { float re, im; } Complex;
__attribute__((overloadable)) float fabs(Complex z) { return fabs(z.re) + fabs(z.im); }

kernel void inner(global int *out, int value) { *out = value; }

//! run outer
//!   int[10] -> 1 2 3 4 5 21 7 8 2 0x04030201
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void outer(global int *out) {
  int own;
  no_arguments();
  out[0] = kind((char)1), out[1] = kind(1.0f), out[2] = kind((float4)1), out[3] = kind(out), out[4] = kind(&own);
  out[5] = plain_inline(later(2.5f));
  out[6] = fabs((Complex){-3, 4});
  inner(out + 7, 8);
  out[8] = _Generic(out[0] * 1.0f, int: 1, float: 2, default: 3);
  out[9] = __builtin_expect(__builtin_bswap32(0x01020304), 0);
}

int later(int x) { return x * 10; }
