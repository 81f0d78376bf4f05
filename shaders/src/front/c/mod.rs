//! OpenCL C: text becomes tokens, a syntax tree, a typed tree and then IR.

pub(super) mod check;
mod extensions;
pub(super) mod irgen;
pub(super) mod parse;
pub(super) mod preprocess;
