//! The passes. `pipeline.rs` says which run, and when.

pub(crate) mod exec;
pub(crate) mod legalize;
pub(crate) mod memory;
pub(crate) mod opt;
pub(crate) mod quirks;
