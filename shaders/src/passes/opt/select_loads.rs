//! Turns a branch between two loads from one struct, as in `c ? node->left : node->right`, into one load from a selected
//! address. Lanes that take different arms would wait for memory one after the other.

use crate::ir::*;

/// The most operations in an arm, which then run whatever the condition.
const MAX_OPERATIONS: usize = 4;
/// The greatest distance between the two addresses.
const MAX_DISTANCE: u64 = 1024;

pub(crate) fn run(function: &Function) -> Option<Function> {
    let mut found = false;
    function.body.walk(&mut |node| found |= matches!(node, Node::Control(it) if Choice::of(function, it).is_some()));
    found.then(|| rewrite(function, &mut SelectLoads))
}

/// An `If` that only chooses between two loads.
struct Choice {
    condition: Value,
    /// The lower address, and how far above it each arm's lies.
    lower: Value,
    distances: [i64; 2],
    access: MemoryAccess,
}

/// An address as a base, an offset and a constant.
fn terms(function: &Function, pointer: Value) -> ((Value, Option<Value>), i64) {
    let Def::Op(Op::PtrAdd, [base, offset, _]) = function.def(pointer) else { return ((pointer, None), 0) };
    let (rest, last) = match function.def(offset) {
        Def::Op(Op::Add, [rest, last, _]) => (Some(rest), last),
        _ => (None, offset),
    };
    function.constant(last).map_or(((base, Some(offset)), 0), |constant| ((base, rest), constant as i64))
}

/// The address of the load whose results an arm gives, if it does no more.
fn sole_load(function: &Function, control: &Control, arm: &Region) -> Option<(Value, MemoryAccess)> {
    let (Node::Effect(load), before) = arm.nodes.split_last()? else { return None };
    let Action::Load(access @ MemoryAccess { space: Space::Global | Space::Generic, volatile: false, .. }) =
        load.action
    else {
        return None;
    };
    let gives_it =
        matches!(&arm.exit, Exit::Break(label, values) if *label == control.label && *values == load.results);
    let is_short = before.len() <= MAX_OPERATIONS && before.iter().all(|node| matches!(node, Node::Let(_)));
    // Neighbouring bytes and shorts share one load anyway.
    (gives_it && is_short && function.ty(load.results[0]).bytes() >= 4).then_some((load.args[0], access))
}

impl Choice {
    fn of(function: &Function, control: &Control) -> Option<Choice> {
        let ControlKind::If(condition) = control.kind else { return None };
        let [(first, access), (second, other)] =
            [sole_load(function, control, &control.arms[0])?, sole_load(function, control, &control.arms[1])?];
        let [(base, start), (other_base, end)] = [first, second].map(|pointer| terms(function, pointer));
        let distance = end.wrapping_sub(start);
        (base == other_base && access.space == other.space && distance.unsigned_abs() <= MAX_DISTANCE).then(|| Choice {
            condition,
            lower: if distance < 0 { second } else { first },
            distances: [(-distance).max(0), distance.max(0)],
            access: MemoryAccess { align: access.align.min(other.align), ..access },
        })
    }
}

struct SelectLoads;

impl Rewrite for SelectLoads {
    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let Some(choice) = Choice::of(cx.from, control) else { return cx.copy_control(self, control) };
        for arm in &control.arms {
            cx.nodes(self, &arm.nodes[..arm.nodes.len() - 1]);
        }
        let [taken, otherwise] = choice.distances.map(|distance| cx.b.int(Ty::I64, distance));
        let distance = cx.b.select(cx.get(choice.condition), taken, otherwise);
        let pointer = cx.b.binary(Op::PtrAdd, cx.get(choice.lower), distance);
        let results = cx.b.act(Action::Load(choice.access), &[pointer], &cx.from.types(&control.results));
        cx.bind(self, &control.results, &results);
    }
}
