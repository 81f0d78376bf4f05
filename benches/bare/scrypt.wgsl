enable wgpu_binding_array;

struct Table { vectors: array<vec4u> }

@group(0) @binding(0) var<storage> tables: binding_array<Table, 16>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<immediate> entries: u32;

struct Block { a: vec4u, b: vec4u, c: vec4u, d: vec4u }

fn rotate(x: vec4u, count: u32) -> vec4u {
    return (x << vec4(count)) | (x >> vec4(32 - count));
}

fn round(x: Block) -> Block {
    let b = x.b ^ rotate(x.a + x.d, 7);
    let c = x.c ^ rotate(b + x.a, 9);
    let d = x.d ^ rotate(c + b, 13);
    return Block(x.a ^ rotate(d + c, 18), d.yzwx, c.zwxy, b.wxyz);
}

fn xor(x: Block, y: Block) -> Block {
    return Block(x.a ^ y.a, x.b ^ y.b, x.c ^ y.c, x.d ^ y.d);
}

fn load(id: u32, at: u32) -> Block {
    let table = id % 16;
    return Block(tables[table].vectors[at], tables[table].vectors[at + 1], tables[table].vectors[at + 2], tables[table].vectors[at + 3]);
}

@compute @workgroup_size(8)
fn scrypt(@builtin(global_invocation_id) global: vec3u) {
    let id = global.x;
    var state: array<Block, 16>;
    for (var i = 0u; i < 16; i++) {
        state[i] = Block(vec4(id), vec4(id), vec4(id), vec4(id));
    }
    for (var step = 0u; step < entries; step++) {
        let start = (id / 16 * entries + (state[15].a.x & (entries - 1))) * 64;
        for (var i = 0u; i < 16; i++) {
            state[i] = xor(state[i], load(id, start + 4 * i));
        }
        var last = state[15];
        for (var i = 0u; i < 16; i++) {
            let x = xor(last, state[i]);
            let y = round(round(round(round(round(round(round(round(x))))))));
            last = Block(x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d);
            state[i] = last;
        }
    }
    out[id] = state[15].d.x;
}
