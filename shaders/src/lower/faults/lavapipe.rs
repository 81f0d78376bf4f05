//! The faults of lavapipe, Mesa's software driver.

use crate::Param;
use crate::ir::*;
use crate::lower::entry::param;

/// With AVX-512, a choice between two words' bits by a constant mask goes wrong under a condition.
pub(super) struct BitChoices;

impl Pass for BitChoices {
    fn op(&mut self, cx: &mut Copier, value: Value, op: Op) -> Values {
        let copy = cx.copy_op(value, op);
        let Def::Op(Op::Or | Op::Xor | Op::Add, [x, y, _]) = cx.b.def(copy) else { return one(copy) };
        let masked = [x, y].map(|operand| cx.b.with_constant(operand, Op::And));
        let chooses_bits = masked.iter().all(Option::is_some)
            || masked.iter().flatten().any(|&(inner, _)| matches!(cx.b.def(inner), Def::Op(Op::Xor, _)));
        one(if chooses_bits { cx.b.unary(Op::Opaque, copy) } else { copy })
    }
}

/// In version 22, lanes that have left a loop go on computing, and so lose the values of their last turn, unless those
/// meet others on the way out. An exit at the top of the loop, which is never taken, gives them others to meet.
pub(super) struct IdleExits;

impl Pass for IdleExits {
    fn control<'a>(&mut self, cx: &mut Copier<'a, '_>, control: &'a Control) {
        if !control.is_loop() {
            return cx.copy_control(self, control);
        }
        cx.open(self, control, &[], &[]);
        // Each loop tests another number, or the driver would know the outcome from the loop around it.
        let zero = param(cx.b, Param::Zero);
        let never = cx.b.binary_with(Op::Eq, zero, control.label.index() as i64);
        let zeros: Values = control.results.iter().map(|&result| cx.b.constant(cx.from.ty(result), 0)).collect();
        cx.b.break_if(never, cx.end_of(control.label), &zeros);
        cx.region(self, &control.arms[0]);
        let results = cx.b.close();
        cx.bind(self, &control.results, &results);
    }
}
