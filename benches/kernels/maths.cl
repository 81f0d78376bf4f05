kernel void transcendental(global const float *in, global float *out, uint rounds) {
    size_t i = get_global_id(0);
    float sum = 0;
    for (uint round = 0; round < rounds; round++) {
        float x = in[i] + round * 0.25f;
        sum += sin(x) * exp(-x) + log(x + 1) * cos(x) + pow(x + 1, 0.3f) + atan(x) + sqrt(x);
    }
    out[i] = sum;
}

// Newton's steps toward a cube root, then a little more arithmetic.
kernel void doubles(global const double *in, global double *out, uint rounds) {
    size_t i = get_global_id(0);
    double x = in[i] + 1, root = x, sum = 0;
    for (uint round = 0; round < rounds; round++) {
        root = (2 * root + x / (root * root)) * (1.0 / 3);
        sum += ((root * 0.5 + 0.25) * root + 0.125) * root + sqrt(root + round);
    }
    out[i] = sum;
}

kernel void mandelbrot(global uint *turns, uint n, uint most) {
    size_t column = get_global_id(0), row = get_global_id(1);
    float2 c = (float2)(column * 3.0f / n - 2, row * 3.0f / n - 1.5f), z = 0;
    uint turn = 0;
    while (turn < most && z.x * z.x + z.y * z.y < 4) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        turn++;
    }
    turns[row * n + column] = turn;
}

// The power of a sum of waves.
kernel void waves(global const float *in, global float *out, uint count) {
    float x = in[get_global_id(0)], real = 0, imaginary = 0;
    for (uint wave = 1; wave <= count; wave++) {
        real += cos(x * wave);
        imaginary += sin(x * wave);
    }
    out[get_global_id(0)] = real * real + imaginary * imaginary;
}
