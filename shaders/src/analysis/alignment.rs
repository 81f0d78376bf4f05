//! How accesses are aligned.

use crate::ir::{Function, MemoryAccess, Value};

/// The alignment of an access: what its type promises, or more where that is proven.
pub(crate) fn alignment(function: &Function, pointer: Value, access: MemoryAccess) -> u32 {
    access.align.max(1 << function.values[pointer.index()].zeros.min(4)).min(16)
}

/// The largest aligned pieces into which an access divides.
pub(crate) fn granule(align: u32, bytes: u32) -> u32 {
    align.min(1 << bytes.trailing_zeros())
}
