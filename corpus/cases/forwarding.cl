// Stores and loads that may, or may not, meet in one cell.

//! run may_meet global 1
//!   int[8] 0..8 -> 0 1 2 40 4 5 6 7
//!   int[6] -> 10 31 60 40 30 2
//!   int 2
//!   int 2
//! run may_meet global 1
//!   int[8] 0..8 -> 0 1 2 40 4 5 6 7
//!   int[6] -> 3 21 60 40 20 40
//!   int 2
//!   int 3
kernel void may_meet(global int *a, global int *out, int i, int j) {
    int before = a[i];
    a[i] = 10;
    out[0] = a[j];
    a[i] = 20;
    a[j] = 30;
    out[1] = a[i];
    a[i + 1] = 40;
    out[2] = a[j] + a[i];
    a[i] = before;
    out[3] = a[i + 1];
    out[4] = atomic_inc(&out[1]);
    out[5] = a[j];
}

//! run accumulate global 1
//!   int[20] 1..21 -> 1 2 3 4 5 196 7 8 9 10 11 12 13 14 15 16 17 18 19 20
//!   int[20] 1..21
//!   int 19
//! run accumulate global 1
//!   int[20] 1..21 -> 1 2 3 4 5 211 7 8 9 10 11 12 13 14 15 16 17 18 19 20
//!   same 0
//!   int 19
kernel void accumulate(global int *sums, global const int *terms, int n) {
    for (int k = 0; k < n; k++)
        sums[5] += terms[k];
}

//! run across_barrier global 4 local 4
//!   int[4] 0..4 -> 0 1 2 3
//!   int[4] -> 20 22 24 26
kernel void across_barrier(global int *a, global int *out) {
    int i = get_global_id(0), first = a[i];
    a[i] = first + 10;
    barrier(CLK_GLOBAL_MEM_FENCE);
    a[3 - i] *= 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = a[i];
    a[i] = first;
}
