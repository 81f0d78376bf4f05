// A body is its position and its mass.
kernel void accelerate(global const float4 *bodies, global float4 *accelerations, local float4 *tile, uint n) {
    size_t i = get_global_id(0), size = get_local_size(0);
    float3 position = bodies[i].xyz, total = 0;
    for (size_t start = 0; start < n; start += size) {
        tile[get_local_id(0)] = bodies[start + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t j = 0; j < size; j++) {
            float4 other = tile[j];
            float3 apart = other.xyz - position;
            float inverse = rsqrt(dot(apart, apart) + 0.01f);
            total += apart * (other.w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[i] = (float4)(total, 0);
}
