//! Makes every barrier uniform, for targets that demand it and kernels where it is not provably so.
//!
//! All work-items then walk through every construct that holds a barrier, and those that should not be there are
//! masked. A work-item that returned early still meets every barrier, as NVIDIA's driver lets kernels assume.

use rustc_hash::FxHashMap;

use crate::abi::Variant;
use crate::analysis::{Flow, Uniformity};
use crate::ir::*;

/// Gives `None` if the barriers are uniform already.
pub(crate) fn run(function: &Function, variant: &Variant) -> Option<Function> {
    let flow = Flow::of(function);
    let mut has_barrier = vec![false; function.labels as usize];
    for &(_, owner) in flow.effects.iter().filter(|(effect, _)| matches!(effect.action, Action::Barrier(_))) {
        flow.outward(owner).for_each(|label| has_barrier[label.index()] = true);
    }
    if !has_barrier[Function::RETURN.index()] || Uniformity::of(&flow, variant).barriers_are_uniform() {
        return None;
    }
    let mut b = Builder::replacing(function);
    let state = b.variable("waiting_for".into(), Storage::Private, 4);
    let mut pass = Mask {
        flow: &flow,
        has_barrier,
        state,
        variables: FxHashMap::default(),
        segment: (Function::RETURN, Values::new()),
    };
    pass.set_state(&mut b, ACTIVE);
    let mut cx = Rewriter::new(&mut b, function, &mut pass, &[], Function::RETURN);
    pass.masked_region(&mut cx, &function.body);
    Some(b.finish())
}

/// A masked work-item's state says where it comes back: at the end of a construct, at its next iteration, or after an
/// arm.
const ACTIVE: u32 = 0;

fn end_of(label: Label) -> u32 {
    label.index() as u32 * 3 + 1
}

fn next_iteration_of(label: Label) -> u32 {
    end_of(label) + 1
}

fn other_arm_of(label: Label) -> u32 {
    end_of(label) + 2
}

const PRIVATE: MemoryAccess = MemoryAccess { space: Space::Private, align: 8, volatile: false };

struct Mask<'f> {
    flow: &'f Flow<'f>,
    /// By label: the construct holds a barrier.
    has_barrier: Vec<bool>,
    state: Value,
    /// The variables that hold the parameters and results of the constructs that hold a barrier.
    variables: FxHashMap<Value, Value>,
    /// The `if` around the barrier-free segment being copied, and the zeros that it gives to masked work-items.
    segment: (Label, Values),
}

impl Mask<'_> {
    fn set_state(&self, b: &mut Builder, state: u32) {
        let state = b.word(state);
        b.store(self.state, PRIVATE, &[state]);
    }

    fn state_is(&self, b: &mut Builder, wanted: u32) -> Value {
        let state = b.load(self.state, PRIVATE, Ty::I32, 1)[0];
        b.binary_with(Op::Eq, state, wanted.into())
    }

    /// Moves the work-items in one state to another, if a condition also holds.
    fn shift_state(&self, b: &mut Builder, from: u32, to: u32, condition: Value) {
        let there = self.state_is(b, from);
        let moves = b.binary(Op::And, there, condition);
        b.open_if(moves, &[]);
        self.set_state(b, to);
        b.close();
    }

    fn reactivate(&self, b: &mut Builder, from: u32) {
        let always = b.bool(true);
        self.shift_state(b, from, ACTIVE, always);
    }

    fn variable(&mut self, cx: &mut Rewriter, old: Value) -> (Value, Ty) {
        let ty = if cx.from.ty(old) == Ty::Bool { Ty::I32 } else { cx.from.ty(old) };
        let name = || cx.from.name_of(old).cloned().unwrap_or_else(|| "kept".into());
        (*self.variables.entry(old).or_insert_with(|| cx.b.variable(name(), Storage::Private, ty.bytes())), ty)
    }

    fn write(&mut self, cx: &mut Rewriter, receivers: &[Value], values: &[Value]) {
        for (&receiver, &value) in receivers.iter().zip(values) {
            let (variable, ty) = self.variable(cx, receiver);
            let value = cx.b.cast(Op::ZExt, ty, cx.get(value));
            cx.b.store(variable, PRIVATE, &[value]);
        }
    }

    fn read(&mut self, cx: &mut Rewriter, olds: &[Value]) {
        for &old in olds {
            let (variable, ty) = self.variable(cx, old);
            let value = cx.b.load(variable, PRIVATE, ty, 1)[0];
            let value = if ty == cx.from.ty(old) { value } else { cx.b.binary_with(Op::Ne, value, 0) };
            cx.set(old, one(value));
        }
    }

    /// Copies barrier-free nodes, and perhaps their region's exit, for the active work-items alone.
    fn segment<'a>(&mut self, cx: &mut Rewriter<'a, '_>, nodes: &'a [Node], exit: Option<&Exit>) {
        let defined: Vec<Value> = nodes.iter().filter(|_| exit.is_none()).flat_map(Node::results).copied().collect();
        let active = self.state_is(cx.b, ACTIVE);
        let types = cx.from.types(&defined);
        self.segment = (cx.b.open_if(active, &types), types.iter().map(|&ty| cx.b.constant(ty, 0)).collect());
        cx.nodes(self, nodes);
        match exit {
            Some(exit) if cx.b.reachable() => self.exit(cx, exit),
            None if cx.b.reachable() => cx.b.break_to(self.segment.0, &cx.all(&defined)),
            _ => {}
        }
        let results = cx.b.close();
        cx.bind(self, &defined, &results);
    }

    fn masked_region<'a>(&mut self, cx: &mut Rewriter<'a, '_>, region: &'a Region) {
        let mut start = 0;
        for (position, node) in region.nodes.iter().enumerate() {
            match node {
                Node::Effect(effect) if matches!(effect.action, Action::Barrier(_)) => {
                    self.segment(cx, &region.nodes[start..position], None);
                    cx.b.act(effect.action.clone(), &[], &[]);
                }
                Node::Control(control) if self.has_barrier[control.label.index()] => {
                    self.segment(cx, &region.nodes[start..position], None);
                    self.masked_control(cx, control);
                }
                _ => continue,
            }
            start = position + 1;
        }
        self.segment(cx, &region.nodes[start..], Some(&region.exit));
    }

    fn masked_control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let label = control.label;
        if let ControlKind::Loop { params, inits, .. } = &control.kind {
            self.write(cx, params, inits);
            let (repeat, _) = cx.b.open_loop(&[], &[], Unroll::Never);
            let active = self.state_is(cx.b, ACTIVE);
            let vote = cx.b.cast(Op::ZExt, Ty::I32, active);
            let anyone = cx.b.act(Action::GroupOr, &[vote], &[Ty::I32])[0];
            let nobody = cx.b.binary_with(Op::Eq, anyone, 0);
            cx.b.break_if(nobody, repeat, &[]);
            self.read(cx, params);
            self.masked_region(cx, &control.arms[0]);
            self.reactivate(cx.b, next_iteration_of(label));
            cx.b.continue_to(repeat, &[]);
            cx.b.close();
        } else {
            for (position, arm) in control.arms.iter().enumerate() {
                if position + 1 < control.arms.len() {
                    let elsewhere = cx.skips_arm(control, position);
                    self.shift_state(cx.b, ACTIVE, other_arm_of(label), elsewhere);
                }
                self.masked_region(cx, arm);
                self.reactivate(cx.b, other_arm_of(label));
            }
        }
        self.reactivate(cx.b, end_of(label));
        self.read(cx, &control.results);
    }
}

impl Rewrite for Mask<'_> {
    fn exit(&mut self, cx: &mut Rewriter, exit: &Exit) {
        let (label, repeats) = match *exit {
            Exit::Break(label, _) if self.has_barrier[label.index()] => (label, false),
            Exit::Continue(label, _) if self.has_barrier[label.index()] => (label, true),
            _ => return cx.copy_exit(self, exit),
        };
        if let Some(control) = self.flow.place(label).control {
            self.write(cx, if repeats { control.params() } else { &control.results }, exit.values());
        }
        self.set_state(cx.b, if repeats { next_iteration_of(label) } else { end_of(label) });
        cx.b.break_to(self.segment.0, &self.segment.1);
    }
}
