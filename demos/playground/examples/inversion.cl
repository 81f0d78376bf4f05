// Gauss-Jordan elimination on [A | I], which has n rows
// and 2n columns. Each pivot takes two launches.
kernel void find_factors(global const float *m,
                         global float *factors,
                         int pivot) {
  int row = get_global_id(0);
  int width = 2 * get_global_size(0);
  factors[row] =
      m[row * width + pivot] / m[pivot * width + pivot];
}

kernel void eliminate(global float *m,
                      global const float *factors,
                      int pivot) {
  int column = get_global_id(0), row = get_global_id(1);
  int width = get_global_size(0);
  if (row != pivot)
    m[row * width + column] -=
        factors[row] * m[pivot * width + column];
}

kernel void scale(global const float *m,
                  global float *inverse) {
  int column = get_global_id(0), row = get_global_id(1);
  int n = get_global_size(0);
  m += row * 2 * n;
  inverse[row * n + column] = m[n + column] / m[row];
}
