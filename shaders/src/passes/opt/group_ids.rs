//! Computes `global id / n` from the workgroup's id, where `n` is a multiple of its size.
//!
//! That is how kernels number their warps. A driver then sees that the branches on such a number are uniform: otherwise
//! NVIDIA's keeps track of the active lanes in every loop around a barrier, and WGSL forbids the barrier.

use crate::ir::*;

/// Gives `None` if there is no such quotient.
pub(crate) fn run(function: &Function, workgroup_size: [u32; 3]) -> Option<Function> {
    let mut pass = GroupIds { workgroup_size };
    function.all_values().any(|value| pass.quotient(function, value).is_some()).then(|| rewrite(function, &mut pass))
}

struct GroupIds {
    workgroup_size: [u32; 3],
}

/// A value that is the workgroup's id along a dimension, divided by `groups`.
struct Quotient {
    dimension: u8,
    groups: u64,
    max_id: u32,
}

impl GroupIds {
    fn quotient(&self, function: &Function, value: Value) -> Option<Quotient> {
        let Def::Op(op @ (Op::UDiv | Op::LShr), [id, amount, _]) = function.def(value) else { return None };
        let Def::Op(Op::Input(Input::GlobalId(dimension)), _) = function.def(id) else { return None };
        let (amount, size) = (function.constant(amount)?, self.workgroup_size[usize::from(dimension)]);
        let divisor = if op == Op::LShr { 1 << amount } else { amount };
        let max_id = function.range(id).read(Ty::I32, false).high as u32 / size;
        divisor.is_multiple_of(size.into()).then(|| Quotient { dimension, groups: divisor / u64::from(size), max_id })
    }
}

impl Rewrite for GroupIds {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let Some(Quotient { dimension, groups, max_id }) = self.quotient(cx.from, value) else {
            return one(cx.copy_op(value, op));
        };
        let id = cx.b.input(Input::WorkgroupId(dimension), max_id);
        one(cx.b.binary_with(Op::UDiv, id, groups as i64))
    }
}
