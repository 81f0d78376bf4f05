@group(0) @binding(0) var<storage> atoms: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
var<immediate> tile_count: u32;
var<workgroup> others: array<vec4f, 32>;
var<workgroup> reactions: array<f32, 32>;

@compute @workgroup_size(32)
fn tiles(
    @builtin(num_workgroups) warps: vec3u,
    @builtin(workgroup_id) warp: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let own = atoms[warp.x * 32 + lane];
    let end = (warp.x + 1) * tile_count / warps.x;
    var force = 0.0;
    for (var tile = warp.x * tile_count / warps.x; tile < end; tile++) {
        others[lane] = atoms[tile * 32 + lane];
        reactions[lane] = 0;
        workgroupBarrier();
        for (var step = 0u; step < 32; step++) {
            let at = (lane + step) % 32;
            let other = others[at];
            let apart = other.xyz - own.xyz;
            let square = dot(apart, apart);
            if square < 0.25 {
                let push = (0.25 - square) * own.w * other.w * inverseSqrt(square + 0.01) * exp(-square) * apart.x;
                force -= push;
                reactions[at] += push;
            }
            workgroupBarrier();
        }
        force += reactions[lane];
    }
    out[warp.x * 32 + lane] = force;
}
