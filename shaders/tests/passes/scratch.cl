//! pass scratch
//! adds scratch, 40000 bytes
//! has private, 16 bytes
//! wgsl read_write> scratch
kernel void k(global int *x) {
    int large[10000], small[4];
    large[x[0]] = small[x[1]] = 1;
    x[0] = large[x[2]] + small[x[3]];
}
