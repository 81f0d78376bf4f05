//! The adapters and modes for which cases are compiled.

use wgcl_shaders::{Features, Limits, Quirks, Target, TextureLimits};

/// An imagined adapter, and how kernels are launched on it.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Its name on the command line.
    pub name: &'static str,
    pub(crate) target: Target,
    pub(crate) check: bool,
}

/// The runtime packs buffers that exceed the bindings; here each has its own.
const LIMITS: Limits = Limits { storage_buffers: 64, ..Limits::WEB };
const TEXTURES: TextureLimits = TextureLimits { normalized16: true, float32: true, ..TextureLimits::WEB };
const RICH: Features =
    Features { int64: true, float16: true, float64: true, atomics64: true, subgroups: true, ..Features::WEB };
const NVIDIA: Features = Features {
    storage16: true,
    fused_fma: true,
    fused_fma64: true,
    firm_fma: true,
    accurate_exp2: true,
    exact_half_packing: true,
    min_skips_nan: true,
    lenient_barriers: true,
    binding_arrays: true,
    constant_cache: true,
    separate_multiplier: true,
    drops_outside_stores: true,
    memory_fences: true,
    lenient_subgroup_barriers: true,
    ..RICH
};
const OLD_LAVAPIPE: Quirks = Quirks {
    wrong_bit_select: true,
    caps_loops: true,
    loses_loop_results: true,
    wrong_sign_extension: true,
    ..Quirks::NONE
};

const fn setup(name: &'static str, features: Features, quirks: Quirks, subgroup_size: u32) -> Setup {
    let immediate_bytes = if features.binding_arrays { 256 } else { 0 };
    // At that cost, private arrays move to workgroup memory wherever they can.
    let cache_line_cycles = if features.subgroups { u32::MAX } else { 0 };
    let limits = Limits { subgroup_size, immediate_bytes, cache_line_cycles, ..LIMITS };
    Setup { name, target: Target { features, limits, quirks }, check: false }
}

impl Setup {
    /// A browser.
    pub const WEB: Setup = setup("web", Features::WEB, Quirks::NONE, 32);

    /// Native adapters.
    pub const NATIVE: [Setup; 6] = [
        setup("nvidia", NVIDIA, Quirks { nvidia_integers: true, ..Quirks::NONE }, 32),
        setup("lavapipe", Features { constant_cache: true, ..RICH }, OLD_LAVAPIPE, 8),
        setup("metal", Features { float64: false, robust_buffers: false, ..RICH }, Quirks::NONE, 4),
        // Even short kernels are regrouped and outlined, even small launches have fixed counts, and the hardware
        // filters images.
        Setup {
            target: Target {
                features: Features { storage16: true, constant_cache: true, ..RICH },
                limits: Limits {
                    subgroup_size: 64,
                    regrouped_nodes: 0,
                    outlined_nodes: 0,
                    counted_items: 0,
                    textures: Some(TEXTURES),
                    ..LIMITS
                },
                quirks: Quirks::NONE,
            },
            ..setup("vulkan", RICH, Quirks::NONE, 64)
        },
        Setup { check: true, ..setup("checked", RICH, Quirks::NONE, 16) },
        // A grid of three groups then takes several dispatches, most private arrays lie in a buffer, and calls share
        // their code.
        Setup {
            target: Target {
                features: Features { binding_arrays: true, ..RICH },
                limits: Limits {
                    immediate_bytes: 256,
                    dispatch_size: 1,
                    dispatch_width: 2,
                    private_bytes: 8,
                    inlined_nodes: 0,
                    scratch_bytes: 1 << 24,
                    subgroup_size: 16,
                    ..LIMITS
                },
                quirks: Quirks::NONE,
            },
            ..setup("split", RICH, Quirks::NONE, 16)
        },
    ];

    /// Every setup.
    pub fn all() -> impl Iterator<Item = Setup> {
        std::iter::once(Setup::WEB).chain(Setup::NATIVE)
    }
}
