enable wgpu_binding_array;

@group(0) @binding(0) var<storage, read_write> tables: binding_array<Table, 16>;

@compute @workgroup_size(8)
fn fill(@builtin(global_invocation_id) global: vec3u) {
    let id = global.x;
    let table = id % 16;
    start(id);
    for (var step = 0u; step < entries; step++) {
        for (var i = 0u; i < 16; i++) {
            let at = (id / 16 * entries + step) * 64 + 4 * i;
            tables[table].vectors[at] = state[i].a;
            tables[table].vectors[at + 1] = state[i].b;
            tables[table].vectors[at + 2] = state[i].c;
            tables[table].vectors[at + 3] = state[i].d;
        }
        mix_state();
    }
}
