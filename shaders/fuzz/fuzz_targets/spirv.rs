//! Builds any bytes as SPIR-V.

#![no_main]

use wgcl_shaders::{Specializations, compile_spirv, specialization_sizes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(sizes) = specialization_sizes(bytes) else { return };
    let values: Specializations = sizes.into_iter().step_by(2).map(|(id, size)| (id, vec![3; size.min(8)])).collect();
    // The header's word for the producer means nothing, so it chooses the target.
    wgcl_shaders_fuzz::translate(bytes[8] % 2 == 0, |target| compile_spirv(bytes, &values, "", target));
});
