//! Translates OpenCL C and SPIR-V to WGSL.
//!
//! Translation happens at two times. [`compile`] and [`link`] do all that can fail on the source and give a
//! [`Program`]. [`Program::specialize`] then makes a [`Shader`] for one kernel, one [`Variant`] of launch and one
//! [`Target`].
//!
//! This crate is a part of `wgcl`, and its interface may change in any release.

#![forbid(unsafe_code)]

mod abi;
mod analysis;
mod compare;
mod front;
pub mod ir;
mod limits;
mod link;
mod passes;
mod pipeline;
mod program;
mod target;
mod wgsl;

pub use abi::{
    Access, Arg, ArgInfo, ArgKind, Binding, ConstantSizes, Counts, Dispatch, Encoding, Fault, Field, GLOBAL_FENCE,
    Grid, ImageKind, ImageLayout, KernelInfo, LOCAL_FENCE, Launch, Memory, Progress, REPORT_HEADER_BYTES, Report,
    Scalar, Shader, SpecializeError, Stepper, TYPICAL_VARIABLES_ADDRESS, Texture, Uneven, Variant,
};
pub use compare::{Difference, Experiment, Race, Verdict};
pub use front::{BuildError, Includes, NoIncludes, Source, Unit, compile};
pub use front::{SPIRV_EXTENSIONS, Specializations, compile_spirv, is_spirv, specialization_sizes};
pub use ir::{Param, TextureKind};
pub use limits::MAX_VARIABLE_BYTES;
pub use pipeline::{Observer, Step, pass_names};
pub use program::{Program, link};
pub use target::{Features, FloatOps, Limits, Quirks, Target, TextureLimits};
