//! Kernels with their inputs and expected outputs, and the runner that checks them. The runner never blocks, so it
//! works in a browser too.

#![warn(missing_docs)]

mod case;
mod data;
mod runner;

pub use case::{Arg, Case, ImageShape, Memory, Run};
pub use data::{Element, Expected};
pub use runner::{Runner, Summary};

/// The name and text of every case.
pub const CASES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));
