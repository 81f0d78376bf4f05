@group(0) @binding(0) var<storage, read_write> count: u32;

@compute @workgroup_size(64)
fn tick(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0 {
        count++;
    }
}
