//! The capabilities and extensions that a module may declare.

use std::ffi::CStr;

use spirv::Capability::{self, *};

use super::Result;
use crate::target::Target;

/// The extensions of SPIR-V that every target has.
pub const SPIRV_EXTENSIONS: [&CStr; 9] = [
    c"SPV_KHR_bit_instructions",
    c"SPV_KHR_expect_assume",
    c"SPV_KHR_integer_dot_product",
    c"SPV_KHR_linkonce_odr",
    c"SPV_KHR_no_integer_wrap_decoration",
    c"SPV_KHR_subgroup_rotate",
    c"SPV_KHR_uniform_group_instructions",
    c"SPV_EXT_shader_atomic_float_add",
    c"SPV_EXT_shader_atomic_float_min_max",
];

const EVERYWHERE: &[Capability] = &[
    Addresses,
    Kernel,
    Linkage,
    Int8,
    Int16,
    Int64,
    Float16Buffer,
    Float16,
    Float64,
    Vector16,
    GenericPointer,
    Groups,
    SubgroupDispatch,
    ImageBasic,
    LiteralSampler,
    Sampled1D,
    Image1D,
    SampledBuffer,
    ImageBuffer,
    ExpectAssumeKHR,
    BitInstructions,
    DotProduct,
    DotProductInput4x8Bit,
    DotProductInput4x8BitPacked,
    GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative,
    GroupNonUniformRotateKHR,
    GroupUniformArithmeticKHR,
    AtomicFloat32AddEXT,
    AtomicFloat32MinMaxEXT,
];

/// Elsewhere a kernel that uses these builds, and its launch fails.
const WITH_WIDE_ATOMICS: &[Capability] = &[Int64Atomics, AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT];

/// These are accepted without being advertised. All but the first three allow only hints.
const TOLERATED: &[Capability] = &[
    ImageReadWrite,
    GroupNonUniform,
    SubgroupShuffleINTEL,
    MemoryAccessAliasingINTEL,
    UnstructuredLoopControlsINTEL,
    KernelAttributesINTEL,
    FPGAKernelAttributesINTEL,
    FPGAKernelAttributesv2INTEL,
    FPGALoopControlsALTERA,
    FPGAMemoryAttributesALTERA,
    FPGAMemoryAccessesALTERA,
    FPGABufferLocationALTERA,
    RuntimeAlignedAttributeALTERA,
    USMStorageClassesALTERA,
    FPFastMathModeINTEL,
    OptNoneEXT,
    DebugInfoModuleINTEL,
    CacheControlsINTEL,
    RegisterLimitsINTEL,
    ArithmeticFenceEXT,
    SignedZeroInfNanPreserve,
    RoundingModeRTE,
];

impl Target {
    /// The numbers of the capabilities of SPIR-V that it has.
    pub fn spirv_capabilities(&self) -> Vec<u32> {
        let atomics = WITH_WIDE_ATOMICS.iter().filter(|_| self.features.atomics64);
        EVERYWHERE.iter().chain(atomics).map(|&capability| capability as u32).collect()
    }
}

/// Fails unless wgcl has the capability with this number.
pub fn require(number: u32) -> Result<()> {
    match Capability::from_u32(number) {
        Some(known) if [EVERYWHERE, WITH_WIDE_ATOMICS, TOLERATED].iter().any(|set| set.contains(&known)) => Ok(()),
        Some(Shader | Matrix) => Err("the module is a graphics shader; wgcl takes SPIR-V for OpenCL".into()),
        Some(known) => Err(format!("the module needs the capability {known:?}, which wgcl lacks")),
        None => Err(format!("the module needs capability {number}, which wgcl lacks")),
    }
}
