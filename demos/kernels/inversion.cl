// Gauss-Jordan inversion of an n x n matrix that needs no row exchanges.

// How much of the pivot's row to take from each other row.
kernel void ratios(global const float *matrix, global float *ratio, uint pivot, uint n) {
    size_t row = get_global_id(0);
    ratio[row] = matrix[row * n + pivot] / matrix[pivot * n + pivot];
}

// Clears the pivot's column, and does the same to what began as the identity.
kernel void eliminate(global float *matrix, global float *inverse, global const float *ratio, uint pivot, uint n) {
    size_t column = get_global_id(0), row = get_global_id(1);
    if (row != pivot) {
        matrix[row * n + column] -= ratio[row] * matrix[pivot * n + column];
        inverse[row * n + column] -= ratio[row] * inverse[pivot * n + column];
    }
}

// Divides each row by what is left on the diagonal.
kernel void scale(global const float *matrix, global float *inverse, uint n) {
    size_t column = get_global_id(0), row = get_global_id(1);
    inverse[row * n + column] /= matrix[row * n + row];
}
