// Writes a box of bytes at any alignment. Each invocation owns one word of one row of the target.
// The host adds the declaration of `params` and `fn fetch(word: u32) -> u32`, which reads the source.

struct Params {
    // Layouts: offset, row pitch, slice pitch.
    source: vec4<u32>,
    destination: vec4<u32>,
    // Bytes in a row, rows, slices, and the most words that a row can touch.
    extent: vec4<u32>,
    pattern: vec4<u32>,
}

@group(0) @binding(1) var<storage, read_write> destination: array<atomic<u32>>;

fn row_start(box: vec4<u32>, row: u32) -> u32 {
    return box.x + row % params.extent.y * box.y + row / params.extent.y * box.z;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    // The host keeps a row of work-groups to 4096.
    let index = id.y * (4096u * 256u) + id.x;
    let row = index / params.extent.w;
    if row >= params.extent.y * params.extent.z {
        return;
    }
    let start = row_start(params.destination, row);
    let end = start + params.extent.x;
    let word = start / 4u + index % params.extent.w;
    let first = max(word * 4u, start);
    if first >= end {
        return;
    }
    let count = min(word * 4u + 4u, end) - first;

    let origin = row_start(params.source, row) + (first - start);
    let skipped = origin % 4u;
    var bytes = fetch(origin / 4u) >> (8u * skipped);
    if skipped + count > 4u {
        bytes |= fetch(origin / 4u + 1u) << (32u - 8u * skipped);
    }

    if count == 4u {
        atomicStore(&destination[word], bytes);
    } else {
        // Another row may own the rest of this word.
        let shift = 8u * (first % 4u);
        let mask = ((1u << (8u * count)) - 1u) << shift;
        atomicAnd(&destination[word], ~mask);
        atomicOr(&destination[word], (bytes << shift) & mask);
    }
}
