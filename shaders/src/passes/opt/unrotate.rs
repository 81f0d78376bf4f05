//! Moves a loop's test from its end back to its start. LLVM rotates nearly every loop, and `runtime-unroll` and the
//! ranges of counters look for the test at the start.

use crate::analysis::{Flow, Origin};
use crate::ir::*;

/// How deep a test's expression may be.
const MAX_DEPTH: u32 = 6;

/// Gives `None` if no loop changes.
pub(crate) fn run(function: &Function) -> Option<Function> {
    let flow = Flow::of(function);
    flow.controls.iter().find(|control| Rotated::of(&flow, control).is_some())?;
    let mut pass = Unrotate { flow: &flow, changed: false };
    Some(rewrite(function, &mut pass)).filter(|_| pass.changed)
}

/// A loop that ends with a test, and repeats only after it.
struct Rotated<'f> {
    label: Label,
    params: &'f [Value],
    /// The condition on which it ends, and its results then.
    ends: Value,
    results: &'f [Value],
    nexts: &'f [Value],
}

impl<'f> Rotated<'f> {
    fn of(flow: &Flow, control: &'f Control) -> Option<Rotated<'f>> {
        let (label, body) = (control.label, &control.arms[0]);
        let (Some(Node::Control(test)), Exit::Continue(repeated, nexts)) = (body.nodes.last(), &body.exit) else {
            return None;
        };
        let (&ControlKind::If(ends), [leaving, staying]) = (&test.kind, &test.arms[..]) else { return None };
        let Exit::Break(left, results) = &leaving.exit else { return None };
        let repeats = flow.place(label).exits.iter().filter(|(exit, _)| matches!(exit, Exit::Continue(..))).count();
        let stays = staying.exit == Exit::Break(test.label, Values::new());
        let is_bare = leaving.nodes.is_empty() && staying.nodes.is_empty() && stays;
        let rotated = Rotated { label, params: control.params(), ends, results, nexts };
        (is_bare && [*left, *repeated] == [label; 2] && repeats == 1).then_some(rotated)
    }

    /// The counter of whose next value `value` is the low part. A test is done in 32 bits where ranges allow it.
    fn truncated_counter(&self, function: &Function, value: Value) -> Option<usize> {
        let Def::Op(Op::Add, [low, step, _]) = function.def(value) else { return None };
        let (Def::Op(Op::Trunc, [counter, ..]), step) = (function.def(low), function.constant(step)?) else {
            return None;
        };
        let position = self.params.iter().position(|&param| param == counter)?;
        let Def::Op(Op::Add, [before, whole_step, _]) = function.def(*self.nexts.get(position)?) else { return None };
        (before == counter && function.constant(whole_step)? & function.ty(value).mask() == step).then_some(position)
    }
}

struct Unrotate<'f> {
    flow: &'f Flow<'f>,
    changed: bool,
}

impl Unrotate<'_> {
    /// Builds `value` with `state` in place of the next iteration's parameters, if it needs nothing else of the loop.
    fn with_state(&self, cx: &mut Rewriter, of: &Rotated, state: &[Value], value: Value, depth: u32) -> Option<Value> {
        let is_inside = |owner: Label| self.flow.outward(owner).any(|outer| outer == of.label);
        match (self.flow.origin(value), cx.from.def(value)) {
            (Origin::Outside, _) => Some(cx.get(value)),
            _ if let Some(position) = of.nexts.iter().position(|&next| next == value) => Some(state[position]),
            _ if let Some(position) = of.truncated_counter(cx.from, value) => {
                Some(cx.b.cast(Op::Trunc, cx.from.ty(value), state[position]))
            }
            (Origin::Let(owner), Def::Op(op, _)) if is_inside(owner) && depth < MAX_DEPTH => {
                let operands = cx.from.operands(value).iter();
                let args: Option<Values> =
                    operands.map(|&arg| self.with_state(cx, of, state, arg, depth + 1)).collect();
                Some(if op.arity() == 0 { cx.copy_op(value, op) } else { cx.b.op(op, cx.from.ty(value), &args?) })
            }
            (Origin::Let(owner) | Origin::Effect(_, owner) | Origin::Param(owner, _) | Origin::Result(owner, _), _) => {
                (!is_inside(owner)).then(|| cx.get(value))
            }
        }
    }

    /// The test of an iteration that starts in `state`. With `order`, an equality becomes that comparison.
    fn test(&self, cx: &mut Rewriter, of: &Rotated, state: &[Value], order: Option<Op>) -> Option<Value> {
        let Some(order) = order else { return self.with_state(cx, of, state, of.ends, 0) };
        let Def::Op(Op::Eq, [one, other, _]) = cx.from.def(of.ends) else { return None };
        let counts_up = |next: Value| {
            let Def::Op(Op::Add, [counter, step, _]) = cx.from.def(next) else { return false };
            let is_whole = of.params.iter().zip(of.nexts).any(|pair| pair == (&counter, &next));
            cx.from.constant(step) == Some(1) && (is_whole || of.truncated_counter(cx.from, next).is_some())
        };
        let (counter, bound) = [(one, other), (other, one)].into_iter().find(|&(next, _)| counts_up(next))?;
        let fixed = Rotated { nexts: &[], ..*of };
        let (counter, bound) =
            (self.with_state(cx, of, state, counter, 0)?, self.with_state(cx, &fixed, &[], bound, 0)?);
        Some(cx.b.binary(order, bound, counter))
    }
}

/// Whether the conditions around rule it out.
fn is_false(b: &mut Builder, condition: Value) -> bool {
    let opposite = b.not(condition);
    b.range(condition).single() == Some(0) || b.range(opposite).single() == Some(1)
}

impl Rewrite for Unrotate<'_> {
    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let (Some(rotated), ControlKind::Loop { inits, .. }) = (Rotated::of(self.flow, control), &control.kind) else {
            return cx.copy_control(self, control);
        };
        // The test may move only if it would not end the loop before the first iteration. A counter that starts below
        // its bound and goes up by one first reaches the bound when it equals it.
        let first = cx.all(inits);
        let holds_back =
            |order: &Option<Op>| self.test(cx, &rotated, &first, *order).is_some_and(|ends| is_false(cx.b, ends));
        let Some(order) = [Some(Op::ULe), Some(Op::SLe), None].into_iter().find(holds_back) else {
            return cx.copy_control(self, control);
        };
        self.changed = true;
        let ControlKind::Loop { unroll, .. } = control.kind else { return };
        // The results travel to the test as more parameters, unless they are among those already.
        let extra: Values = rotated.results.iter().copied().filter(|result| !rotated.nexts.contains(result)).collect();
        let carried: Values = rotated.nexts.iter().chain(&extra).copied().collect();
        let zeros = extra.iter().map(|&result| cx.b.constant(cx.from.ty(result), 0));
        let first: Values = first.iter().copied().chain(zeros).collect();
        let (end, state) = cx.b.open_loop(&first, &cx.from.types(&control.results), unroll);
        cx.bind(self, rotated.params, &state);
        let ends = self.test(cx, &rotated, &state, order).expect("it was built for the first iteration");
        let position = |result: &Value| carried.iter().position(|value| value == result);
        let results: Values = rotated.results.iter().filter_map(position).map(|position| state[position]).collect();
        cx.b.break_if(ends, end, &results);
        cx.route(control.label, Route { end, iteration: None, results: &control.results, params: rotated.params });
        let body = &control.arms[0].nodes;
        cx.nodes(self, &body[..body.len() - 1]);
        if cx.b.reachable() {
            cx.b.continue_to(end, &cx.all(&carried));
        }
        let results = cx.b.close();
        cx.bind(self, &control.results, &results);
    }
}
