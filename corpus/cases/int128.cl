// 128-bit integers in variables, records, calls and arguments. The option makes `long long` one of them.
//! options -cl-wgcl-long-long-128

typedef unsigned __int128 u128;

//! run wide_product global 1
//!   ulong[4] 0xdeadbeefcafef00d 0xa817c3d2e1f05a69 0 0 -> 0x9236b13f4c41991c 0xfbc1cf5e5c250755 0x9236b13f4c41991c 0xd775958be31d061
kernel void wide_product(global ulong *v) {
  ulong a = v[0], b = v[1];
  unsigned long long product = (unsigned long long)a * b;
  v[0] = product >> 64;
  v[1] = product;
  v[2] = ((u128)a * b) >> 64;
  v[3] = product % ((1ULL << 61) - 1);
}

struct Tagged { char tag; __int128 value; };
typedef int Wide __attribute__((mode(TI)));
constant u128 TOP = (u128)1 << 127;

static __int128_t twice(__int128_t x) { return x + x; }

//! run objects global 1
//!   long[12] -> 32 16 16 16 1 0 -1 -6 5 1 7 1
//!   ulong 0xffffffffffffffff 0
kernel void objects(global long *out, u128 given) {
  struct Tagged tagged = {1, -3}, copy = tagged;
  u128 next = given;
  next++;
  *out++ = sizeof(struct Tagged);
  *out++ = _Alignof(u128);
  *out++ = sizeof(Wide);
  *out++ = sizeof(1LL);
  *out++ = next >> 64;
  *out++ = next;
  *out++ = twice(copy.value) >> 100;
  *out++ = twice(copy.value);
  *out++ = ((long2)(next + 4, next + 5)).y;
  *out++ = next ? TOP > next && -1 < (Wide)given : 9;
  out[next >> 65] = 7;
  out[1] = (half)next == INFINITY && next * 0.5f == 0x1p63f;
}
