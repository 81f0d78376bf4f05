//! The WGSL arrays in which lowered memory lives.

use super::{Symbol, Ty};

/// Where an array lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Slot(u16),
    Constants,
    Report,
    Channels,
    Frames,
    Workgroup,
    Function,
}

/// A WGSL array. Its elements are called cells.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub name: Symbol,
    pub home: Home,
    /// The type of a cell's lanes. `I8` and `I16` are held in a word each.
    pub ty: Ty,
    pub lanes: u32,
    pub atomic: bool,
    /// Its atomic minima and maxima are signed.
    pub signed: bool,
    /// The size of a workgroup's or a function's array.
    pub bytes: u32,
    pub written: bool,
    /// Each store must be complete before the work-item goes on.
    pub awaited: bool,
}

impl Array {
    pub fn of_words(name: Symbol, home: Home, bytes: u32) -> Array {
        Array {
            name,
            home,
            ty: Ty::I32,
            lanes: 1,
            atomic: home == Home::Report,
            signed: false,
            bytes,
            written: false,
            awaited: false,
        }
    }

    pub fn cell_bytes(&self) -> u32 {
        self.ty.bytes() * self.lanes
    }

    pub fn cells(&self) -> u32 {
        self.bytes.div_ceil(self.cell_bytes()).max(1)
    }
}
