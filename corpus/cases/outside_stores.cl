// A store outside its buffer is dropped. Left to a browser, it lands on the last element.

//! run overrun global 8 local 8
//!   int[4] -> 100 101 102 103
//!   int[4] 0 -> 1 1 1 1
//!   uchar[16] 0 -> 1 0 0 0 2 0 0 0 3 0 0 0 4 0 0 0
kernel void overrun(global int *words, global int *counts, global uchar *bytes) {
    int i = get_global_id(0);
    words[i] = 100 + i;
    atomic_inc(&counts[i]);
    bytes[4 * i] = i + 1;
}
