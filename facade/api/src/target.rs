//! Tells the compiler what an adapter offers, and what its driver gets wrong.

use wgcl_bridge::Capabilities;
use wgcl_shaders::{Features, Limits, Quirks, Target};

use crate::probe::Findings;

pub(crate) const NVIDIA: u32 = 0x10DE;

/// The one place that fills in a [`Target`]. Before a device is opened, `findings` are the defaults.
pub(crate) fn target_of(capabilities: &Capabilities, findings: Findings) -> Target {
    let nvidia_vulkan = capabilities.vendor_id == NVIDIA && capabilities.backend == "vulkan";
    Target {
        features: Features {
            int64: capabilities.int64,
            float16: capabilities.float16 && !findings.unusable_half,
            float64: capabilities.float64 && !findings.unusable_double,
            atomics64: capabilities.int64_atomics,
            subgroups: capabilities.subgroups,
            fused_fma: findings.fused_fma,
            fused_fma64: findings.fused_fma64,
            firm_fma: nvidia_vulkan,
            accurate_exp2: nvidia_vulkan,
            min_skips_nan: nvidia_vulkan,
            robust_buffers: capabilities.backend != "metal",
            lenient_barriers: nvidia_vulkan,
        },
        limits: Limits {
            immediate_bytes: capabilities.max_immediate_bytes,
            storage_buffers: capabilities.max_storage_bindings,
            dispatch_size: capabilities.max_groups,
        },
        quirks: Quirks {
            nvidia_integers: capabilities.vendor_id == NVIDIA,
            wrong_bit_select: findings.wrong_bit_select,
            caps_loops: findings.caps_loops,
            // The lavapipe that caps loops is the one with these faults.
            loses_loop_results: findings.caps_loops,
            wrong_sign_extension: findings.caps_loops,
            traces_uniforms: findings.caps_loops,
            wrong_float: findings.wrong_float,
            wrong_double: findings.wrong_double,
        },
    }
}
