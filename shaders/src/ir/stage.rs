//! The forms that a function takes on its way to WGSL.

/// What a function may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// As the front end made it. Its symbols mean something only in its own module.
    Source,
    /// Its symbols are bound, it no longer asks about the target, and its calls are pure.
    Linked,
    /// It has no pointers. Memory is the cells of WGSL arrays.
    Cells,
    /// Its integers are words and longs, and each operation is one of WGSL's or `Opaque`.
    Legal,
    /// It holds only what WGSL, on this target, can say.
    Wgsl,
}
