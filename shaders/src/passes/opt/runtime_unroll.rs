//! Runs several iterations of a short counted loop between tests, so that their loads overlap. Vendors' OpenCL
//! compilers do this for loops of unknown length, and their shader compilers do not. What is left over runs in batches
//! of half the size, a quarter and so on, since many such loops are shorter than one whole batch.

use crate::analysis::{Flow, Origin};
use crate::ir::*;

/// How many iterations make a batch, for bodies of up to so many nodes.
const FACTORS: [(usize, i64); 3] = [(28, 8), (56, 4), (100, 2)];

/// A longer function is left alone, to keep the driver's build time down.
const MAX_VALUES: usize = 20_000;

/// Gives `None` if no loop is of that kind. Memory must have been lowered.
pub(crate) fn run(function: &Function, arrays: &[Array]) -> Option<Function> {
    let flow = Flow::of(function);
    let mut pass = RuntimeUnroller { flow: &flow, arrays };
    let worthwhile =
        function.values.len() < MAX_VALUES && flow.controls.iter().any(|control| pass.counted(control).is_some());
    worthwhile.then(|| rewrite(function, &mut pass))
}

/// A loop whose only exit is a test of a counter against a fixed bound, before anything else happens.
struct Counted {
    /// The test's place in the body, and the comparison on which the loop ends.
    test: usize,
    comparison: Op,
    counter: Value,
    bound: Value,
    step: Value,
    ascends: bool,
    iterations: i64,
}

struct RuntimeUnroller<'f> {
    flow: &'f Flow<'f>,
    arrays: &'f [Array],
}

impl RuntimeUnroller<'_> {
    fn reads_fixed_memory(&self, effect: &Effect) -> bool {
        matches!(effect.action, Action::Cell(cell) if !self.arrays[cell.array as usize].written && !effect.action.has_effects())
    }

    /// Whether a value that is visible in a loop's body is the same in every iteration.
    fn is_invariant(&self, value: Value, label: Label, depth: u32) -> bool {
        let all =
            |values: &[Value]| depth < 6 && values.iter().all(|&value| self.is_invariant(value, label, depth + 1));
        match self.flow.origin(value) {
            Origin::Let(owner) if owner == label => all(self.flow.function.operands(value)),
            Origin::Effect(effect, owner) if owner == label => self.reads_fixed_memory(effect) && all(&effect.args),
            Origin::Param(owner, _) => owner != label,
            Origin::Result(inner, _) => self.flow.place(inner).parent != Some(label),
            _ => true,
        }
    }

    fn counted(&self, control: &Control) -> Option<Counted> {
        let ControlKind::Loop { params, inits, unroll: Unroll::Auto | Unroll::Please } = &control.kind else {
            return None;
        };
        let (function, label, body) = (self.flow.function, control.label, &control.arms[0]);
        let iterations = FACTORS.iter().find(|(max, _)| body.size() <= *max)?.1;
        let mut plain = self.flow.place(label).exits.len() == 2 && self.flow.is_closed(control);
        body.walk(&mut |node| match node {
            Node::Effect(effect) => plain &= matches!(effect.action, Action::Cell(_)),
            Node::Control(inner) => plain &= !inner.is_loop(),
            Node::Let(_) => {}
        });
        let accesses = |has_effects: bool| {
            let mut found = false;
            body.effects(&mut |effect| found |= effect.action.has_effects() == has_effects);
            found
        };
        // Nothing waits for a store.
        plain &= accesses(false) || !accesses(true);
        let is_pure = |node: &Node| match node {
            Node::Effect(effect) => self.reads_fixed_memory(effect),
            other => matches!(other, Node::Let(_)),
        };
        let test = body.nodes.iter().position(|node| !is_pure(node)).filter(|_| plain)?;
        let (Node::Control(exit_test), Exit::Continue(_, nexts)) = (&body.nodes[test], &body.exit) else { return None };
        let (ControlKind::If(ends), [leaving, staying]) = (&exit_test.kind, &exit_test.arms[..]) else { return None };
        let is_bare = staying.nodes.is_empty() && exit_test.results.is_empty() && leaving.nodes.iter().all(is_pure);
        let Def::Op(comparison @ (Op::ULt | Op::ULe | Op::SLt | Op::SLe), [less, more, _]) = function.def(*ends) else {
            return None;
        };
        let ascends = params.contains(&more);
        let (counter, bound) = if ascends { (more, less) } else { (less, more) };
        let position = params.iter().position(|&param| param == counter)?;
        let step = match function.def(nexts[position]) {
            Def::Op(Op::Add, [one, other, _]) if one == counter => other,
            Def::Op(Op::Add, [one, other, _]) if other == counter => one,
            _ => return None,
        };
        // The steps of a batch must add up without wrapping, in a counter of any width.
        let max_step = 1 << (function.ty(step).bits().min(32) - 4);
        let steps = if ascends { Range::new(0, max_step) } else { Range::new(-max_step, 0) };
        // Drivers unroll a loop of known length themselves.
        let is_known = [inits[position], bound, step].iter().all(|&value| function.constant(value).is_some());
        let fits = matches!(leaving.exit, Exit::Break(target, _) if target == label)
            && function.range(step).signed(function.ty(step)).within(steps)
            && [bound, step].iter().all(|&value| self.is_invariant(value, label, 0));
        (is_bare && fits && !is_known).then_some(Counted {
            test,
            comparison,
            counter,
            bound,
            step,
            ascends,
            iterations,
        })
    }

    /// Computes an invariant value ahead of its place in the body.
    fn hoist(&mut self, cx: &mut Rewriter, value: Value, label: Label) -> Value {
        match (self.flow.origin(value), cx.from.def(value)) {
            (Origin::Let(owner), Def::Op(op, _)) if owner == label => {
                for &operand in cx.from.operands(value) {
                    self.hoist(cx, operand, label);
                }
                let new = cx.copy_op(value, op);
                cx.set(value, one(new));
            }
            (Origin::Effect(effect, owner), _) if owner == label => {
                for &arg in &effect.args {
                    self.hoist(cx, arg, label);
                }
                let results = cx.copy_effect(self, effect);
                cx.bind(self, &effect.results, &results);
            }
            _ => {}
        }
        cx.get(value)
    }

    /// Runs batches of so many iterations for as long as they fit, or once if it fits. Gives the parameters after that.
    fn batches<'a>(
        &mut self,
        cx: &mut Rewriter<'a, '_>,
        (control, counted): (&'a Control, &Counted),
        [bound, step]: [Value; 2],
        iterations: i64,
        inits: &[Value],
    ) -> Values {
        let (body, types, repeats) =
            (&control.arms[0], cx.from.types(control.params()), iterations == counted.iterations);
        let span = cx.b.binary_with(Op::Mul, step, (iterations - 1) * if counted.ascends { 1 } else { -1 });
        let (label, mut state) = if repeats {
            cx.b.open_loop(inits, &types, Unroll::Never)
        } else {
            (cx.b.open_block(&types), inits.into())
        };
        cx.bind(self, control.params(), &state);
        let counter = cx.get(counted.counter);
        let [near, far] = if counted.ascends { [counter, bound] } else { [bound, counter] };
        let (ended, distance) = (cx.b.binary(counted.comparison, far, near), cx.b.binary(Op::Sub, far, near));
        let too_few = cx.b.binary(Op::ULe, distance, span);
        let leaves = cx.b.binary(Op::Or, ended, too_few);
        cx.b.break_if(leaves, label, &state);
        for _ in 0..iterations {
            cx.bind(self, control.params(), &state);
            cx.nodes(self, &body.nodes[..counted.test]);
            cx.nodes(self, &body.nodes[counted.test + 1..]);
            if !cx.b.reachable() {
                break;
            }
            state = cx.all(body.exit.values());
        }
        if repeats {
            cx.b.continue_to(label, &state)
        } else {
            cx.b.break_to(label, &state)
        }
        cx.b.close()
    }
}

impl Rewrite for RuntimeUnroller<'_> {
    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let (Some(counted), ControlKind::Loop { params, inits, .. }) = (self.counted(control), &control.kind) else {
            return cx.copy_control(self, control);
        };
        let invariants = [counted.bound, counted.step].map(|value| self.hoist(cx, value, control.label));
        // A loop that strides by the size of the range mostly runs once or twice, and short code starts sooner.
        let largest = counted.iterations.ilog2();
        let smallest = if cx.from.constant(counted.step).is_some() { 1 } else { largest };
        let mut rest = cx.all(inits);
        for shift in (smallest..=largest).rev() {
            rest = self.batches(cx, (control, &counted), invariants, 1 << shift, &rest);
        }
        let (end, last_iterations) = cx.b.open_loop(&rest, &cx.from.types(&control.results), Unroll::Never);
        cx.bind(self, params, &last_iterations);
        cx.route(control.label, Route { end, iteration: None, results: &control.results, params });
        cx.region(self, &control.arms[0]);
        let results = cx.b.close();
        cx.bind(self, &control.results, &results);
    }
}
