//! Operations in which all the work-items of a work-group or a subgroup take part.

use super::{Op, Ty, evaluate};

/// It takes a number of any type and gives one of that type, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    /// Combines every operand with a sum, a product, a minimum, a maximum or a bitwise operation.
    Reduce(Op),
    /// The same for the operands up to this work-item's.
    Inclusive(Op),
    /// The same for those before it.
    Exclusive(Op),
    /// The first operand of the work-item that an `I32` names. All in a work-group must name the same one. In a
    /// subgroup, only those that give or take a value need be there.
    Read,
}

/// The work-items that take part in a [`Collective`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scope {
    Subgroup,
    Workgroup,
}

/// The bits of the value that changes nothing when it is combined with another.
pub(crate) fn identity(op: Op, ty: Ty) -> u64 {
    match op {
        Op::Mul => 1,
        Op::And | Op::UMin => ty.mask(),
        Op::SMin => ty.mask() >> 1,
        Op::SMax => 1 << (ty.bits() - 1),
        Op::FMul => evaluate::bits_of(ty, 1.0),
        Op::FMin => evaluate::bits_of(ty, f64::INFINITY),
        Op::FMax => evaluate::bits_of(ty, f64::NEG_INFINITY),
        _ => 0,
    }
}
