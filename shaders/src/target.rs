//! The capability record from which every lowering is chosen.

/// What an adapter offers. Whatever it lacks is emulated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// WGSL's `u64` and `i64`.
    pub int64: bool,
    /// WGSL's `f16`.
    pub float16: bool,
    /// WGSL's `f64`. It is used only together with `int64`, which its bit patterns need.
    pub float64: bool,
    /// Every operation on `atomic<u64>`.
    pub atomics64: bool,
    /// The subgroup operations.
    pub subgroups: bool,
    /// `fma` on `f32` rounds once.
    pub fused_fma: bool,
    /// `fma` on `f64` rounds once.
    pub fused_fma64: bool,
    /// The driver never takes an `fma` apart, and regroups a sum only if a term occurs twice.
    pub firm_fma: bool,
    /// `exp2` is within 2 ulp everywhere, infinities and NaN included.
    pub accurate_exp2: bool,
    /// `min` and `max` give the other operand when one is NaN.
    pub min_skips_nan: bool,
    /// The driver chooses between two words' bits wrongly, as lavapipe does with AVX-512 and an older LLVM.
    pub wrong_bit_choice: bool,
    /// The driver is lavapipe 22, which silently ends a work-item's loops after 65,535 turns, among other faults.
    pub old_lavapipe: bool,
    /// The driver is NVIDIA's, which has faults with some integer expressions.
    pub nvidia_integers: bool,
    /// The back end itself keeps accesses within their binding: Vulkan, DX12 and browsers, but not Metal.
    pub robust_buffers: bool,
    /// A barrier waits only for the work-items that have not returned, and may stand in any control flow.
    pub lenient_barriers: bool,
    /// The WGSL is read by a browser, which checks that barriers are uniform and spells some directives differently.
    pub browser: bool,
    /// Room for immediates; 0 without them.
    pub immediate_bytes: u32,
    /// The number of storage buffers that one shader may bind.
    pub storage_buffers: u32,
    /// The most invocations in a workgroup.
    pub workgroup_invocations: u32,
    /// The largest workgroup in each dimension.
    pub workgroup_size: [u32; 3],
    /// The most workgroups in each dimension of one dispatch.
    pub dispatch_size: u32,
}

impl Target {
    /// What every browser has.
    pub const WEB: Target = Target {
        int64: false,
        float16: false,
        float64: false,
        atomics64: false,
        subgroups: false,
        fused_fma: false,
        fused_fma64: false,
        firm_fma: false,
        accurate_exp2: false,
        min_skips_nan: false,
        wrong_bit_choice: false,
        old_lavapipe: false,

        nvidia_integers: false,
        robust_buffers: true,
        lenient_barriers: false,
        browser: true,
        immediate_bytes: 0,
        storage_buffers: 8,
        workgroup_invocations: 256,
        workgroup_size: [256, 256, 64],
        dispatch_size: 65_535,
    };

    /// Whether `double` runs on the adapter's own `f64`.
    pub fn native_double(&self) -> bool {
        self.float64 && self.int64
    }
}
