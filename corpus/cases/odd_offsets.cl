// Shorts that lie an odd number of bytes apart.

// Each arm is aligned only when it is taken.
//! run by_parity global 2
//!   uint[2] -> 0x0402 0x0806
//!   uchar[16] 0..16
kernel void by_parity(global uint *out, global const uchar *in) {
#define SHORT(skip) (*(global const ushort *)(in + offset + skip))
    int offset = get_global_id(0);
    out[offset] = offset % 2 > 0 ? SHORT(1) + SHORT(3) : SHORT(0) + SHORT(2);
}

typedef struct __attribute__((packed)) { ushort value; } unaligned;

//! run overlapping
//!   uchar[8] 0 -> 0x11 0x22 0x33 0x33 0x11 0x11 0x22 0x33
//!   uint 0x1111
kernel void overlapping(global uchar *out, uint ones) {
    ((global unaligned *)out)->value = ones;
    ((global unaligned *)(out + 1))->value = 2 * ones;
    ((global unaligned *)(out + 2))->value = 3 * ones;
    ((global unaligned *)(out + 6))->value = 3 * ones;
    ((global unaligned *)(out + 5))->value = 2 * ones;
    ((global unaligned *)(out + 4))->value = ones;
}
