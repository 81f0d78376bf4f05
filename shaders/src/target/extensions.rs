//! The extensions and optional features of OpenCL C that a target offers.

use super::Target;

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
const FEATURES: &[&str] = &[
    "__opencl_c_int64",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
];

impl Target {
    /// The extensions of OpenCL C that programs for this target can use. Each is a predefined macro.
    pub fn extensions(&self) -> Vec<&'static str> {
        let atomics = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"]
            .into_iter()
            .filter(|_| self.features.atomics64);
        EXTENSIONS.iter().copied().chain(atomics).chain(self.features.subgroups.then_some("cl_khr_subgroups")).collect()
    }

    /// The optional features of OpenCL C 3.0 that this target has. Each is a macro under `-cl-std=CL3.0`.
    pub fn language_features(&self) -> Vec<&'static str> {
        FEATURES.iter().copied().chain(self.features.subgroups.then_some("__opencl_c_subgroups")).collect()
    }
}
