//! What an adapter offers beyond core WGSL.

/// The types, operations and guarantees that an adapter offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Features {
    /// WGSL's `u64` and `i64`.
    pub int64: bool,
    /// Buffers may be arrays of `u16`.
    pub storage16: bool,
    /// WGSL's `f16`.
    pub float16: bool,
    /// WGSL's `f64`. It is used only together with `int64`, which its bit patterns need.
    pub float64: bool,
    /// Every operation on `atomic<u64>`.
    pub atomics64: bool,
    /// The subgroup operations, on subgroups of one size. Without them, subgroups are emulated.
    pub subgroups: bool,
    /// The hardware's subgroups of one workgroup take turns, so one may wait for another in a loop.
    pub independent_subgroups: bool,
    /// `fma` on `f32` rounds once.
    pub fused_fma: bool,
    /// `fma` on `f64` rounds once.
    pub fused_fma64: bool,
    /// The driver never takes an `fma` apart, and regroups a sum only if a term occurs twice.
    pub firm_fma: bool,
    /// `exp2` is within 2 ulp everywhere, infinities and NaN included.
    pub accurate_exp2: bool,
    /// `pack2x16float` rounds to nearest even, and it and `unpack2x16float` keep denormals, infinities and NaN.
    pub exact_half_packing: bool,
    /// `min` and `max` give the other operand when one is NaN.
    pub min_skips_nan: bool,
    /// The back end itself keeps accesses within their binding: Vulkan, DX12 and browsers, but not Metal.
    pub robust_buffers: bool,
    /// The back end drops a store outside its binding, and a load there gives zero. Otherwise either may land inside.
    pub drops_outside_stores: bool,
    /// Work-items may each pick their own element of an array of storage bindings, and an access outside it is as
    /// harmless as one outside any binding.
    pub binding_arrays: bool,
    /// The host can put true fences into a shader, and buffers can be `@coherent`.
    pub memory_fences: bool,
    /// A subgroup barrier may stand in any control flow, and waits only for the lanes that are active there.
    pub lenient_subgroup_barriers: bool,
    /// A barrier waits only for the work-items that have not returned, and may stand in any control flow.
    pub lenient_barriers: bool,
    /// A place that all work-items read comes sooner from a uniform buffer, which may have 64 KiB.
    pub constant_cache: bool,
    /// Words are multiplied at full speed, by another unit than the one for logic: NVIDIA's from Volta to Hopper.
    pub separate_multiplier: bool,
}

impl Features {
    /// What every browser has.
    pub const WEB: Features = Features {
        int64: false,
        storage16: false,
        float16: false,
        float64: false,
        atomics64: false,
        subgroups: false,
        independent_subgroups: false,
        fused_fma: false,
        fused_fma64: false,
        firm_fma: false,
        accurate_exp2: false,
        exact_half_packing: false,
        min_skips_nan: false,
        robust_buffers: true,
        drops_outside_stores: false,
        binding_arrays: false,
        memory_fences: false,
        lenient_subgroup_barriers: false,
        lenient_barriers: false,
        constant_cache: false,
        separate_multiplier: false,
    };
}
