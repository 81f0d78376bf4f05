kernel void add(global const long *a, global const long *b, global long *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}
