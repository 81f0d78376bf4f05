//! OpenCL C: text becomes tokens, a syntax tree, a typed tree and then IR.
//!
//! Each folder is a stage, and imports only earlier ones. The files beside them hold what several stages share.

pub(super) mod check;
mod extensions;
pub(super) mod irgen;
mod literal;
mod operator;
pub(super) mod parse;
pub(super) mod preprocess;
mod token;
mod types;
