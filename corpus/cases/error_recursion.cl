int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
int odd(int n) { return n != 0 && even(n - 1); }
kernel void parity(global int *x) { *x = even(*x); }
//! error error: OpenCL C does not allow recursion: even -> odd -> even
