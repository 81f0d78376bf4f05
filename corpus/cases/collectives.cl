// Each collective function against a loop over what the other work-items hold. A result is a mask of those that differ.

//! options -cl-std=CL3.0
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Clang does not declare these.
#ifndef __WGCL__
__attribute__((overloadable)) uint work_group_reduce_mul(uint);
__attribute__((overloadable)) uint work_group_scan_inclusive_mul(uint);
__attribute__((overloadable)) uint work_group_scan_exclusive_mul(uint);
#endif

#define CHECK(holds) wrong |= !(holds) << bit++
#define ADD(a, b) (a + b)
#define MUL(a, b) (a * b)
#define XOR(a, b) (a ^ b)

static int held(uint item) { return (int)((item + get_group_id(0)) * 37 % 23) - 11; }

// The three forms over the items from `first`, of which this is number `own` of `count`.
#define COMBINE(group, name, T, op, identity, value) { \
    T before = identity, all = identity, x = value(first + own); \
    for (uint i = 0; i < count; i++) { \
      if (i == own) before = all; \
      all = op(all, (T)value(first + i)); \
    } \
    T reduced = group##_reduce_##name(x), inclusive = group##_scan_inclusive_##name(x); \
    T exclusive = group##_scan_exclusive_##name(x); \
    CHECK(reduced == all && inclusive == (T)op(before, x) && exclusive == before); \
  }
#define WIDE(item) (held(item) * 0x100000001L)
#define ODD(item) (held(item) | 1)

//! run work_groups global 128 local 64
//!   int[128] -> 0
//! run work_groups global 14x5 local 7x5
//!   int[70] -> 0
//! run work_groups global 3 local 3
//!   int[3] -> 0
//! run work_groups global 256 local 256
//!   int[256] -> 0
kernel void work_groups(global int *out) {
  uint first = 0, own = get_local_linear_id(), count = get_local_size(0) * get_local_size(1), wrong = 0, bit = 0;
  COMBINE(work_group, add, float, ADD, 0, held)
  COMBINE(work_group, min, long, min, LONG_MAX, WIDE)
  COMBINE(work_group, mul, uint, MUL, 1, ODD)
  CHECK(work_group_broadcast(WIDE(own), 2, get_local_size(1) - 1) == WIDE(count - get_local_size(0) + 2));
  CHECK(work_group_any(own == 2) & !work_group_all(own != 1));
  // LLVM's translator does not know these.
#ifdef __WGCL__
  COMBINE(work_group, xor, int, XOR, 0, held)
  CHECK(work_group_scan_exclusive_logical_and(own ? own - 1 : 7) == (own < 2));
#endif
  out[get_global_linear_id()] = wrong;
}

//! run subgroups global 128 local 64
//!   int[128] -> 0
//! run subgroups global 14x5 local 7x5
//!   int[70] -> 0
//! run subgroups global 3 local 3
//!   int[3] -> 0
kernel void subgroups(global int *out) {
  uint own = get_sub_group_local_id(), count = get_sub_group_size(), most = get_max_sub_group_size(), wrong = 0, bit = 0;
  uint first = get_sub_group_id() * most, item = first + own;
  COMBINE(sub_group, add, half, ADD, 0, held)
  COMBINE(sub_group, max, char, max, CHAR_MIN, held)
  COMBINE(sub_group, min, ushort, min, USHRT_MAX, held)
  COMBINE(sub_group, add, long, ADD, 0, WIDE)
  CHECK(all(sub_group_broadcast((short3)held(item), count - 1) == (short3)held(first + count - 1)));
  CHECK(sub_group_shuffle(WIDE(item), own / 2) == WIDE(first + own / 2));
  CHECK(sub_group_shuffle_up(held(item), 2) == held(item - 2) | own < 2);
  CHECK(sub_group_shuffle_down(held(item), 1) == held(item + 1) | own + 1 >= count);
  CHECK(sub_group_rotate(held(item), -1) == held(first + (own + most - 1) % most) | count < most);
  CHECK(sub_group_clustered_rotate(held(item), 3, 2) == held(item ^ 1) | (own ^ 1) >= count);
  CHECK(get_num_sub_groups() == (get_local_size(0) * get_local_size(1) + most - 1) / most);
  out[get_global_linear_id()] = wrong;
}

// Subgroups go their own ways, and a shuffle needs only the lanes that it names.
//! run apart global 128 local 128
//!   int[128] -> 0
kernel void apart(global int *out) {
  uint lane = get_sub_group_local_id(), turns = get_sub_group_id() % 3, total = 0;
  out[get_global_id(0)] = 0;
  if (get_sub_group_id() == 1) return;
  for (uint turn = 0; turn < turns; turn++) total += sub_group_reduce_add(1u);
  if (lane < 2) total += sub_group_shuffle_xor(lane, 1) + lane - 1;
  out[get_global_id(0)] = total - turns * get_sub_group_size();
}
