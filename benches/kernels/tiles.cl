// Short-range forces, as molecular dynamics finds them. Each warp takes a share of the tiles of 32 x 32 pairs, and
// walks a tile's diagonals so that no two lanes add to the same reaction.
kernel void tiles(global const float4 *atoms, global float *out, uint tile_count) {
    local float4 others[32];
    local float reactions[32];
    uint warps = get_global_size(0) / 32, warp = get_global_id(0) / 32, lane = get_local_id(0);
    float4 own = atoms[get_global_id(0)];
    float force = 0;
    for (uint tile = warp * tile_count / warps; tile < (warp + 1) * tile_count / warps; tile++) {
        others[lane] = atoms[tile * 32 + lane];
        reactions[lane] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint step = 0; step < 32; step++) {
            uint other = (lane + step) % 32;
            float3 apart = others[other].xyz - own.xyz;
            float square = dot(apart, apart);
            if (square < 0.25f) {
                float push = (0.25f - square) * own.w * others[other].w * rsqrt(square + 0.01f) * native_exp(-square);
                force -= push * apart.x;
                reactions[other] += push * apart.x;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        force += reactions[lane];
    }
    out[get_global_id(0)] = force;
}
