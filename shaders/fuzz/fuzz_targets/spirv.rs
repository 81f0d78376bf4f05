//! Builds any bytes as SPIR-V.

#![no_main]

use wgcl_shaders::{Specializations, compile_spirv, specialization_sizes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(sizes) = specialization_sizes(bytes) else { return };
    let values: Specializations = sizes.into_iter().step_by(2).map(|(id, size)| (id, vec![3; size.min(8)])).collect();
    // The header's word for the producer means nothing, so it chooses the target.
    wgcl_shaders_fuzz::translate(bytes[8] % 2 == 0, |target| compile_spirv(bytes, &values, "", target));
});

// Changing bytes seldom leaves a module that can be read, so most changes are to one word, and make it another of the
// module's words or a neighbour of itself.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, room: usize, seed: u32| {
    let words = bytes[..size].as_chunks_mut::<4>().0;
    if words.is_empty() || seed.is_multiple_of(8) {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, room);
    }
    let random = u64::from(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let [changed, other] = [24, 44].map(|shift| (random >> shift) as usize % words.len());
    words[changed] = match seed % 8 {
        1 | 2 => u32::from_le_bytes(words[changed]).wrapping_add(other as u32 % 9).wrapping_sub(4).to_le_bytes(),
        _ => words[other],
    };
    size.min(room)
});
