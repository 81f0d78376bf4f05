// Promotions, the usual arithmetic conversions, and every operator on values that the compiler cannot see.

//! run integers global 4
//!   long[96] -> 3 1 3 1 1 28 1 28 0 0 14 4294967289 -8 1 28 3 7 4 1 -49 -25 -27 1 3 -3 -1 2147483644 1 -2 4294967268
//!     | -2 996 0 1 -14 7 -250 1 -28 9223372036854775804 2 4 2 -63 -32 -34 1 -3 -65075262 -2 65075262 2 -1073741824 0
//!     | -1 0 0 1 0 2147483648 -1 1 -2338609692672 558992244592789938 33 4 1 -56 -28 -30 1 -1073741824 -85 0 0 255 0
//!     | 3758096384 0 -536870912 1 1 -65533 4294967041 -256 1 2295 0 255 4 1 -57 -29 -31 1 127
//!   int[4] 7 -7 -2147483648 255
//!   int[4] 2 2 33 -3
kernel void integers(global long *out, global int *as, global int *bs) {
  int a = as[get_global_id(0)], b = bs[get_global_id(0)];
  out += 24 * get_global_id(0);
  *out++ = a / b, *out++ = a % b, *out++ = (uint)a / b, *out++ = (uint)a % b;
  *out++ = a >> b, *out++ = (uint)a << b, *out++ = (long)a >> b, *out++ = (uchar)a << b;
  *out++ = a < (uint)b, *out++ = (long)a < (uint)b, *out++ = (char)a * (ushort)b, *out++ = -(uint)a;
  *out++ = ~(uchar)a, *out++ = !a + !!b, *out++ = (long)a * b * b, *out++ = (ulong)a / (ulong)b;
  *out++ = a > 0 ? (uint)a : b, *out++ = sizeof(a ? (char)1 : (short)2), *out++ = (bool)(a & 256) + true;
  char c = a;
  c += 200, *out++ = c;
  c >>= 1, *out++ = c--;
  *out++ = --c;
  bool flag = b;
  flag++, *out++ = flag;
  a *= 0.5f, *out = a;
}

//! run literals
//!   long[16] -> 4 8 4 8 4 8 8 -1 10 65 511 5 1 0 24930 -2147483648
kernel void literals(global long *out) {
  long values[] = {
    sizeof 2147483647, sizeof 2147483648, sizeof 0xffffffff, sizeof 0x100000000, sizeof 1.f, sizeof 1., sizeof 1lu,
    '\xff', '\n', '\101', 0777, 0b101, -1 < 4294967295, -1 < 0xffffffff, 'ab', -2147483648,
  };
  for (int i = 0; i < sizeof values / sizeof *values; i++) out[i] = values[i];
}

//! run short_circuits global 2
//!   int[8] -> 0 1 1 1 10 10 3 7
kernel void short_circuits(global int *out) {
  int id = get_global_id(0), a = 0, b = 0;
  out[id] = id && ++a;
  out[2 + id] = id || ++b;
  out[4 + id] = 10 * (a + b);
  out[6 + id] = (a++, id * 7) ?: 3;
}

//! run conversions
//!   float[8] -> 2 -2 16777216 4294967296 1 0.1 -0 1.5
//!   float 2.9
//!   int 16777217
kernel void conversions(global float *out, float x, int n) {
  out[0] = (int)x, out[1] = (char)-x, out[2] = n, out[3] = (uint)(n | -1), out[4] = (bool)x;
  out[5] = 0.1, out[6] = -(float)(n - n), out[7] = 0x1.8p0f;
}

//! run long_chains global 3
//!   int[6] -> 0 40 80 100 102 104
#define TEN(x) x + x + x + x + x + x + x + x + x + x
#define PICK(n) id == n ? 100 + n :
kernel void long_chains(global int *out) {
  int id = get_global_id(0);
  out[id] = TEN(id) + TEN(id) + (TEN(id) + TEN(id));
  id *= 2;
  out[3 + id / 2] = PICK(7) PICK(6) PICK(5) PICK(4) PICK(3) PICK(2) PICK(1) PICK(0) -1;
}
