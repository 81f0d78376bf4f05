// What some shader compiler gets wrong unless it is hidden.

//! run factors global 4
//!   ulong[4] 0x100000000 0x100000001 1 0xffffffffffffff00
//!   ulong[24] -> 0 0 0 18446744073709551615 0 0 6 7 4294967290 18446744073709551615 6 1 7 7 4294967289
//!     | 18446744073709551615 7 6*0 1
uint masked(uint x, uint mask) { return x & mask; }
kernel void factors(global const ulong *in, global ulong *out) {
    size_t id = get_global_id(0);
    ulong x = in[id], y = id + 5;
    out += 6 * id;
    out[0] = (x & 1) * y;
    out[1] = (x ^ (x & -2)) * 7;
    out[2] = ((int)((uint)x << 31) >> 31) * (uint)y;
    out[3] = (long)(((id < 1) | x) << 63) >> 63;
    out[4] = masked(x, 1) * (uint)y;
    out[5] = popcount((uchar)(x << 7)) == (id < 2);
}

//! run flag_and_long global 4
//!   uint[4] -> 4*0
kernel void flag_and_long(global uint *out) {
    uint id = get_global_id(0);
    uint bit = (id <= 0) & 0xffffffffffffff00ul % (((ulong)(short)(id / 2) | 1) & -3);
    out[id] = 3 * bit;
}

//! run widened global 2
//!   int[2] 1 -3
//!   long[4] -> 2147483648 2147483649 -6442450944 -6442450945
kernel void widened(global const int *in, global long *out) {
    long x = in[get_global_id(0)];
    vstore2((long2)(x * 0x80000000L, (x + 1) / 2 + (x << 31)), get_global_id(0), out);
}

//! run largest_magnitude global 2
//!   int[2] -9 4
//!   int[4] -> 9 9 5 5
kernel void largest_magnitude(global const int *in, global int2 *out) {
    int id = get_global_id(0), x = in[id];
    out[id] = (int2)(max((int)abs(x), id + 4), max(x < 0 ? -x : x, 5));
}

//! run chosen_bits global 2
//!   uint[2] 0x6170e41a 0x80 -> 24 0
kernel void chosen_bits(global uint *x) {
    uint id = get_global_id(0), own = x[id];
    x[id] = id > 5 ? own : bitselect(id, own, 61u);
}

//! run wrapped global 4
//!   uint[4] 0 62 63 0xffffffff -> 1 63 0 0
kernel void wrapped(global uint *x) {
    uint own = x[get_global_id(0)];
    x[get_global_id(0)] = min(own + 1, own - 63);
}

// NVIDIA makes an endless loop of this one, which ends when its counter wraps.
//! run wrapping_counter
//!   ulong[1] -> 131074
//!   uint[1] 0xffffffdd
kernel void wrapping_counter(global ulong *out, global const uint *bound) {
    ulong sum = 0;
    _Pragma("nounroll") for (uint n = 2; n < max(*bound, 0xffffffcau); n -= 2) sum = sum * 65537 + n;
    *out = sum;
}

// NVIDIA converts a float straight to a word when only the low word of the long is wanted.
//! run low_word_of_float
//!   uint[4] -> 0x27d40000 0xd82c0000 0x27d40000 0xd82c0000
//!   float 2319950500000
kernel void low_word_of_float(global uint *out, float x) {
    out[0] = (ulong)x;
    out[1] = (long)-x;
    out[2] = (ulong)(double)x;
    out[3] = (long)-(double)x;
}

// NVIDIA unrolls these loops as if several steps together could not wrap.
//! run huge_steps
//!   ulong[2] -> 1 1
//!   int 17
kernel void huge_steps(global ulong *out, int bound) {
    ulong up = 0, down = 0;
    for (int n = 1; n < bound; n += 0x50e68e7b) up = up * 65537 + 1;
    for (int n = bound; n >= 1; n -= 0x39236787) down = down * 65537 + 1;
    out[0] = up;
    out[1] = down;
}

// NVIDIA assumes that the index of a private array does not wrap.
//! run wrapping_index global 2
//!   uint[8] -> 7 9 2 3 0 1 7 9
//!   uint 0x80000000
kernel void wrapping_index(global uint *out, uint top) {
    uint id = get_global_id(0), own[4] = {0, 1, 2, 3}, index = (id ^ top) << 1;
    own[index] = 7;
    own[index + 1] = 9;
    vstore4((uint4)(own[0], own[1], own[2], own[3]), id, out);
}

// The same for a short, whose step is huge sooner.
//! run huge_short_step
//!   long[1] -> -18
//!   short[1] -1
kernel void huge_short_step(global long *out, global const short *first) {
    long sum = 0;
    for (int round = 0; round < 18; round++)
        _Pragma("nounroll") for (short n = *first; n < 1; n += 0x3452) sum += n;
    *out = sum;
}

// NVIDIA swaps the low bytes of a word wrongly on their way to a 16-bit store.
//! run swapped_bytes
//!   uchar[12] 1..13
//!   uchar[12] -> 2 1 4 3 6 5 8 7 10 9 12 11
kernel void swapped_bytes(global const uchar2 *in, global uchar2 *out) {
    for (int i = 0; i < 6; i++) out[i] = in[i].yx;
}
