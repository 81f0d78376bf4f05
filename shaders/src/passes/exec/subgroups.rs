//! Lays a workgroup out along x. naga tells an invocation its subgroup only in a workgroup of one dimension, and lavapipe
//! starts a new subgroup with each row.

use crate::ir::*;

pub(crate) fn asks_for_subgroup(entry: &Function) -> bool {
    entry.has_op(|op| matches!(op, Op::Input(Input::SubgroupId | Input::SubgroupLocalId)))
        || entry.has_action(|action| matches!(action, Action::Subgroup(op) if *op != Subgroup::Barrier))
}

/// Also changes `size` to that of the flat workgroup.
pub(crate) fn flatten(entry: &Function, size: &mut [u32; 3]) -> Function {
    let flat = [size.iter().product(), 1, 1];
    rewrite(entry, &mut Flatten { size: std::mem::replace(size, flat) })
}

struct Flatten {
    size: [u32; 3],
}

impl Rewrite for Flatten {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let Op::Input(asked @ (Input::LocalId(axis) | Input::GlobalId(axis))) = op else {
            return one(cx.copy_op(value, op));
        };
        let (b, size) = (&mut *cx.b, self.size[usize::from(axis)]);
        let index = b.input(Input::LocalId(0), self.size.iter().product::<u32>() - 1);
        let local = super::entry::coordinates(b, index, self.size)[usize::from(axis)];
        if let Input::LocalId(_) = asked {
            return one(local);
        }
        let group = b.input(Input::WorkgroupId(axis), u32::MAX);
        let first = b.binary_with(Op::Mul, group, size.into());
        one(b.binary(Op::Add, first, local))
    }
}
