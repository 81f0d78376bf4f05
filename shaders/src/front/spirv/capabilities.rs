//! The capabilities and extensions that a module may declare.

use spirv::Capability::{self, *};

use super::Result;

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
];

/// These are accepted without being advertised. Most allow only hints, and the rest fail where they are used if the
/// target lacks them.
const TOLERATED: &[Capability] = &[
    ImageReadWrite,
    Int64Atomics,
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

/// Fails unless wgcl has the capability with this number.
pub fn require(number: u32) -> Result<()> {
    match Capability::from_u32(number) {
        Some(known) if EVERYWHERE.contains(&known) || TOLERATED.contains(&known) => Ok(()),
        Some(Shader | Matrix) => Err("the module is a graphics shader; wgcl takes SPIR-V for OpenCL".into()),
        Some(known) => Err(format!("the module needs the capability {known:?}, which wgcl lacks")),
        None => Err(format!("the module needs capability {number}, which wgcl lacks")),
    }
}
