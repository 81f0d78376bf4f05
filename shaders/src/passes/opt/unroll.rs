//! Unrolls loops of known length: those that index private, local or constant arrays, those that ask for it, and tiny ones.

use rustc_hash::FxHashMap;

use crate::analysis::{Flow, Origin, PointsTo, exit_tests, spread};
use crate::ir::*;

const MAX_ITERATIONS: usize = 256;
/// A walk through local memory that is longer than a tile's side is left to the driver.
const MAX_LOCAL_ITERATIONS: usize = 32;

/// No GPU has registers for a private array of this size. Unrolling long bodies for it only fills the instruction cache.
const LARGE_ARRAY_BYTES: u32 = 1024;

/// The most nodes that a nest of loops may become, by its reason for unrolling.
const INDEXING_BUDGET: usize = 32_000;
const REQUESTED_BUDGET: usize = 12_000;
const BARRIER_BUDGET: usize = 1000;
const LARGE_ARRAY_BUDGET: usize = 2000;
/// A hash with all its rounds unrolled would outgrow the instruction cache.
const CONSTANT_BUDGET: usize = 2000;
const UNASKED_BUDGET: usize = 96;

/// A longer kernel has too many such loops to unroll them just for their `constant` operands.
const MAX_NODES_FOR_CONSTANTS: usize = 6000;

/// Unrolling stops once a function has grown to this many values.
const MAX_VALUES: usize = 400_000;

/// Gives `None` if no loop is to be unrolled.
pub(crate) fn run(function: &Function, is_kernel: bool) -> Option<Function> {
    let flow = Flow::of(function);
    if !flow.controls.iter().any(|control| control.is_loop()) {
        return None;
    }
    let points_to = PointsTo::of(&flow);
    let is_loaded = loaded_values(&flow, &points_to);
    let indexing = |is_wanted: fn(&Object) -> bool| {
        let is_wanted = |object: &ObjectId| is_wanted(&function.objects[object.index()]);
        let operands = flow.effects.iter().flat_map(|(effect, _)| effect.args.iter().copied());
        let addresses = operands.filter(|&arg| points_to.pointees(arg).objects.iter().any(is_wanted));
        indexing_values(&flow, &is_loaded, addresses.collect())
    };
    let is_short_kernel = is_kernel && function.body.size() <= MAX_NODES_FOR_CONSTANTS;
    let constant_addresses = flow.effects.iter().filter_map(|(effect, _)| match effect.action {
        Action::Load(access) if access.space == Space::Constant && is_short_kernel => Some(effect.args[0]),
        _ => None,
    });
    let mut pass = Unroller {
        indexes: indexing(|object| object.storage == Storage::Private && object.size < LARGE_ARRAY_BYTES),
        indexes_large: indexing(|object| object.storage == Storage::Private && object.size >= LARGE_ARRAY_BYTES),
        indexes_local: indexing(|object| object.storage == Storage::Local),
        indexes_constant: indexing_values(&flow, &is_loaded, constant_addresses.collect()),
        flow: &flow,
        copies: 1,
    };
    let known = |value: Value| function.constant(value);
    let worthwhile = flow.controls.iter().any(|control| pass.iterations(control, &known).is_some());
    (worthwhile && function.values.len() < MAX_VALUES).then(|| rewrite(function, &mut pass))
}

/// The values that depend on memory other than constants. No unrolling makes them known.
fn loaded_values(flow: &Flow, points_to: &PointsTo) -> Vec<bool> {
    let function = flow.function;
    let reads_constant = |effect: &Effect| {
        let is_constant = |id: &ObjectId| function.objects[id.index()].storage == Storage::Constant;
        matches!(effect.action, Action::Load(_)) && points_to.pointees(effect.args[0]).objects.iter().any(is_constant)
    };
    spread(function, |value, is_loaded| match flow.origin(value) {
        Origin::Effect(effect, _) => !reads_constant(effect) || effect.args.iter().any(is_loaded),
        _ => flow.sources(value).iter().any(is_loaded),
    })
}

/// The values from which some addresses are made, and that unrolling may make constant. Constants there promote
/// private arrays, spare local ones their guards, and make operands of `constant` memory.
fn indexing_values(flow: &Flow, loaded: &[bool], addresses: Vec<Value>) -> Vec<bool> {
    let (function, mut pending) = (flow.function, addresses);
    let mut marked = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut marked[value.index()], true) {
            pending.extend(flow.sources(value));
            if let (Origin::Param(label, _), false) = (flow.origin(value), loaded[value.index()]) {
                pending.extend(flow.place(label).control.into_iter().flat_map(exit_tests).map(|(test, _)| test));
            }
        }
    }
    marked.iter().zip(loaded).map(|(marked, loaded)| marked & !loaded).collect()
}

struct Unroller<'f> {
    flow: &'f Flow<'f>,
    indexes: Vec<bool>,
    indexes_large: Vec<bool>,
    indexes_local: Vec<bool>,
    indexes_constant: Vec<bool>,
    /// How many times the enclosing loops repeat the code at hand.
    copies: usize,
}

impl Unroller<'_> {
    /// How many times a loop's body is entered, if it is to be unrolled. `known` gives values from outside it.
    fn iterations(&self, control: &Control, known: &dyn Fn(Value) -> Option<u64>) -> Option<usize> {
        let ControlKind::Loop { params, inits, unroll } = &control.kind else { return None };
        let exits = &self.flow.place(control.label).exits;
        let repeats = exits.iter().filter(|(exit, _)| matches!(exit, Exit::Continue(..))).count();
        if repeats == 0 {
            return Some(1);
        }
        let (budget, max_iterations) = match unroll {
            Unroll::Never => return None,
            _ if params.iter().any(|param| self.indexes[param.index()]) => {
                (INDEXING_BUDGET / self.copies, MAX_ITERATIONS)
            }
            Unroll::Please => (REQUESTED_BUDGET / self.copies, MAX_ITERATIONS),
            Unroll::Auto if params.iter().any(|param| self.indexes_local[param.index()]) => {
                // Iterations cannot overlap across a barrier, so long ones gain little.
                let mut has_barrier = false;
                control.arms[0].effects(&mut |effect| has_barrier |= matches!(effect.action, Action::Barrier(_)));
                (if has_barrier { BARRIER_BUDGET } else { REQUESTED_BUDGET } / self.copies, MAX_LOCAL_ITERATIONS)
            }
            Unroll::Auto if params.iter().any(|param| self.indexes_large[param.index()]) => {
                (LARGE_ARRAY_BUDGET / self.copies, MAX_ITERATIONS)
            }
            Unroll::Auto if params.iter().any(|param| self.indexes_constant[param.index()]) => {
                (CONSTANT_BUDGET / self.copies, MAX_ITERATIONS)
            }
            Unroll::Auto => (UNASKED_BUDGET, MAX_ITERATIONS),
        };
        // One `Continue`, at the very end, so that no iteration passes an exit test by.
        let Exit::Continue(label, nexts) = &control.arms[0].exit else { return None };
        if *label != control.label || repeats > 1 {
            return None;
        }
        let tests: Vec<_> = exit_tests(control).collect();
        let mut state: Vec<Option<u64>> = inits.iter().map(|&init| known(init)).collect();
        for iteration in 0..=max_iterations.min(budget / control.arms[0].size().max(1)) {
            let values = params.iter().copied().zip(state).collect();
            let mut run = Run { flow: self.flow, label: control.label, known, values };
            if tests.iter().any(|&(test, ends)| run.value(test, 0) == Some(ends.into())) {
                return Some(iteration + 1);
            }
            state = nexts.iter().map(|&next| run.value(next, 0)).collect();
            state.iter().find(|value| value.is_some())?;
        }
        None
    }
}

/// One iteration of a loop, run on what is known.
struct Run<'r> {
    flow: &'r Flow<'r>,
    label: Label,
    known: &'r dyn Fn(Value) -> Option<u64>,
    values: FxHashMap<Value, Option<u64>>,
}

impl Run<'_> {
    fn value(&mut self, value: Value, depth: u32) -> Option<u64> {
        if let Some(&bits) = self.values.get(&value) {
            return bits;
        }
        let function = self.flow.function;
        let (op, args) = match (self.flow.origin(value), function.def(value)) {
            (Origin::Let(owner), Def::Op(op, args)) if owner == self.label && depth < 16 => (op, args),
            (Origin::Let(owner) | Origin::Effect(_, owner), _) if owner == self.label => return None,
            (Origin::Result(inner, _), _) if self.flow.place(inner).parent == Some(self.label) => return None,
            _ => return (self.known)(value),
        };
        let ty = function.ty(value);
        let bits = match (op, args.map(|arg| self.value(arg, depth + 1))) {
            (_, [Some(a), Some(b), Some(c)]) => evaluate(op, ty, function.ty(args[0]), [a, b, c]),
            (Op::And, [Some(0), ..] | [_, Some(0), _]) => Some(0),
            (Op::Or, [Some(1), ..] | [_, Some(1), _]) if ty == Ty::Bool => Some(1),
            _ => None,
        };
        // The GPU may round a float differently, and so take another number of iterations.
        let bits = bits.filter(|_| !ty.is_float());
        self.values.insert(value, bits);
        bits
    }
}

impl Rewrite for Unroller<'_> {
    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let known = |value: Value| cx.b.as_constant(*cx.parts(value).first()?);
        let iterations = self.iterations(control, &known).filter(|_| cx.b.function().values.len() < MAX_VALUES);
        let (Some(iterations), ControlKind::Loop { params, inits, .. }) = (iterations, &control.kind) else {
            return cx.copy_control(self, control);
        };
        let outer_copies = self.copies;
        self.copies *= iterations.max(2) - 1;
        let end = cx.b.open_block(&cx.from.types(&control.results));
        let mut state = cx.all(inits);
        for _ in 0..iterations {
            let iteration = Some(cx.b.open_block(&cx.from.types(params)));
            cx.route(control.label, Route { end, iteration, results: &control.results, params });
            cx.bind(self, params, &state);
            cx.region(self, &control.arms[0]);
            state = cx.b.close();
        }
        let results = cx.b.close();
        cx.bind(self, &control.results, &results);
        self.copies = outer_copies;
    }
}
