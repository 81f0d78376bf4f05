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
    let mut spine = vec![false; function.labels as usize];
    for &(_, owner) in flow.effects.iter().filter(|(effect, _)| matches!(effect.action, Action::Barrier(_))) {
        flow.outward(owner).for_each(|label| spine[label.index()] = true);
    }
    let has_barrier = spine[Function::RETURN.index()];
    if !has_barrier || Uniformity::of(&flow, variant).barriers_agree() {
        return None;
    }
    let mut b = Builder::replacing(function);
    let state = b.variable("waiting_for".into(), Storage::Private, 4);
    let mut pass =
        Mask { flow: &flow, spine, state, homes: FxHashMap::default(), stretch: (Function::RETURN, Values::new()) };
    pass.set_state(&mut b, ACTIVE);
    let mut cx = Copier::new(&mut b, function, &mut pass, &[], Function::RETURN);
    pass.spine_region(&mut cx, &function.body);
    Some(b.finish())
}

/// A masked work-item's state says where it comes back: at the end of a construct, at its next turn, or after an arm.
const ACTIVE: u32 = 0;

fn end_of(label: Label) -> u32 {
    label.index() as u32 * 3 + 1
}

fn next_turn_of(label: Label) -> u32 {
    end_of(label) + 1
}

fn other_arm_of(label: Label) -> u32 {
    end_of(label) + 2
}

const PRIVATE: Reach = Reach { space: Space::Private, align: 8, volatile: false };

struct Mask<'f> {
    flow: &'f Flow<'f>,
    /// By label: the construct holds a barrier.
    spine: Vec<bool>,
    state: Value,
    /// The variables that hold the parameters and results of the spine's constructs.
    homes: FxHashMap<Value, Value>,
    /// The `if` around the barrier-free stretch being copied, and the zeros that it gives to masked work-items.
    stretch: (Label, Values),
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

    fn wake(&self, b: &mut Builder, from: u32) {
        let always = b.bool(true);
        self.shift_state(b, from, ACTIVE, always);
    }

    fn home(&mut self, cx: &mut Copier, old: Value) -> (Value, Ty) {
        let ty = if cx.from.ty(old) == Ty::Bool { Ty::I32 } else { cx.from.ty(old) };
        let name = || cx.from.name_of(old).cloned().unwrap_or_else(|| "kept".into());
        (*self.homes.entry(old).or_insert_with(|| cx.b.variable(name(), Storage::Private, ty.bytes())), ty)
    }

    fn put(&mut self, cx: &mut Copier, receivers: &[Value], values: &[Value]) {
        for (&receiver, &value) in receivers.iter().zip(values) {
            let (home, ty) = self.home(cx, receiver);
            let value = cx.b.cast(Op::ZExt, ty, cx.get(value));
            cx.b.store(home, PRIVATE, &[value]);
        }
    }

    fn take(&mut self, cx: &mut Copier, olds: &[Value]) {
        for &old in olds {
            let (home, ty) = self.home(cx, old);
            let value = cx.b.load(home, PRIVATE, ty, 1)[0];
            let value = if ty == cx.from.ty(old) { value } else { cx.b.binary_with(Op::Ne, value, 0) };
            cx.set(old, one(value));
        }
    }

    /// Copies barrier-free nodes, and perhaps their region's exit, for the active work-items alone.
    fn stretch<'a>(&mut self, cx: &mut Copier<'a, '_>, nodes: &'a [Node], exit: Option<&Exit>) {
        let defined: Vec<Value> = nodes.iter().filter(|_| exit.is_none()).flat_map(Node::results).copied().collect();
        let active = self.state_is(cx.b, ACTIVE);
        let types = cx.from.types(&defined);
        self.stretch = (cx.b.open_if(active, &types), types.iter().map(|&ty| cx.b.constant(ty, 0)).collect());
        cx.nodes(self, nodes);
        match exit {
            Some(exit) if cx.b.reachable() => self.exit(cx, exit),
            None if cx.b.reachable() => cx.b.break_to(self.stretch.0, &cx.all(&defined)),
            _ => {}
        }
        let results = cx.b.close();
        cx.bind(self, &defined, &results);
    }

    fn spine_region<'a>(&mut self, cx: &mut Copier<'a, '_>, region: &'a Region) {
        let mut start = 0;
        for (position, node) in region.nodes.iter().enumerate() {
            match node {
                Node::Effect(effect) if matches!(effect.action, Action::Barrier(_)) => {
                    self.stretch(cx, &region.nodes[start..position], None);
                    cx.b.act(effect.action.clone(), &[], &[]);
                }
                Node::Control(control) if self.spine[control.label.index()] => {
                    self.stretch(cx, &region.nodes[start..position], None);
                    self.spine_control(cx, control);
                }
                _ => continue,
            }
            start = position + 1;
        }
        self.stretch(cx, &region.nodes[start..], Some(&region.exit));
    }

    fn spine_control<'a>(&mut self, cx: &mut Copier<'a, '_>, control: &'a Control) {
        let label = control.label;
        if let Shape::Loop { params, inits, .. } = &control.shape {
            self.put(cx, params, inits);
            let (repeat, _) = cx.b.open_loop(&[], &[], Unroll::Never);
            let active = self.state_is(cx.b, ACTIVE);
            let vote = cx.b.cast(Op::ZExt, Ty::I32, active);
            let anyone = cx.b.act(Action::GroupOr, &[vote], &[Ty::I32])[0];
            let nobody = cx.b.binary_with(Op::Eq, anyone, 0);
            cx.b.break_if(nobody, repeat, &[]);
            self.take(cx, params);
            self.spine_region(cx, &control.arms[0]);
            self.wake(cx.b, next_turn_of(label));
            cx.b.continue_to(repeat, &[]);
            cx.b.close();
        } else {
            for (position, arm) in control.arms.iter().enumerate() {
                if position + 1 < control.arms.len() {
                    let elsewhere = cx.skips_arm(control, position);
                    self.shift_state(cx.b, ACTIVE, other_arm_of(label), elsewhere);
                }
                self.spine_region(cx, arm);
                self.wake(cx.b, other_arm_of(label));
            }
        }
        self.wake(cx.b, end_of(label));
        self.take(cx, &control.results);
    }
}

impl Pass for Mask<'_> {
    fn exit(&mut self, cx: &mut Copier, exit: &Exit) {
        let (label, repeats) = match *exit {
            Exit::Break(label, _) if self.spine[label.index()] => (label, false),
            Exit::Continue(label, _) if self.spine[label.index()] => (label, true),
            _ => return cx.copy_exit(self, exit),
        };
        if let Some(control) = self.flow.place(label).control {
            self.put(cx, if repeats { control.params() } else { &control.results }, exit.values());
        }
        self.set_state(cx.b, if repeats { next_turn_of(label) } else { end_of(label) });
        cx.b.break_to(self.stretch.0, &self.stretch.1);
    }
}
