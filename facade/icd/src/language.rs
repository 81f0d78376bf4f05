//! The device queries on what kernels may use: OpenCL C, SPIR-V, atomics and subgroups.

use opencl_sys::*;
use wgcl::internal::shaders::{SPIRV_EXTENSIONS, Target};

use crate::call::Answer;
use crate::platform::version;

/// The minor versions of SPIR-V 1.
const SPIRV_VERSIONS: [u32; 5] = [0, 1, 2, 3, 4];

/// From `cl_ext_float_atomics`.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
/// Loads and stores, sums, and extremes: in global memory, and in local memory.
const EVERY_FLOAT_ATOMIC: cl_bitfield = 0b111 | 0b111 << 16;

#[allow(non_upper_case_globals, reason = "the names are Khronos's")]
pub fn answer(name: cl_device_info, target: impl Fn() -> Target) -> Option<Answer> {
    let least_atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    let fenced = || match target().features.memory_fences {
        true => CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_DEVICE,
        false => 0,
    };
    Some(match name {
        CL_DEVICE_OPENCL_C_VERSION => "OpenCL C 1.2 wgcl".into(),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => version(1, 2).into(),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => Answer::versioned(
            [(1, 0), (1, 1), (1, 2), (3, 0), (3, 1)].map(|(major, minor)| ("OpenCL C", version(major, minor))),
        ),
        CL_DEVICE_OPENCL_C_FEATURES => {
            Answer::versioned(target().language_features().into_iter().map(|name| (name, version(3, 0))))
        }
        CL_DEVICE_IL_VERSION => SPIRV_VERSIONS.map(|minor| format!("SPIR-V_1.{minor}")).join(" ").into(),
        CL_DEVICE_ILS_WITH_VERSION => Answer::versioned(SPIRV_VERSIONS.map(|minor| ("SPIR-V", version(1, minor)))),
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR => (c"OpenCL.std".as_ptr() as usize).into(),
        CL_DEVICE_SPIRV_EXTENSIONS_KHR => Answer::list(&SPIRV_EXTENSIONS.map(|name| name.as_ptr() as usize)),
        CL_DEVICE_SPIRV_CAPABILITIES_KHR => Answer::list(&target().spirv_capabilities()),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => (least_atomics | fenced()).into(),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => (least_atomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | fenced()).into(),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT => EVERY_FLOAT_ATOMIC.into(),
        CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT if target().features.atomics64 => EVERY_FLOAT_ATOMIC.into(),
        CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT | CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => 0u64.into(),
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => true.into(),
        // SYCL's runtime asks every device.
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => (target().limits.subgroup_size as usize).into(),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => (CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR
            | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR)
            .into(),
        // WebGPU does not say whether the hardware has an instruction for them.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR => Answer::list(&[CL_FALSE; 6]),
        _ => return None,
    })
}
