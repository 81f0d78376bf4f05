//! pass idioms
//! target int64 drops_outside_stores
//! drops , 51
kernel void k(global ulong *x) {
    ulong word = *x;
    *x = word << 51 | word >> 13;
}
