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
    "cl_khr_depth_images",
    "cl_khr_srgb_image_writes",
    "cl_khr_subgroups",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroup_rotate",
    "cl_khr_work_group_uniform_arithmetic",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_expect_assume",
    "cl_ext_float_atomics",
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
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_min_max",
];

const WITH_FENCES: &[&str] =
    &["__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device"];

const WITH_WIDE_ATOMICS: &[&str] = &[
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_min_max",
];

impl Target {
    /// The extensions of OpenCL C that programs for this target can use. Each is a predefined macro.
    pub fn extensions(&self) -> Vec<&'static str> {
        let atomics = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"]
            .into_iter()
            .filter(|_| self.features.atomics64);
        EXTENSIONS.iter().copied().chain(atomics).collect()
    }

    /// The optional features of OpenCL C 3.0 that this target has. Each is a macro from `-cl-std=CL3.0` on.
    pub fn language_features(&self) -> Vec<&'static str> {
        let sets = [
            (FEATURES, true),
            (WITH_FENCES, self.features.memory_fences),
            (WITH_WIDE_ATOMICS, self.features.atomics64),
        ];
        sets.into_iter().filter(|set| set.1).flat_map(|set| set.0).copied().collect()
    }
}
