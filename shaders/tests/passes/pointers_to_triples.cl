//! pass pointers
//! adds cell.load $tile
//! wgsl moved: array<vec4<f32>>
//! wgsl tile: array<vec4<f32>, 64>
//! wgsl out: array<f32>
//! wgsl weighed: array<f32>
kernel void k(global float3 *moved, global float3 *out, global float4 *weighed) {
    local float3 tile[64];
    size_t id = get_global_id(0);
    moved[id] += 1;
    tile[get_local_id(0)] = moved[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = tile[0];
    vstore3(tile[1] * ((global float *)weighed)[3], 0, (global float *)&weighed[id]);
}
