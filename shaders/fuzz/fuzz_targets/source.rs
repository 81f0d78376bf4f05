//! Builds any bytes as OpenCL C, and translates what builds for a browser and for a native adapter. A first line that
//! starts with `-` is the build options. With debug assertions, the verifier runs after every pass.

#![no_main]

use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgcl_shaders::{Features, NoIncludes, Quirks, Source, SpecializeError, Target, Variant, compile, link};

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

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let first_line = if bytes.starts_with(b"-") { bytes.iter().take_while(|&&byte| byte != b'\n').count() } else { 0 };
    let (options, text) = bytes.split_at(first_line);
    let source = Source { name: "fuzz.cl", text, options: &String::from_utf8_lossy(options) };
    let target = if bytes.len() % 2 == 0 { Target::WEB } else { NATIVE }.with_unlimited_buffers();
    let Ok(program) = compile(source, &mut NoIncludes, &target).and_then(|unit| link(&[unit], "")) else { return };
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
});

fn validate(wgsl: &str) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    if let Err(error) = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
        panic!("{}", error.emit_to_string(wgsl));
    }
}
