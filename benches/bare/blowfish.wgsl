@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<immediate> rounds: u32;
var<workgroup> boxes: array<array<array<u32, 6>, 256>, 4>;

// One round: the other half of the block, and a key, take in the mix of `x`.
fn feistel(lane: u32, x: u32, other: u32) -> u32 {
    let bytes = unpack4xU8(x);
    return other ^ (((boxes[0][bytes.w][lane] + boxes[1][bytes.z][lane]) ^ boxes[2][bytes.y][lane]) + boxes[3][bytes.x][lane]);
}

fn four_rounds(lane: u32, block: vec2u, keys: vec4u) -> vec2u {
    let a = feistel(lane, block.x, block.y ^ keys.x);
    let b = feistel(lane, a, block.x ^ keys.y);
    let c = feistel(lane, b, a ^ keys.z);
    return vec2(feistel(lane, c, b ^ keys.w), c);
}

@compute @workgroup_size(6)
fn blowfish(@builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_index) lane: u32) {
    let id = global.x;
    for (var i = 0u; i < 1024; i++) {
        boxes[i / 256][i % 256][lane] = (id + i) * 0x9e3779b9u;
    }
    var first_key = 0u;
    var block = vec2u();
    for (var round = 0u; round < rounds; round++) {
        first_key ^= block.x;
        for (var i = 0u; i < 1024; i += 2) {
            block.x ^= first_key;
            block = four_rounds(lane, block, id * vec4u(1, 2, 3, 4));
            block = four_rounds(lane, block, id * vec4u(5, 6, 7, 8));
            block = four_rounds(lane, block, id * vec4u(9, 10, 11, 12));
            block = four_rounds(lane, block, id * vec4u(13, 14, 15, 16));
            block = vec2(block.y ^ (id * 17), block.x);
            boxes[i / 256][i % 256][lane] = block.x;
            boxes[i / 256][i % 256 + 1][lane] = block.y;
        }
    }
    out[id] = block.x;
}
