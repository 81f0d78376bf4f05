//! The predefined macros.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Target;
use crate::options::Options;

/// What follows the name in each `#define` of `predefined.h`.
static FIXED: LazyLock<FxHashMap<&'static str, &'static str>> = LazyLock::new(|| {
    let definitions = include_str!("predefined.h").lines().filter_map(|line| line.strip_prefix("#define "));
    definitions.map(|line| line.split_at(line.find([' ', '(']).unwrap_or(line.len()))).collect()
});

/// The extensions of OpenCL C that every target has.
const EXTENSIONS: &[&str] = &[
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_3d_image_writes",
    "cl_intel_channels",
    "cl_altera_channels",
];

/// The optional features of OpenCL C 3.0 that every target has.
const FEATURES: &[&str] = &["__opencl_c_int64", "__opencl_c_fp64", "__opencl_c_images", "__opencl_c_3d_image_writes"];

impl Target {
    /// The extensions of OpenCL C that programs for this target can use. Each is a predefined macro.
    pub fn extensions(&self) -> Vec<&'static str> {
        let atomics =
            ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"].into_iter().filter(|_| self.atomics64);
        EXTENSIONS.iter().copied().chain(atomics).chain(self.subgroups.then_some("cl_khr_subgroups")).collect()
    }

    /// The optional features of OpenCL C 3.0 that this target has. Each is a macro under `-cl-std=CL3.0`.
    pub fn features(&self) -> Vec<&'static str> {
        FEATURES.iter().copied().chain(self.subgroups.then_some("__opencl_c_subgroups")).collect()
    }
}

/// What follows `name` in its definition, if it is predefined.
pub(super) fn definition(name: &str, options: &Options, target: &Target) -> Option<String> {
    let is_set = match name {
        "__OPENCL_C_VERSION__" => return Some(format!(" {}", options.version)),
        "__FINITE_MATH_ONLY__" => return Some(format!(" {}", u8::from(options.finite_math))),
        "generic" if options.version == 200 => return Some(" __generic".into()),
        "__FAST_RELAXED_MATH__" => options.builtins.fast_math,
        "FP_FAST_FMAF" => target.fused_fma,
        "FP_FAST_FMA" => target.fused_fma64 && target.native_double(),
        _ if name.starts_with("cl_") => target.extensions().contains(&name),
        _ if name.starts_with("__opencl_c_") => options.version == 300 && target.features().contains(&name),
        _ => return FIXED.get(name).map(|&text| text.to_owned()),
    };
    is_set.then(|| " 1".to_owned())
}
