@group(0) @binding(0) var<storage> a: array<vec4f>;
@group(0) @binding(1) var<storage> b: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f>;

const ROW = 512u;

// Four vectors, one below the other.
fn of_a(at: u32) -> mat4x4f {
    return mat4x4f(a[at], a[at + ROW], a[at + 2 * ROW], a[at + 3 * ROW]);
}

fn of_b(at: u32) -> mat4x4f {
    return mat4x4f(b[at], b[at + ROW], b[at + 2 * ROW], b[at + 3 * ROW]);
}

fn add_row(sum: vec4f, x: vec4f, y: mat4x4f) -> vec4f {
    return sum + x.x * y[0] + x.y * y[1] + x.z * y[2] + x.w * y[3];
}

fn add(sums: mat4x4f, x: mat4x4f, y: mat4x4f) -> mat4x4f {
    return mat4x4f(add_row(sums[0], x[0], y), add_row(sums[1], x[1], y), add_row(sums[2], x[2], y), add_row(sums[3], x[3], y));
}

@compute @workgroup_size(128)
fn product(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) item: u32) {
    let start = (group.x / 32 * 32 + item % 8 * 4) * ROW;
    let column = group.x % 32 * 16 + item / 8;
    var sums = mat4x4f();
    // Four steps at once, so that loads from one cache line come together.
    for (var k = 0u; k < ROW; k += 4) {
        let x = array(of_a(start + k), of_a(start + k + 1), of_a(start + k + 2), of_a(start + k + 3));
        let at = 4 * k * ROW + column;
        let y = array(of_b(at), of_b(at + 4 * ROW), of_b(at + 8 * ROW), of_b(at + 12 * ROW));
        sums = add(add(add(add(sums, x[0], y[0]), x[1], y[1]), x[2], y[2]), x[3], y[3]);
    }
    out[start + column] = sums[0];
    out[start + column + ROW] = sums[1];
    out[start + column + 2 * ROW] = sums[2];
    out[start + column + 3 * ROW] = sums[3];
}
