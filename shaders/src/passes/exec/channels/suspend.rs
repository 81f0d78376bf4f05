//! Copies a stepped kernel into its stepper's loop. It stops at blocking transfers, at barriers and at the start of each
//! iteration.

use std::collections::BTreeMap;

use super::rings::is_ready;
use super::stepper::{Slice, Stop};
use crate::analysis::PointsTo;
use crate::ir::*;
use crate::passes::exec::resume::{Resume, Resumption};
use crate::passes::exec::variable::WORD;

pub(super) fn is_suspension(effect: &Effect) -> bool {
    matches!(effect.action, Action::Barrier(_) | Action::Step(Step::Await(_)))
}

pub(super) struct Resumable<'s> {
    pub resumption: Resumption<'s>,
    pub slice: &'s Slice,
    pub points_to: PointsTo,
    /// Where variables lie now, and what the work-item's questions are answered with.
    pub objects: BTreeMap<ObjectId, Value>,
    pub inputs: BTreeMap<Input, Value>,
    /// The two words that say what this unit waits for.
    pub wait: Value,
    /// The block that a suspension point leaves, giving its number and why it stopped.
    pub stop: Label,
}

impl Resumable<'_> {
    fn stop_unless(&self, b: &mut Builder, goes_on: Value, number: Value, why: Stop) {
        let (stops, why) = (b.not(goes_on), b.word(why as u32));
        b.break_if(stops, self.stop, &[number, why]);
    }

    fn record_wait(&self, b: &mut Builder, site: u32, index: Value) {
        let site = b.word(site);
        b.store(self.wait, WORD, &[site, index]);
    }

    /// Whether nothing leaves a loop, so that each iteration is a fresh start.
    fn is_endless(&self, control: &Control) -> bool {
        let mut endless = true;
        control.arms[0].exits(&mut |exit| {
            endless &= match *exit {
                Exit::Continue(label, _) if label == control.label => true,
                Exit::Break(label, _) | Exit::Continue(label, _) => {
                    self.resumption.suspensions.flow.outward(label).skip(1).any(|outer| outer == control.label)
                }
                Exit::Unreachable => true,
            }
        });
        endless
    }
}

impl<'s> Resume<'s> for Resumable<'s> {
    fn resumption(&self) -> Resumption<'s> {
        self.resumption
    }

    fn suspend(&mut self, cx: &mut Rewriter, effect: &Effect, number: Value, resumed: Value) {
        if let Action::Step(Step::Await(site)) = effect.action {
            self.read(cx, &effect.args);
            let (args, b) = (cx.all(&effect.args), &mut *cx.b);
            let ready = is_ready(b, args[1], args[2], args[3]);
            b.open_if(ready, &[]);
            b.next_arm();
            self.record_wait(b, site, args[0]);
            self.stop_unless(b, ready, number, Stop::Blocked);
            b.close();
        } else {
            self.stop_unless(cx.b, resumed, number, Stop::Barrier);
        }
    }

    fn start_iteration(&mut self, b: &mut Builder, point: u32) {
        let (number, resumed) = self.resumption.open_suspension(b, point);
        let may_go_on = self.slice.count_iteration(b);
        let goes_on = b.binary(Op::Or, resumed, may_go_on);
        self.stop_unless(b, goes_on, number, Stop::Preempted);
        b.close();
    }
}

impl Rewrite for Resumable<'_> {
    fn address(&mut self, cx: &mut Rewriter, object: ObjectId) -> Values {
        one(self.objects.get(&object).copied().unwrap_or_else(|| cx.copy_address(object)))
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let answer = if let Op::Input(input) = op { self.inputs.get(&input).copied() } else { None };
        one(answer.unwrap_or_else(|| cx.copy_op(value, op)))
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        // Variables have moved into the frame buffer.
        let moved = |access: MemoryAccess| MemoryAccess { space: Space::Generic, volatile: false, ..access };
        let action = match effect.action {
            Action::Step(Step::Missed(site)) => {
                let index = cx.get(effect.args[0]);
                self.record_wait(cx.b, site, index);
                self.slice.record_miss(cx.b);
                return Values::new();
            }
            Action::Step(_) => {
                self.slice.record_progress(cx.b);
                return Values::new();
            }
            Action::Fence(_) => return Values::new(),
            Action::Load(access) => Action::Load(moved(access)),
            Action::Store(access) => Action::Store(moved(access)),
            Action::Copy { size, to, from } => Action::Copy { size, to: moved(to), from: moved(from) },
            Action::Zero { size, to } => Action::Zero { size, to: moved(to) },
            Action::Atomic(op, _) => Action::Atomic(op, Space::Generic),
            ref other => other.clone(),
        };
        if let Action::Printf(_) = action {
            self.slice.print(cx.b);
        } else if let Action::Store(_) | Action::Copy { .. } | Action::Zero { .. } | Action::Atomic(..) = action {
            let pointees = self.points_to.pointees(effect.args[0]);
            let is_buffer = |id: &ObjectId| cx.from.objects[id.index()].storage.is_buffer();
            if pointees.unknown || pointees.objects.iter().any(is_buffer) {
                self.slice.record_progress(cx.b);
            }
        }
        cx.b.act(action, &cx.all(&effect.args), &cx.from.types(&effect.results))
    }

    fn exit(&mut self, cx: &mut Rewriter, exit: &Exit) {
        if let Exit::Continue(label, _) = exit
            && self.resumption.suspensions.flow.place(*label).control.is_some_and(|control| self.is_endless(control))
        {
            self.slice.restart(cx.b);
        }
        self.leave(cx, exit);
    }
}
