//! Translates OpenCL C to WGSL.
//!
//! Translation happens at two times. [`compile`] and [`link`] do all that can fail on the source and give a
//! [`Program`]. [`Program::specialize`] then makes a [`Shader`] for one kernel, one [`Variant`] of launch and one
//! [`Target`].
//!
//! This crate is a part of `wgcl`, and its interface may change in any release.

#![forbid(unsafe_code)]

pub mod builtins;
mod check;
mod diagnostic;
pub mod ir;
mod irgen;
mod launch;
mod limits;
mod link;
mod lower;
mod optimize;
mod options;
mod parse;
mod preprocess;
mod program;
mod scalar;
mod shader;
mod signature;
mod source;
mod target;
mod wgsl;

pub use launch::{Arg, Grid, ImageLayout, Launch, Memory, Variant};
pub use lower::{Progress, Stepper};
pub use program::{BuildError, Includes, NoIncludes, Program, Source, Unit, compile, link};
pub use scalar::Scalar;
pub use shader::{Binding, Dispatch, Fault, Param, REPORT_HEADER_BYTES, Report, Shader, SpecializeError};
pub use signature::{Access, ArgInfo, ArgKind, ImageKind, KernelInfo};
pub use target::Target;
