enable wgpu_f64;

@group(0) @binding(0) var<storage> values: array<f64>;
@group(0) @binding(1) var<storage, read_write> out: array<f64>;
var<immediate> rounds: u32;

@compute @workgroup_size(256)
fn doubles(@builtin(global_invocation_id) id: vec3u) {
    let x = values[id.x] + 1;
    var root = x;
    var sum = 0.0lf;
    for (var round = 0u; round < rounds; round++) {
        root = (2 * root + x / (root * root)) * (1.0lf / 3);
        sum += ((root * 0.5 + 0.25) * root + 0.125) * root + sqrt(root + f64(round));
    }
    out[id.x] = sum;
}
