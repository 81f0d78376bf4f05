// 64-bit division at the ends of its range, with the dividend known at build time and not.

//! run of_a_constant global 4
//!   ulong[4] 1 5 0x100000001 0xfffffffffffffffd
//!   ulong[16] -> 0xffffffffffffff00 0 0 0 0x3333333333333300 0 0 0
//!     | 0xfffffffe 0xffffff02 0 0 0 0xffffffffffffff00 0 0
kernel void of_a_constant(global const ulong *divisors, global ulong *out) {
  ulong divisor = divisors[get_global_id(0)];
  out += 4 * get_global_id(0);
  out[0] = 0xffffffffffffff00ul / divisor;
  out[1] = 0xffffffffffffff00ul % divisor;
  out[2] = (uint)(0xffffffffffffff00ul % (divisor | 1)) & 1;
  out[3] = out[0] * divisor + out[1] + 256;
}

//! run of_a_variable global 3
//!   ulong[3] 1 5 0x100000001
//!   ulong[6] -> 0xffffffffffffff00 0 0x3333333333333300 0 0xfffffffe 0xffffff02
//!   ulong 0xffffffffffffff00
kernel void of_a_variable(global const ulong *divisors, global ulong *out, ulong dividend) {
  ulong divisor = divisors[get_global_id(0)];
  vstore2((ulong2)(dividend / divisor, dividend % divisor), get_global_id(0), out);
}
