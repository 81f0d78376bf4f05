//! What the fuzz targets share. With debug assertions, the verifier runs after every pass.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgcl_shaders::{BuildError, Features, Quirks, SpecializeError, Target, Unit, Variant, link};

const NATIVE: Target = Target {
    features: Features {
        int64: true,
        float16: true,
        float64: true,
        atomics64: true,
        subgroups: true,
        drops_outside_stores: true,
        memory_fences: true,
        ..Features::WEB
    },
    quirks: Quirks { nvidia_integers: true, caps_loops: true, loses_loop_results: true, ..Quirks::NONE },
    ..Target::WEB
};

/// Translates what builds, for a browser or for a native adapter.
pub fn translate(for_browser: bool, compile: impl FnOnce(&Target) -> Result<Unit, BuildError>) {
    let target = if for_browser { Target::WEB } else { NATIVE }.with_unlimited_buffers();
    let Ok(program) = compile(&target).and_then(|unit| link(&[unit], "")) else { return };
    for (index, kernel) in program.kernels().iter().enumerate() {
        let local_size = kernel.required_local_size.unwrap_or([8, 4, 1]);
        // The runtime refuses such launches before it translates.
        if local_size.into_iter().fold(1, u32::saturating_mul) > 1024 || kernel.local_bytes > 1 << 16 {
            continue;
        }
        match program.specialize(index, &Variant::typical(kernel, local_size, 1024), &target) {
            Ok(shader) => validate(&shader.wgsl),
            Err(fault @ SpecializeError::Malformed { .. }) => panic!("{fault}"),
            Err(_) => {}
        }
    }
}

fn validate(wgsl: &str) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    if let Err(error) = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
        panic!("{}", error.emit_to_string(wgsl));
    }
}
