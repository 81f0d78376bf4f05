enable wgpu_binding_array;

@group(0) @binding(0) var<storage> tables: binding_array<Table, 16>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn load(id: u32, at: u32) -> Block {
    let table = id % 16;
    return Block(tables[table].vectors[at], tables[table].vectors[at + 1], tables[table].vectors[at + 2], tables[table].vectors[at + 3]);
}

@compute @workgroup_size(8)
fn scrypt(@builtin(global_invocation_id) global: vec3u) {
    let id = global.x;
    start(id);
    for (var step = 0u; step < entries; step++) {
        let first = (id / 16 * entries + (state[15].a.x & (entries - 1))) * 64;
        for (var i = 0u; i < 16; i++) {
            state[i] = xor(state[i], load(id, first + 4 * i));
        }
        mix_state();
    }
    out[id] = state[15].d.x;
}
