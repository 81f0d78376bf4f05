//! The front end: from source text to IR, or to a build log.

mod builtins;
mod c;
pub(crate) mod diagnostic;
pub(crate) mod library;
pub(crate) mod options;
mod source;
mod unit;

pub use source::{Includes, NoIncludes};
pub use unit::{BuildError, Source, Unit, compile};
