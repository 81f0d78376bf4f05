//! Tells the compiler what an adapter offers, and what its driver gets wrong.

use wgcl_bridge::{AdapterKind, Capabilities, NVIDIA};
use wgcl_shaders::{Features, Limits, Quirks, Target, TextureLimits};

use crate::Options;
use crate::probe::Findings;

/// Fills in a [`Target`] that has no textures. Before a device is opened, `findings` are the defaults.
pub(crate) fn target_of(capabilities: &Capabilities, findings: Findings) -> Target {
    let nvidia_vulkan = capabilities.vendor_id == NVIDIA && capabilities.backend == "vulkan";
    let is_software = capabilities.kind == AdapterKind::Software;
    let scratch_bytes = if capabilities.kind == AdapterKind::Discrete { 256 << 20 } else { Limits::WEB.scratch_bytes };
    Target {
        features: Features {
            int64: capabilities.int64,
            storage16: capabilities.int16,
            float16: capabilities.float16 && !findings.unusable_half,
            float64: capabilities.float64 && !findings.unusable_double,
            atomics64: capabilities.int64_atomics,
            subgroups: capabilities.subgroups,
            independent_subgroups: nvidia_vulkan && capabilities.subgroups,
            fused_fma: findings.fused_fma,
            fused_fma64: findings.fused_fma64,
            firm_fma: nvidia_vulkan,
            accurate_exp2: nvidia_vulkan,
            exact_half_packing: nvidia_vulkan,
            min_skips_nan: nvidia_vulkan,
            robust_buffers: capabilities.backend != "metal",
            drops_outside_stores: capabilities.drops_outside_stores,
            // Vulkan does not promise that such arrays are robust. Software neither gains nor loses, and runs the tests.
            binding_arrays: capabilities.binding_arrays
                && capabilities.drops_outside_stores
                && (nvidia_vulkan || is_software),
            // Old lavapipe takes a fence for a barrier, and abandons the subgroups that meet more of them than the first.
            memory_fences: capabilities.memory_fences && !findings.caps_loops,
            lenient_barriers: nvidia_vulkan,
            // Those generations have the device ids in this range.
            separate_multiplier: nvidia_vulkan && (0x1d80..0x2900).contains(&capabilities.device_id),
            // Software neither gains nor loses, and runs the tests.
            constant_cache: nvidia_vulkan || (is_software && capabilities.backend == "vulkan"),
            // A software driver runs a subgroup as one vector, and stops the whole group at any barrier.
            lenient_subgroup_barriers: capabilities.subgroups && !is_software,
        },
        limits: Limits {
            immediate_bytes: capabilities.max_immediate_bytes,
            storage_buffers: capabilities.max_storage_bindings,
            dispatch_size: capabilities.max_groups,
            dispatch_width: capabilities.max_groups_x,
            workgroup_bytes: capabilities.max_workgroup_bytes,
            private_bytes: match (is_software, nvidia_vulkan) {
                // Its compile time grows with the square of an array's size.
                (true, _) => 512,
                // Its compiler fails on an array of 16,000 bytes.
                (_, true) => 8 << 10,
                _ => Limits::WEB.private_bytes,
            },
            regrouped_nodes: Limits::WEB.regrouped_nodes,
            inlined_nodes: Limits::WEB.inlined_nodes,
            outlined_nodes: if capabilities.backend == "webgpu" { Limits::WEB.outlined_nodes } else { 1 << 14 },
            counted_items: Limits::WEB.counted_items,
            // Only NVIDIA's has been measured. Software runs the tests.
            cache_line_cycles: (nvidia_vulkan || is_software).into(),
            textures: None,
            scratch_bytes: capabilities.max_storage_bytes.min(scratch_bytes.into()) as u32,
            subgroup_size: if capabilities.subgroups { capabilities.subgroup_size } else { Limits::WEB.subgroup_size },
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

/// The images that the hardware of a device with so much memory filters, if any.
pub(crate) fn texture_limits(
    capabilities: &Capabilities,
    options: &Options,
    memory_bytes: u64,
) -> Option<TextureLimits> {
    // Software gains too little for its coarse weights, and a browser does not say whether it is software. Textures lie
    // outside a budget.
    let is_gpu = matches!(capabilities.kind, AdapterKind::Discrete | AdapterKind::Integrated);
    let is_exact = options.exact_filtering.unwrap_or(!is_gpu || options.memory_budget.is_some());
    (!is_exact).then_some(TextureLimits {
        side: capabilities.max_texture_side,
        volume_side: capabilities.max_texture_side_3d,
        layers: capabilities.max_texture_layers,
        bytes: memory_bytes / 8,
        normalized16: capabilities.normalized16_textures,
        float32: capabilities.float32_filterable,
    })
}
