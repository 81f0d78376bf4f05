const WIDTH = 6u;

@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<immediate> rounds: u32;
var<workgroup> boxes: array<u32, 1024 * WIDTH>;

// One round: the other half of the block, and a key, take in the mix of `x`.
fn feistel(lane: u32, x: u32, other: u32) -> u32 {
    let a = boxes[(x >> 24) * WIDTH + lane];
    let b = boxes[((x >> 16) & 255) * WIDTH + lane + 256 * WIDTH];
    let c = boxes[((x >> 8) & 255) * WIDTH + lane + 512 * WIDTH];
    let d = boxes[(x & 255) * WIDTH + lane + 768 * WIDTH];
    return other ^ (((a + b) ^ c) + d);
}

fn four_rounds(lane: u32, block: vec2u, keys: vec4u) -> vec2u {
    let a = feistel(lane, block.x, block.y ^ keys.x);
    let b = feistel(lane, a, block.x ^ keys.y);
    let c = feistel(lane, b, a ^ keys.z);
    return vec2(feistel(lane, c, b ^ keys.w), c);
}

@compute @workgroup_size(WIDTH)
fn blowfish(@builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_index) lane: u32) {
    let id = global.x;
    for (var i = 0u; i < 1024; i++) {
        boxes[i * WIDTH + lane] = (id + i) * 0x9e3779b9u;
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
            boxes[i * WIDTH + lane] = block.x;
            boxes[(i + 1) * WIDTH + lane] = block.y;
        }
    }
    out[id] = block.x;
}
