//! Copies a kernel so that it can stop at its pauses, and be entered again at any of them.
//!
//! A pause is a blocking transfer, a barrier or the start of a loop's turn. The constructs that hold one form the spine,
//! and the code between them falls into stretches. While `seeking` names a pause, stretches are skipped and branches
//! lead toward it. Values that leave their stretch live in variables, which the driver saves and restores.

use std::collections::BTreeMap;
use std::ops::Range;

use super::rings::is_ready;
use super::stepper::{Slice, Stop, Variable};
use crate::analysis::{Flow, Targets};
use crate::ir::*;

/// What is known of a kernel before it is copied.
pub(super) struct Survey<'f> {
    flow: Flow<'f>,
    targets: Targets,
    /// By label, for each arm, the numbers of the pauses in it.
    pauses: Vec<Vec<Range<u32>>>,
    /// The values that leave their stretch.
    pub kept: BTreeMap<Value, Ty>,
    pub has_barriers: bool,
}

fn is_pause(effect: &Effect) -> bool {
    matches!(effect.action, Action::Barrier(_) | Action::Step(Step::Await(_)))
}

/// The values that a node itself takes, those of its arms aside.
fn taken_by<'n>(function: &'n Function, node: &'n Node) -> &'n [Value] {
    match node {
        Node::Let(value) => function.operands(*value),
        Node::Effect(effect) => &effect.args,
        Node::Control(control) => match &control.shape {
            Shape::If(value) | Shape::Switch { selector: value, .. } => std::slice::from_ref(value),
            Shape::Loop { inits, .. } => inits,
            Shape::Block => &[],
        },
    }
}

/// The offset of a pointer into a fixed object. Only that is kept, so that the object stays known.
fn offset_in_object(function: &Function, value: Value) -> Option<Value> {
    match function.def(value) {
        Def::Op(Op::PtrAdd, [base, offset, _]) if matches!(function.def(base), Def::Address(_)) => Some(offset),
        _ => None,
    }
}

impl<'f> Survey<'f> {
    pub fn of(function: &'f Function) -> Survey<'f> {
        let flow = Flow::of(function);
        let has_barriers = flow.effects.iter().any(|(effect, _)| matches!(effect.action, Action::Barrier(_)));
        let (targets, pauses) = (Targets::of(&flow), vec![Vec::new(); function.labels as usize]);
        let mut survey = Survey { flow, targets, pauses, kept: BTreeMap::new(), has_barriers };
        survey.number(&function.body, &mut 1);
        survey.keep(&function.body);
        survey
    }

    fn number(&mut self, region: &Region, next: &mut u32) {
        for node in &region.nodes {
            match node {
                Node::Effect(effect) => *next += u32::from(is_pause(effect)),
                Node::Control(control) => {
                    for arm in &control.arms {
                        let first = *next;
                        *next += u32::from(control.is_loop());
                        self.number(arm, next);
                        self.pauses[control.label.index()].push(first..*next);
                    }
                }
                Node::Let(_) => {}
            }
        }
    }

    fn on_spine(&self, label: Label) -> bool {
        self.pauses[label.index()].iter().any(|pauses| !pauses.is_empty())
    }

    fn divides(&self, node: &Node) -> bool {
        match node {
            Node::Effect(effect) => is_pause(effect),
            Node::Control(control) => self.on_spine(control.label),
            Node::Let(_) => false,
        }
    }

    /// Each stretch of a region, with the node that ends it. The last has none, and holds the region's exit.
    fn stretches<'r>(&self, region: &'r Region) -> Vec<(&'r [Node], Option<&'r Node>)> {
        let (mut stretches, mut rest) = (Vec::new(), &region.nodes[..]);
        while let Some(end) = rest.iter().position(|node| self.divides(node)) {
            stretches.push((&rest[..end], Some(&rest[end])));
            rest = &rest[end + 1..];
        }
        stretches.push((rest, None));
        stretches
    }

    /// The values from outside that some nodes use, and those of `more` that they do not define.
    fn imports(&self, nodes: &[Node], more: &[Value]) -> Vec<Value> {
        let function = self.flow.function;
        let (mut used, mut defined) = (more.to_vec(), rustc_hash::FxHashSet::default());
        let mut visit = |node: &Node| {
            used.extend(taken_by(function, node));
            defined.extend(node.results().iter().copied());
            if let Node::Control(control) = node {
                used.extend(control.arms.iter().flat_map(|arm| arm.exit.values()));
            }
        };
        for node in nodes {
            visit(node);
            if let Node::Control(control) = node {
                control.arms.iter().for_each(|arm| arm.walk(&mut visit));
            }
        }
        used.retain(|value| {
            !defined.contains(value) && !matches!(function.def(*value), Def::Const(_) | Def::Address(_))
        });
        used.sort_unstable();
        used.dedup();
        used
    }

    fn keep(&mut self, region: &Region) {
        let function = self.flow.function;
        for (nodes, end) in self.stretches(region) {
            let mut crossing = self.imports(nodes, if end.is_none() { region.exit.values() } else { &[] });
            crossing.extend(self.imports(&[], end.map_or(&[], |node| taken_by(function, node))));
            for value in crossing.into_iter().map(|value| offset_in_object(function, value).unwrap_or(value)) {
                if !matches!(function.def(value), Def::Const(_) | Def::Op(Op::Input(_), _)) {
                    self.kept.insert(value, if function.ty(value) == Ty::Bool { Ty::I32 } else { function.ty(value) });
                }
            }
            if let Some(Node::Control(control)) = end {
                control.arms.iter().for_each(|arm| self.keep(arm));
            }
        }
    }

    /// Whether nothing leaves a loop, so that each turn is a fresh start.
    fn is_endless(&self, control: &Control) -> bool {
        let mut endless = true;
        control.arms[0].exits(&mut |exit| {
            endless &= match *exit {
                Exit::Continue(label, _) if label == control.label => true,
                Exit::Break(label, _) | Exit::Continue(label, _) => {
                    self.flow.outward(label).skip(1).any(|outer| outer == control.label)
                }
                Exit::Unreachable => true,
            }
        });
        endless
    }
}

/// Copies the kernel into the driver's loop.
pub(super) struct Resumable<'s> {
    pub survey: &'s Survey<'s>,
    pub slice: &'s Slice,
    pub homes: &'s BTreeMap<Value, Variable>,
    pub seeking: Variable,
    /// Where variables lie now, and what the work-item's questions are answered with.
    pub objects: BTreeMap<ObjectId, Value>,
    pub inputs: BTreeMap<Input, Value>,
    /// The two words that say what this unit waits for.
    pub wait: Value,
    /// The block that a pause leaves, giving the pause's number and why it stopped.
    pub stop: Label,
    pub next_pause: u32,
}

impl Resumable<'_> {
    fn put(&self, cx: &mut Copier, receivers: &[Value], values: &[Value]) {
        for (home, &value) in receivers.iter().zip(values).filter_map(|(to, value)| Some((self.homes.get(to)?, value)))
        {
            let value = cx.b.cast(Op::ZExt, home.ty, cx.get(value));
            home.set(cx.b, value);
        }
    }

    fn take(&mut self, cx: &mut Copier, imports: &[Value]) {
        for &old in imports {
            let value = match (self.homes.get(&old), cx.from.def(old)) {
                (Some(home), _) if home.ty == cx.from.ty(old) => one(home.get(cx.b)),
                (Some(home), _) => one(home.is(cx.b, Op::Ne, 0)),
                (None, Def::Op(op, _)) => {
                    self.take(cx, cx.from.operands(old));
                    self.op(cx, old, op)
                }
                _ => continue,
            };
            cx.set(old, value);
        }
    }

    /// Whether the work-item is running, or seeks one of these pauses.
    fn heads_for(&self, b: &mut Builder, pauses: Range<u32>) -> Value {
        let (running, seeking) = (self.seeking.is(b, Op::Eq, 0), self.seeking.get(b));
        let position = b.binary_with(Op::Sub, seeking, pauses.start.into());
        let inside = b.binary_with(Op::ULt, position, pauses.len() as i64);
        b.binary(Op::Or, running, inside)
    }

    /// Opens the `if` in which a pause stands, and gives the pause's number and whether it was just resumed.
    fn open_pause(&mut self, b: &mut Builder) -> (Value, Value) {
        let number = self.next_pause;
        self.next_pause += 1;
        let here = self.heads_for(b, number..number + 1);
        b.open_if(here, &[]);
        let resumed = self.seeking.is(b, Op::Ne, 0);
        self.seeking.set_to(b, 0);
        (b.word(number), resumed)
    }

    fn stop_unless(&self, b: &mut Builder, goes_on: Value, number: Value, why: Stop) {
        let (stops, why) = (b.not(goes_on), b.word(why as u32));
        b.break_if(stops, self.stop, &[number, why]);
    }

    fn note_wait(&self, b: &mut Builder, site: u32, index: Value) {
        let site = b.word(site);
        b.store(self.wait, super::rings::WORD, &[site, index]);
    }

    fn pause(&mut self, cx: &mut Copier, effect: &Effect) {
        let (number, resumed) = self.open_pause(cx.b);
        if let Action::Step(Step::Await(site)) = effect.action {
            self.take(cx, &effect.args);
            let (args, b) = (cx.all(&effect.args), &mut *cx.b);
            let ready = is_ready(b, args[1], args[2], args[3]);
            b.open_if(ready, &[]);
            b.next_arm();
            self.note_wait(b, site, args[0]);
            self.stop_unless(b, ready, number, Stop::Blocked);
            b.close();
        } else {
            self.stop_unless(cx.b, resumed, number, Stop::Barrier);
        }
        cx.b.close();
    }

    pub fn region<'a>(&mut self, cx: &mut Copier<'a, '_>, region: &'a Region) {
        for (nodes, end) in self.survey.stretches(region) {
            // Whoever gets to the end of a region has found the pause that led into it.
            let running = if end.is_some() { self.seeking.is(cx.b, Op::Eq, 0) } else { cx.b.bool(true) };
            cx.b.open_if(running, &[]);
            self.take(cx, &self.survey.imports(nodes, if end.is_none() { region.exit.values() } else { &[] }));
            cx.nodes(self, nodes);
            if cx.b.reachable() {
                let defined: Vec<Value> = nodes.iter().flat_map(Node::results).copied().collect();
                self.put(cx, &defined, &defined);
                end.is_none().then(|| self.exit(cx, &region.exit));
            }
            cx.b.close();
            match end {
                Some(Node::Control(control)) => self.spine(cx, control),
                Some(Node::Effect(effect)) => self.pause(cx, effect),
                _ => {}
            }
        }
    }

    fn spine<'a>(&mut self, cx: &mut Copier<'a, '_>, control: &'a Control) {
        let arms = &self.survey.pauses[control.label.index()];
        let wanted = self.heads_for(cx.b, arms[0].start..arms[arms.len() - 1].end);
        let (guard, running) = (cx.b.open_if(wanted, &[]), self.seeking.is(cx.b, Op::Eq, 0));
        let end = if let Shape::Loop { params, inits, .. } = &control.shape {
            cx.b.open_if(running, &[]);
            self.take(cx, inits);
            self.put(cx, params, inits);
            cx.b.close();
            let (label, _) = cx.b.open_loop(&[], &[], Unroll::Never);
            let (number, resumed) = self.open_pause(cx.b);
            let may_go_on = self.slice.take_turn(cx.b);
            let goes_on = cx.b.binary(Op::Or, resumed, may_go_on);
            self.stop_unless(cx.b, goes_on, number, Stop::Tired);
            cx.b.close();
            label
        } else {
            self.take(cx, control.condition().as_slice());
            let (mut own, mut sought) = (cx.b.word(arms.len() as u32 - 1), cx.b.word(arms.len() as u32 - 1));
            for (position, pauses) in arms.iter().enumerate().rev().skip(1) {
                let (arm, skips) = (cx.b.word(position as u32), cx.skips_arm(control, position));
                let before_end = self.seeking.is(cx.b, Op::ULt, pauses.end);
                (own, sought) = (cx.b.select(skips, own, arm), cx.b.select(before_end, arm, sought));
            }
            let chosen = cx.b.select(running, own, sought);
            match arms.len() {
                2 => {
                    let first = cx.b.binary_with(Op::Eq, chosen, 0);
                    cx.b.open_if(first, &[])
                }
                count => cx.b.open_switch(chosen, (0..count as u32 - 1).map(|arm| vec![arm]).collect(), &[]),
            }
        };
        cx.route(control.label, Route { end, turn: None, results: &[], params: &[] });
        for (position, arm) in control.arms.iter().enumerate() {
            if position > 0 {
                cx.b.next_arm();
            }
            self.region(cx, arm);
        }
        cx.b.close();
        cx.b.break_to(guard, &[]);
        cx.b.close();
    }
}

impl Pass for Resumable<'_> {
    fn address(&mut self, cx: &mut Copier, object: ObjectId) -> Values {
        one(self.objects.get(&object).copied().unwrap_or_else(|| cx.copy_address(object)))
    }

    fn op(&mut self, cx: &mut Copier, value: Value, op: Op) -> Values {
        let answer = if let Op::Input(input) = op { self.inputs.get(&input).copied() } else { None };
        one(answer.unwrap_or_else(|| cx.copy_op(value, op)))
    }

    fn effect(&mut self, cx: &mut Copier, effect: &Effect) -> Values {
        // Variables have moved into the frame buffer.
        let moved = |reach: Reach| Reach { space: Space::Generic, volatile: false, ..reach };
        let action = match effect.action {
            Action::Step(Step::Missed(site)) => {
                let index = cx.get(effect.args[0]);
                self.note_wait(cx.b, site, index);
                self.slice.miss(cx.b);
                return Values::new();
            }
            Action::Step(_) => {
                self.slice.achieve(cx.b);
                return Values::new();
            }
            Action::Fence(_) => return Values::new(),
            Action::Load(reach) => Action::Load(moved(reach)),
            Action::Store(reach) => Action::Store(moved(reach)),
            Action::Copy { size, to, from } => Action::Copy { size, to: moved(to), from: moved(from) },
            Action::Zero { size, to } => Action::Zero { size, to: moved(to) },
            Action::Atomic(op, _) => Action::Atomic(op, Space::Generic),
            ref other => other.clone(),
        };
        if let Action::Printf(_) = action {
            self.slice.print(cx.b);
        } else if let Action::Store(_) | Action::Copy { .. } | Action::Zero { .. } | Action::Atomic(..) = action {
            let pointees = self.survey.targets.pointees(effect.args[0]);
            let is_buffer = |id: &ObjectId| matches!(cx.from.objects[id.index()].storage, Storage::Argument(_));
            if pointees.unknown || pointees.objects.iter().any(is_buffer) {
                self.slice.achieve(cx.b);
            }
        }
        cx.b.act(action, &cx.all(&effect.args), &cx.from.types(&effect.results))
    }

    fn exit(&mut self, cx: &mut Copier, exit: &Exit) {
        let (Exit::Break(label, values) | Exit::Continue(label, values)) = exit else { return };
        let Some(control) = self.survey.flow.place(*label).control.filter(|_| self.survey.on_spine(*label)) else {
            return cx.copy_exit(self, exit);
        };
        if let Exit::Break(..) = exit {
            self.put(cx, &control.results, values);
            return cx.copy_exit(self, &Exit::Break(*label, Values::new()));
        }
        self.put(cx, control.params(), values);
        if self.survey.is_endless(control) {
            self.slice.restart(cx.b);
        }
        cx.copy_exit(self, &Exit::Continue(*label, Values::new()));
    }
}
