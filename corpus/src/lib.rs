//! Kernels with their inputs and expected outputs, and the runner that checks them. The runner never blocks, so it
//! works in a browser too.

#![warn(missing_docs)]

mod case;
mod data;
#[cfg(feature = "runner")]
mod runner;

pub use case::{Arg, Case, ImageShape, Memory, Run, fill_in};
pub use data::{Element, Expected};
#[cfg(feature = "runner")]
pub use runner::{Runner, Summary};

/// The name and text of every case.
pub const CASES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));
