//! Scalars that passes keep in memory, for `sroa` to make values of.

use crate::ir::*;

pub(super) const WORD: MemoryAccess = MemoryAccess { space: Space::Generic, align: 4, volatile: false };

/// A scalar in memory.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pointer: Value,
    pub ty: Ty,
}

impl Variable {
    pub fn private(b: &mut Builder, name: &str, ty: Ty) -> Variable {
        let variable = Variable { pointer: b.variable(name.into(), Storage::Private, ty.bytes()), ty };
        variable.set_to(b, 0);
        variable
    }

    pub fn at(b: &mut Builder, base: Value, offset: u32, ty: Ty) -> Variable {
        Variable { pointer: b.binary_with(Op::PtrAdd, base, offset.into()), ty }
    }

    pub fn get(self, b: &mut Builder) -> Value {
        b.load(self.pointer, WORD, self.ty, 1)[0]
    }

    pub fn set(self, b: &mut Builder, value: Value) {
        b.store(self.pointer, WORD, &[value]);
    }

    pub fn set_to(self, b: &mut Builder, bits: u32) {
        let value = b.constant(self.ty, bits.into());
        self.set(b, value);
    }

    pub fn is(self, b: &mut Builder, comparison: Op, other: u32) -> Value {
        let value = self.get(b);
        b.binary_with(comparison, value, other.into())
    }

    pub fn add(self, b: &mut Builder, amount: Value) -> Value {
        let (old, amount) = (self.get(b), b.cast(Op::ZExt, Ty::I32, amount));
        let new = b.binary(Op::Add, old, amount);
        self.set(b, new);
        new
    }

    pub fn increment(self, b: &mut Builder) -> Value {
        let unit = b.word(1);
        self.add(b, unit)
    }
}
