// Extended bit operations and integer dot products.

//! options -cl-std=CL3.0

//! run fields global 4
//!   uint[4] 0 8 28 0
//!   uint[4] 0 8 4 32
//!   uint[20] -> 0x89abcdef 0 0 0xf7b3d591 0xef  0x89ab78ef 0xcd 0xffffffcd 0xf7b3d591 0xcd
//!     | 0x89abcdef 8 0xfffffff8 0xf7b3d591 0x78  0x12345678 0x89abcdef 0x89abcdef 0xf7b3d591 0xef
kernel void fields(global const uint *offsets, global const uint *counts, global uint *out) {
  uint offset = offsets[get_global_id(0)], count = counts[get_global_id(0)], x = 0x89abcdef + offsets[0];
  out += 5 * get_global_id(0);
  out[0] = bitfield_insert(x, 0x12345678u, offset, count);
  out[1] = bitfield_extract_unsigned((int2)x, offset, count).y;
  out[2] = bitfield_extract_signed(x, offset, count);
  out[3] = bit_reverse(x);
  out[4] = bitfield_extract_unsigned(0x789abcdefUL, offset, 8);
}

//! run dots global 1
//!   uint[4] 0x85f00201 0x03fe7f90 0xfffffff0 0x80000010
//!   int[8] -> 61757 -195 61 -4035 61 -1 -2147483648 -2147483571
kernel void dots(global const uint *in, global int *out) {
  uint a = in[0], b = in[1];
  out[0] = dot(as_uchar4(a), as_uchar4(b));
  out[1] = dot_4x8packed_ss_int(a, b);
  out[2] = dot(as_uchar4(a), as_char4(b));
  out[3] = dot_4x8packed_su_int(a, b);
  out[4] = dot_4x8packed_us_int(a, b);
  out[5] = dot_acc_sat_4x8packed_uu_uint(a, b, in[2]);
  out[6] = dot_acc_sat(as_char4(a), as_char4(b), as_int(in[3]));
  out[7] = dot_acc_sat(as_uchar4(a), as_char4(b), as_int(in[3]));
}
