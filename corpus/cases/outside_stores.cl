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

// A constant index before the start must compile, since the access may never run.
//! run before_start global 1
//!   uint[2] 5 6 -> 6 6
//!   int 0
kernel void before_start(global uint *words, int back) {
    if (back)
        words[-1] += 1;
    words[0] += 1;
}
