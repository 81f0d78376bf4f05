//! The front end: from source text or SPIR-V to IR, or to a build log.

mod builtins;
mod c;
pub(crate) mod diagnostic;
pub(crate) mod library;
pub(crate) mod options;
mod source;
mod spirv;
mod unit;

pub use source::{Includes, NoIncludes};
pub use spirv::{SPIRV_EXTENSIONS, Specializations, compile_spirv, is_spirv, specialization_sizes};
pub use unit::{BuildError, Source, Unit, compile};
