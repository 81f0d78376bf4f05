@group(0) @binding(0) var<storage> a: array<u32>;
@group(0) @binding(1) var<storage> b: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;
var<immediate> turns: u32;

@compute @workgroup_size(64)
fn blend(@builtin(global_invocation_id) global: vec3u) {
    var x = a[global.x];
    let y = b[global.x];
    for (var turn = 0u; turn < turns; turn++) {
        x = (x ^ (x >> 7)) * 5 + y;
    }
    out[global.x] = x;
}
