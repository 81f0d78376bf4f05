//! Measures wgcl's built-in functions against the OpenCL specification.

pub mod precision;
mod runner;

pub use runner::Runner;
