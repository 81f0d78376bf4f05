#define N 512

float2 times(float2 a, float2 b) {
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// One radix-2 Stockham transform of N points in each work-group of N / 2.
kernel void fft(global const float2 *in, global float2 *out) {
    local float2 points[N];
    size_t id = get_local_id(0), first = get_group_id(0) * N;
    float2 a = in[first + id], b = in[first + id + N / 2];
    for (size_t span = 1; span < N; span *= 2) {
        size_t k = id & (span - 1), to = 2 * id - k;
        float angle = -M_PI_F * k / span;
        b = times(b, (float2)(cos(angle), sin(angle)));
        points[to] = a + b;
        points[to + span] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = points[id];
        b = points[id + N / 2];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[first + id] = a;
    out[first + id + N / 2] = b;
}
