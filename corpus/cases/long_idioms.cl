//! run rotations global 1
//!   ulong[7] 0x0123456789abcdef -> 163971058432973790 14183496552161583795 9920249030613615975 1393753987517680335
//!     | 9264364801463019255 4016089971707225775 7460683158682411845
kernel void rotations(global ulong *x) {
    x[0] = rotate(x[0], 1ul);
    x[1] = rotate(x[1], 31ul);
    x[2] = rotate(x[2], 32ul);
    x[3] = rotate(x[3], 33ul);
    x[4] = rotate(x[4], 63ul);
    x[5] = x[5] >> 14 ^ x[5] << 50;
    x[6] = (x[6] >> 40) + (x[6] << 24);
}

//! run products global 1
//!   uint[4] 0xfedcba98 0x87654321 0xffffffff 0x80000001 -> 1698813336 2261464656 2147483647 2147483648
kernel void products(global uint *x) {
    uint low = x[0] * x[1], high = mul_hi(x[1], x[0]);
    ulong whole = (ulong)x[2] * x[3];
    vstore4((uint4)(low, high, whole, whole >> 32), 0, x);
}
