//! Takes loads of bytes and shorts out of the tests of bounds around them, so that they meet their neighbours and
//! overlap. The back end guards these loads, so no address can do harm.

use rustc_hash::FxHashMap;

use super::subword_loads::subword_array;
use crate::analysis::{Flow, Origin};
use crate::ir::*;

/// The most nodes that may run needlessly for each load.
const NODES_PER_LOAD: usize = 12;
/// Larger constructs are not looked into.
const MAX_NODES: usize = 400;

pub(crate) fn run(function: &Function) -> Function {
    rewrite(function, &mut SpeculateLoads { flow: &Flow::of(function), arrivals: FxHashMap::default() })
}

struct SpeculateLoads<'f> {
    flow: &'f Flow<'f>,
    /// For each open construct: the condition on which its end is reached, and its results then.
    arrivals: FxHashMap<Label, (Value, Values)>,
}

impl SpeculateLoads<'_> {
    /// Whether a condition looks like a test of bounds, which mostly holds: inequalities that do not depend on memory.
    fn tests_bounds(&self, value: Value, depth: u32) -> bool {
        match (self.flow.origin(value), self.flow.function.def(value)) {
            (Origin::Effect(..), _) | (_, Def::Op(Op::Eq | Op::Ne, _)) => false,
            (_, Def::Op(..)) if depth < 6 => {
                self.flow.function.operands(value).iter().all(|&operand| self.tests_bounds(operand, depth + 1))
            }
            _ => true,
        }
    }

    /// Adds up a construct's nodes and loads, or gives `None` if it cannot run unconditionally.
    fn measure(&self, control: &Control, [mut nodes, mut loads]: [usize; 2]) -> Option<[usize; 2]> {
        match control.kind {
            ControlKind::Block => {}
            ControlKind::If(condition) if self.tests_bounds(condition, 0) => {}
            _ => return None,
        }
        for node in control.arms.iter().flat_map(|arm| &arm.nodes) {
            match node {
                _ if nodes > MAX_NODES => return None,
                Node::Let(_) => nodes += 1,
                Node::Effect(effect) => loads += subword_array(effect).map(|_| 1)?,
                Node::Control(inner) => [nodes, loads] = self.measure(inner, [nodes + 1, loads])?,
            }
        }
        Some([nodes, loads])
    }

    /// Builds every path through a construct that is entered on `entered`, and gives the condition on which it ends.
    fn construct<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control, entered: Value) -> Value {
        for (position, arm) in control.arms.iter().enumerate() {
            let mut here = entered;
            if let ControlKind::If(condition) = control.kind {
                let taken = if position == 0 { cx.get(condition) } else { cx.b.not(cx.get(condition)) };
                here = cx.b.binary(Op::And, entered, taken);
            }
            for node in &arm.nodes {
                match node {
                    Node::Control(inner) => here = self.construct(cx, inner, here),
                    _ => cx.nodes(self, std::slice::from_ref(node)),
                }
            }
            if let Exit::Break(label, values) = &arm.exit {
                let values = cx.all(values);
                self.arrive(cx.b, *label, here, values);
            }
        }
        let never = || (cx.b.bool(false), control.results.iter().map(|&r| cx.b.constant(cx.from.ty(r), 0)).collect());
        let (ended, results) = self.arrivals.remove(&control.label).unwrap_or_else(never);
        cx.bind(self, &control.results, &results);
        if self.flow.is_closed(control) { entered } else { ended }
    }

    fn arrive(&mut self, b: &mut Builder, label: Label, mut condition: Value, mut values: Values) {
        if let Some((earlier, others)) = self.arrivals.remove(&label) {
            values = values.into_iter().zip(others).map(|(value, other)| b.select(condition, value, other)).collect();
            condition = b.binary(Op::Or, earlier, condition);
        }
        self.arrivals.insert(label, (condition, values));
    }
}

impl Rewrite for SpeculateLoads<'_> {
    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let is_cheap = self.measure(control, [0, 0]).is_some_and(|[nodes, loads]| nodes < loads * NODES_PER_LOAD);
        if !is_cheap || !self.flow.is_closed(control) {
            return cx.copy_control(self, control);
        }
        let always = cx.b.bool(true);
        self.construct(cx, control, always);
    }
}
