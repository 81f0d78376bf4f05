// The matrix is in compressed rows.
kernel void spmv(global const uint *starts, global const uint *columns, global const float *values,
                 global const float *x, global float *y) {
    size_t row = get_global_id(0);
    float sum = 0;
    for (size_t k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}
