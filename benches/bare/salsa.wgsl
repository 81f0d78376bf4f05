struct Table { vectors: array<vec4u> }

var<immediate> entries: u32;
var<private> state: array<Block, 16>;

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

fn start(id: u32) {
    for (var i = 0u; i < 16; i++) {
        state[i] = Block(vec4(id), vec4(id), vec4(id), vec4(id));
    }
}

fn mix_state() {
    var last = state[15];
    for (var i = 0u; i < 16; i++) {
        let x = xor(last, state[i]);
        let y = round(round(round(round(round(round(round(round(x))))))));
        last = Block(x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d);
        state[i] = last;
    }
}
