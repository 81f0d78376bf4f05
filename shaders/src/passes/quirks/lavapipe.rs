//! The faults of lavapipe, Mesa's software driver.

use crate::abi::report::{LOOP_CAP_HIT, RecordKind};
use crate::ir::*;
use crate::passes::memory::layout::Layout;
use crate::passes::memory::report::Writer;

/// With AVX-512, a choice between two words' bits by a constant mask goes wrong under a condition.
pub(crate) fn hide_bit_selects(function: &Function) -> Function {
    rewrite(function, &mut BitSelects)
}

struct BitSelects;

impl Rewrite for BitSelects {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let copy = cx.copy_op(value, op);
        let Def::Op(Op::Or | Op::Xor | Op::Add, [x, y, _]) = cx.b.def(copy) else { return one(copy) };
        let masked = [x, y].map(|operand| cx.b.with_constant(operand, Op::And));
        let chooses_bits = masked.iter().all(Option::is_some)
            || masked.iter().flatten().any(|&(inner, _)| matches!(cx.b.def(inner), Def::Op(Op::Xor, _)));
        one(if chooses_bits { cx.b.unary(Op::Opaque, copy) } else { copy })
    }
}

/// In version 22, lanes that have left a loop go on computing, and so lose the values of their last iteration, unless
/// those meet others on the way out. An exit at the top of the loop, which is never taken, gives them others to meet.
///
/// Its vectors have up to 16 lanes, and those past the end of a workgroup's row run loops too, on zeros for all that
/// they load. They may use up the cap on iterations, so in an entry point, whose row has `width` items, they take that
/// exit. With a width of one the driver knows their id too well for that.
pub(crate) fn add_loop_exits(function: &Function, width: Option<u32>) -> Function {
    rewrite(function, &mut LoopExits { ragged_width: width.filter(|width| !width.is_multiple_of(16)) })
}

struct LoopExits {
    ragged_width: Option<u32>,
}

impl Rewrite for LoopExits {
    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        if !control.is_loop() {
            return cx.copy_control(self, control);
        }
        cx.open(self, control, &[], &[]);
        // Each loop tests another number, or the driver would know the outcome from the loop around it.
        let zero = cx.b.param(Param::Zero);
        let mut never = cx.b.binary_with(Op::Eq, zero, control.label.index() as i64);
        if let Some(width) = self.ragged_width {
            let (lane, end) = (cx.b.input(Input::LocalId(0), u32::MAX), cx.b.binary_with(Op::Add, zero, width.into()));
            let is_surplus = cx.b.binary(Op::ULe, end, lane);
            never = cx.b.binary(Op::Or, never, is_surplus);
        }
        let zeros: Values = control.results.iter().map(|&result| cx.b.constant(cx.from.ty(result), 0)).collect();
        cx.b.break_if(never, cx.end_of(control.label), &zeros);
        cx.region(self, &control.arms[0]);
        let results = cx.b.close();
        cx.bind(self, &control.results, &results);
    }
}

/// Ends the entry point with a short loop, which a driver that has stopped looping cuts shorter.
pub(crate) fn detect_loop_cap(entry: &Function, layout: &mut Layout) -> Function {
    let mut b = Builder::replacing(entry);
    inline(&mut b, entry, &[], &mut Identity);
    let (zero, first) = (b.param(Param::Zero), b.word(0));
    // A loop that is cut still takes one iteration, and the driver may compute the counter an iteration ahead.
    let wanted = b.binary_with(Op::Add, zero, 5);
    let (label, counter) = b.open_loop(&[first], &[Ty::I32], Unroll::Never);
    let next = b.binary_with(Op::Add, counter[0], 1);
    let done = b.binary(Op::ULe, wanted, next);
    b.break_if(done, label, &[next]);
    b.continue_to(label, &[next]);
    let iterations = b.close()[0];
    let cut = b.binary(Op::Ne, iterations, wanted);
    b.open_if(cut, &[]);
    let (writer, hit) = (Writer::new(layout), b.word(1));
    let earlier = writer.update(&mut b, LOOP_CAP_HIT, Atomic::Exchange, hit);
    let is_first = b.binary_with(Op::Eq, earlier, 0);
    b.open_if(is_first, &[]);
    writer.record(&mut b, layout, RecordKind::LoopCap, &[]);
    b.close();
    b.close();
    b.finish()
}
