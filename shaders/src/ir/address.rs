//! The address space.
//!
//! Buffers lie below 2^48, where the host puts them. Every other object has a high word of its own, its tag, whose
//! range says which kind of object it is.

use super::{Builder, Op, Space, Ty, Value};

pub(crate) const FIRST_PRIVATE_TAG: u32 = 0x0001_0000;
pub(crate) const FIRST_LOCAL_TAG: u32 = 0x2000_0000;
pub(crate) const FIRST_CONSTANT_TAG: u32 = 0x4000_0000;

/// The low bits that are zero in the address of a buffer.
pub(crate) const BUFFER_ZEROS: u32 = 4;

impl Builder {
    /// Whether a generic pointer points into private, local or global memory.
    pub fn points_into(&mut self, pointer: Value, space: Space) -> Value {
        let (first, end) = match space {
            Space::Private => (FIRST_PRIVATE_TAG, FIRST_LOCAL_TAG),
            Space::Local => (FIRST_LOCAL_TAG, FIRST_CONSTANT_TAG),
            _ => (FIRST_PRIVATE_TAG, FIRST_CONSTANT_TAG),
        };
        let address = self.cast(Op::PtrToInt, Ty::I64, pointer);
        let tag = self.repack(&[address], Ty::I32)[1];
        let position = self.binary_with(Op::Sub, tag, first.into());
        let inside = self.binary_with(Op::ULt, position, (end - first).into());
        if matches!(space, Space::Private | Space::Local) { inside } else { self.not(inside) }
    }

    /// The pointer if it points into the space, and otherwise null.
    pub fn to_space(&mut self, pointer: Value, space: Space) -> Value {
        let (inside, null) = (self.points_into(pointer, space), self.constant(Ty::Ptr, 0));
        self.select(inside, pointer, null)
    }
}
