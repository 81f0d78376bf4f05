//! Replaces the types and operations that WGSL, or the target, lacks.

pub(crate) mod bulk;
pub(crate) mod int64;
pub(crate) mod integers;
pub(crate) mod soft_float;
