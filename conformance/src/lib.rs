//! Measures wgcl's arithmetic and built-in functions against the OpenCL specification.

pub mod expressions;
pub mod precision;
mod runner;

pub use runner::Runner;
