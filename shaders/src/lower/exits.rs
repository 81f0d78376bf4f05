//! Old lavapipe keeps computing for the lanes that have left a loop, and so loses the values of their last turn, unless
//! those meet others on the way out. An exit at the top of the loop, which is never taken, gives them others to meet.

use super::entry::param;
use crate::Param;
use crate::ir::*;

pub(super) fn add_idle_exits(function: Function) -> Function {
    let loops = Flow::of(&function).controls.iter().any(|control| control.is_loop());
    if loops { transform(&function, &mut IdleExits) } else { function }
}

struct IdleExits;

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
