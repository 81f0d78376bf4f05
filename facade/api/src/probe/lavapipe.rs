//! Looks for the faults of lavapipe that its version does not tell.

use super::{Findings, Probe};

/// More iterations than version 22 allows.
const ITERATIONS: u32 = 70_000;

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> words: array<u32, 2>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var state = 1u;
    var count = 0u;
    for (; count < words[0] && state != 0u; count++) {
        state ^= state << 13u;
        state ^= state >> 17u;
    }
    words[0] = count;
    let bits = words[1u + id.x];
    words[1u + id.x] = select((id.x & ~61u) | (bits & 61u), bits, id.x > 5u);
}";

pub(super) fn probe() -> Probe {
    Probe { wgsl: SHADER.into(), input: bytemuck::bytes_of(&[ITERATIONS, u32::MAX]).to_vec(), groups: 1 }
}

/// Adds what the output of [`probe`] shows.
pub(super) fn read(output: &[u8], findings: Findings) -> Findings {
    let [iterations, selected]: [u32; 2] = bytemuck::pod_read_unaligned(output);
    Findings { caps_loops: iterations < ITERATIONS, wrong_bit_select: selected != 61, ..findings }
}
