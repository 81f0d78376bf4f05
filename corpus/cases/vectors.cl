// Vector literals, swizzles on both sides, comparisons and selection.

//! run swizzles
//!   int[48] -> 15 10 3 1 9 11 13 15 0 1 3 2 3 3 7 1 10 111 8 214 9 -1515870811 -1515870811 9 5 111 4 4 10 111 -1 214 4
//!     | 5 9 -1515870811 1 2 3 4 4*3 8 0 0 0
//!   int 0..16
kernel void swizzles(global int4 *out, int16 v) {
  out[0] = v.sFa31;
  out[1] = v.hi.odd;
  out[2] = (int4)(v.s01, v.lo.lo.wz);
  out[3] = (int4)(v.s7, v.s123).wwxy;
  int4 a = v.even.hi;
  a.zx = a.xy;
  a.odd += (int2)(100, 200);
  a.lo.y++;
  out[4] = a;
  out[5].xw = v.s9;
  out[6] = (int4)(v[v.s5], a[v.s1], vec_step(int3), sizeof(char3));
  a[v.s2] = -1;
  out[7] = a;
  int3 three = v.s456;
  three.hi.x = 9;
  out[8].xyz = three;
  out[9] = (int4){v.s1, v.s23, 4};
  out[10] = (int4)(true) + (int4)(2.9f);
  int4 partial = {v.s8, 0, 0, 0};
  out[11] = partial;
}

//! run comparisons
//!   int[24] -> -1 0 0 -1 0 0 -1 0 0 -1 4*0 -1 0 -1 2 -1 -1 255 2 255 254
//!   float 1 -0 nan 4
//!   uchar 0 1 128 255
kernel void comparisons(global int4 *out, float4 f, uchar4 c) {
  out[0] = f > 0.0f;
  out[1] = f != f;
  out[2] = !f;
  out[3] = convert_int4((c > (uchar)1) && c != (uchar)255);
  out[4] = as_int4(f) ? (int4)(1, 2, 3, 4) : -1;
  out[5] = convert_int4((c << 9) + c * c - (uchar)1);
}

//! run three_lanes global 2
//!   float[8] 1 2 3 _ 4 5 6 _ -> 4 6 2 _ 10 12 8 _
//!   short[6] 0..6 -> 1..7
kernel void three_lanes(global float3 *padded, global short *packed) {
  size_t id = get_global_id(0);
  padded[id] = 2 * padded[id].yzx;
  vstore3(vload3(id, packed) + (short)1, id, packed);
}

//! run own_types
//!   uint[4] -> 4 3 6 1
typedef uint quad __attribute__((ext_vector_type(4)));
kernel void own_types(global quad *out) {
  quad q = (quad)(1, 2, 3, 4);
  *out = __builtin_shufflevector(q, q * 3, 3, 2, 5, 0);
}

//! run triples global 2 local 2
//!   int[8] 1..9 -> 17 18 19 4 9 10 11 8
//!   float[8] 1..9 -> 2 4 6 4 10 12 14 8
kernel void triples(global int4 *sums, global float4 *doubled) {
  local int3 tile[2];
  size_t id = get_global_id(0);
  global int3 *own = (global int3 *)&sums[id];
  tile[id] = *own;
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore3(tile[1 - id] + 4 * (3 - (int)id), 0, (global int *)own);
  doubled[id].xyz *= 2;
}
