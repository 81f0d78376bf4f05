// Extensions of Clang's that real kernels use.
//! options -Werror

#pragma for_another_compiler

//! run bit_reversal global 1
//!   ulong[5] -> 0xf7 0xf7b3 0xf7b3d591 0xf7b3d591e6a2c480 0x60000000
//!   ulong 0x0123456789abcdef
constant uint REVERSED = __builtin_bitreverse32(6);
kernel void bit_reversal(global ulong *out, ulong x) {
  *out++ = __builtin_bitreverse8(x);
  *out++ = __builtin_bitreverse16(x);
  *out++ = __builtin_bitreverse32(x);
  *out++ = __builtin_bitreverse64(x);
  *out++ = REVERSED;
}

//! run overflow global 1
//!   int[2] -> -2147483648 0
//!   int[6] -> 1 0 1 1 1 1
//!   int 2147483647
kernel void overflow(global int *results, global int *flags, int greatest) {
  uint word;
  ulong wide;
  *flags++ = __builtin_sadd_overflow(greatest++, 1, results++);
  greatest--;
  *flags++ = __builtin_uadd_overflow(greatest, 1, &word);
  *flags++ = __builtin_umull_overflow(word, 1ul << 33, &wide);
  *flags++ = __builtin_usubll_overflow(wide, 1, &wide);
  *flags++ = __builtin_add_overflow(wide, 1, &wide) && wide == 0;
  *results = wide;
#if __has_builtin(__builtin_mul_overflow) && __has_builtin(__builtin_bitreverse32)
  *flags++ = 1;
#endif
}

//! run empty_asm global 1
//!   int[6] -> 4 3 1 0x3f800000 0 0
//!   int 3
//!   float 1.000244140625
kernel void empty_asm(global int *out, int a, float x) {
  int b = a + 1, count = 0, bits;
  asm volatile("" ::: "memory");
  __asm__("" : "=r"(a), [second] "=r"(b) : "0"(b), "[second]"(a), "r"(count++));
  asm("" : "=r"(bits) : "0"(1.0f));
  float square = x * x;
  asm(" " : "+f"(square), "+r"(out));
  vstore4((int4)(a, b, count, bits), 0, out);
  // Fused, this would keep the product's last bit.
  out[4] = square - (1 + 0x1p-11f) != 0;
  out[5] = 0;
}

#define LARGER(a, b) ({ __auto_type a_ = (a); __auto_type b_ = (b); a_ > b_ ? a_ : b_; })
constant __auto_type HALF_OF_THREE = 1.5f;

//! run deduced global 1
//!   int[6] -> 5 4 16 1 3 12
//!   int 3
kernel void deduced(global int *out, int n) {
  __auto_type next = out;
  __auto_type vector = (float4)n;
  const __auto_type length = (char)3;
  int array[length];
  *next++ = LARGER(n++, 5);
  *next++ = n;
  *next++ = sizeof vector;
  *next++ = sizeof length;
  *next++ = HALF_OF_THREE * 2;
  *next++ = sizeof array;
}

typedef int Unary(int);
typedef Unary Step;
static Step doubled, squared;

int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

//! run function_types global 1
//!   int[1] 3 -> 36
kernel void function_types(global int *x) { *x = squared(doubled(*x)); }

static int doubled(int x) { return 2 * x; }
static int squared(int x) { return x * x; }
