// Unsigned index arithmetic wraps, and programs use that to drop flags and to divide exactly.

constant uint table[8] = {0, 10, 20, 30, 40, 50, 60, 70};

//! run flags global 4 local 4
//!   uint[16] -> 0 1 2 3 0 10 20 30 1 5 9 13 1 5 9 13
//!   uint[80] 0..80 -> 0..64 100 101 102 103 68..80
//!   slice 1 256 64
//!   uint[4] 0x80000000 0x80000001 0x80000002 0x80000003
//!   uint[4] 0 3 6 9
//!   uint[16] 0..16
kernel void flags(global uint *out, global uint *parent, global uint *sub, global const uint *node,
                  global const uint *triple, global const uint *pairs) {
    local uint shared[4];
    int i = get_local_id(0);
    shared[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = *(local uint *)((local char *)shared + (node[i] << 2));
    out[4 + i] = table[triple[i] * 0xaaaaaaabu];
    uint child = node[i] << 1;
    out[8 + i] = sub[child] + sub[child + 1] - 128;
    out[12 + i] = pairs[child] + pairs[child + 1];
    barrier(CLK_GLOBAL_MEM_FENCE);
    *(global uint *)((global char *)sub + (node[i] << 2)) = 100 + i;
}

// A pointer leaves its buffer, passes through a choice, and comes back.
//! run excursion global 2
//!   int[2] -> 11 12
//!   int[4] 10..14
//!   long 0x40000000
kernel void excursion(global int *out, global const int *in, long far) {
    int i = get_global_id(0);
    global const int *p = i ? in + far + 1 : in + far;
    out[i] = p[1 - far];
}
