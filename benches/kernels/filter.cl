kernel void blur(global const uchar *in, global uchar *out, int width, int height) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += in[clamp((int)y + dy, 0, height - 1) * width + clamp((int)x + dx, 0, width - 1)];
    out[y * width + x] = sum / 9;
}

kernel void convolve(global const float *in, constant float *weights, global float *out, int width, int radius) {
    size_t x = get_global_id(0), y = get_global_id(1), side = 2 * radius + 1;
    float sum = 0;
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++)
            sum += weights[row * side + column] * in[(y + row) * (width + 2 * radius) + x + column];
    out[y * width + x] = sum;
}

// A horizontal edge filter through a local tile.
kernel void edges(global const uchar *in, global uchar *out, int width) {
    local uchar row[258];
    size_t x = get_global_id(0), id = get_local_id(0), start = get_global_id(1) * width;
    row[id + 1] = in[start + x];
    if (id == 0)
        row[0] = x > 0 ? in[start + x - 1] : 0;
    if (id == 255)
        row[257] = x + 1 < width ? in[start + x + 1] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[start + x] = abs_diff(row[id], row[id + 2]);
}

kernel void taps(global const float *in, constant float *weights, global float *out, int count) {
    int at = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] * in[at + i];
    out[at] = sum;
}
