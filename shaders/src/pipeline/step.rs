//! What an observer sees of the pipeline.

use std::fmt::Display;

use crate::abi::Tiling;
use crate::ir::{Array, Function, Listing, Stage};

/// Is shown each function as it arrives from the front end, and again after each pass that runs on it.
pub type Observer<'a> = &'a mut (dyn FnMut(&Step) + Send);

/// One function at one point of the pipeline.
pub struct Step<'a> {
    /// The pass that made it, or `front`.
    pub pass: &'static str,
    /// The function.
    pub function: &'a Function,
    /// What the pass gave, before dead code was removed. `None` for the front end.
    pub(crate) before_dce: Option<&'a Function>,
    pub(crate) stage: Stage,
    pub(crate) arrays: &'a [Array],
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) tiling: Tiling,
}

impl Step<'_> {
    /// The function as text.
    pub fn listing(&self) -> impl Display {
        Listing { function: self.function, arrays: self.arrays }
    }

    /// The same with its dead code.
    pub fn listing_before_dce(&self) -> impl Display {
        Listing { function: self.before_dce.unwrap_or(self.function), arrays: self.arrays }
    }
}
