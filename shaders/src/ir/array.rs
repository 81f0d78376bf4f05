//! The WGSL arrays in which lowered memory lives.

use super::{Symbol, Ty};

/// Where an array lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArraySpace {
    Slot(u16),
    /// Several slots that are only read or only written, as a binding array. An access takes the number of one as its last operand.
    Slots,
    Constants,
    Report,
    Channels,
    Frames,
    Scratch,
    Workgroup,
    Function,
}

/// A WGSL array. Its elements are called cells.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub name: Symbol,
    pub space: ArraySpace,
    /// Those of [`ArraySpace::Slots`].
    pub slots: Vec<u16>,
    /// The type of a cell's lanes. Outside buffers, `I8` and `I16` are held in a word each.
    pub ty: Ty,
    pub lanes: u32,
    pub atomic: bool,
    /// Its atomic minima and maxima are signed.
    pub signed: bool,
    /// The size of a workgroup's or a function's array.
    pub bytes: u32,
    pub written: bool,
    /// It is a buffer that the kernel reads as well, so even a racing store must never leave a wrong value in passing.
    pub is_read_back: bool,
    /// Each store must be complete before the work-item goes on.
    pub waits_for_stores: bool,
    /// Its accesses pass by the caches that other workgroups cannot see.
    pub coherent: bool,
    /// It is a second view of a buffer, as a uniform one of `bytes` bytes.
    pub uniform: bool,
}

impl Array {
    pub fn of_words(name: Symbol, space: ArraySpace, bytes: u32) -> Array {
        Array {
            name,
            space,
            slots: Vec::new(),
            ty: Ty::I32,
            lanes: 1,
            atomic: space == ArraySpace::Report,
            signed: false,
            bytes,
            written: space == ArraySpace::Scratch,
            is_read_back: false,
            coherent: false,
            uniform: false,
            waits_for_stores: false,
        }
    }

    /// Whether it is an array of `u16`.
    pub fn holds_shorts(&self) -> bool {
        self.ty == Ty::I16 && matches!(self.space, ArraySpace::Slot(_) | ArraySpace::Slots)
    }

    /// Whether its type in WGSL has a length.
    pub fn has_fixed_size(&self) -> bool {
        self.uniform || matches!(self.space, ArraySpace::Workgroup | ArraySpace::Function)
    }

    pub fn cell_bytes(&self) -> u32 {
        self.ty.bytes() * self.lanes
    }

    /// The size of a workgroup's or a function's array in WGSL, where bytes and shorts take a word each.
    pub fn declared_bytes(&self) -> u64 {
        u64::from(self.ty.bytes().max(4) * self.lanes) * u64::from(self.cells())
    }

    pub fn cells(&self) -> u32 {
        self.bytes.div_ceil(self.cell_bytes()).max(1)
    }
}
