//! The forms that a function takes on its way to WGSL.

use super::{Action, CellAccess, CellOp, Op, Subgroup, Ty};

/// What a function may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// As the front end made it. Its symbols mean something only in its own module.
    Source,
    /// Its symbols are bound, it no longer asks about the target, and its calls are pure.
    Linked,
    /// It has no pointers. Memory is the cells of WGSL arrays.
    Cells,
    /// Its integers are words and longs, and each operation is one of WGSL's or hides a value.
    Legal,
    /// It holds only what WGSL, on this target, can say.
    Wgsl,
}

impl Stage {
    pub fn allows_type(self, ty: Ty) -> bool {
        match ty {
            Ty::Ptr => self < Stage::Cells,
            Ty::I8 | Ty::I16 => self < Stage::Legal,
            _ => true,
        }
    }

    pub fn allows_op(self, op: Op) -> bool {
        match op {
            Op::Has(_) => self == Stage::Source,
            Op::Input(_) => self > Stage::Source,
            Op::WorkItem(_) => self < Stage::Cells,
            Op::UMulHi | Op::SMulHi | Op::SRem => self < Stage::Legal,
            Op::Opaque | Op::Isolate(_) => self < Stage::Wgsl,
            _ => true,
        }
    }

    pub fn allows_action(self, action: &Action) -> bool {
        match action {
            Action::Load(_) | Action::Store(_) | Action::Copy { .. } | Action::Zero { .. } => self < Stage::Cells,
            Action::Atomic(..) | Action::Printf(_) | Action::Transfer(..) => self < Stage::Cells,
            Action::Collective(..) | Action::Sample(None) => self < Stage::Cells,
            Action::Step(_) => self == Stage::Linked,
            Action::GroupOr | Action::Sample(Some(_)) => self > Stage::Source,
            Action::Cell(CellAccess { op: CellOp::LoadPart, .. }) => self == Stage::Cells,
            Action::Cell(_) | Action::Subgroup(Subgroup::Ballot) => self >= Stage::Cells,
            Action::Barrier(_) | Action::Fence(_) | Action::Subgroup(_) | Action::Call(_) => true,
        }
    }
}
