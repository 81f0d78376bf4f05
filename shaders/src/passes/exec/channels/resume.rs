//! Copies a kernel so that it can stop at its suspension points, and be entered again at any of them.
//!
//! Those are the blocking transfers, the barriers and the start of each iteration. The code between them falls into
//! segments. While `resume_at` names a point, segments are skipped and branches lead toward it. Values that leave their
//! segment are spilled to variables, which the scheduler saves and restores.

use std::collections::BTreeMap;
use std::ops::Range;

use super::rings::is_ready;
use super::stepper::{Slice, Stop, Variable};
use crate::analysis::{Flow, PointsTo};
use crate::ir::*;

/// What is known of a kernel before it is copied.
pub(super) struct Suspensions<'f> {
    flow: Flow<'f>,
    points_to: PointsTo,
    /// By label, for each arm, the numbers of the suspension points in it.
    points: Vec<Vec<Range<u32>>>,
    /// The values that leave their segment.
    pub spilled: BTreeMap<Value, Ty>,
    pub has_barriers: bool,
}

fn is_suspension(effect: &Effect) -> bool {
    matches!(effect.action, Action::Barrier(_) | Action::Step(Step::Await(_)))
}

/// The values that a node itself takes, those of its arms aside.
fn taken_by<'n>(function: &'n Function, node: &'n Node) -> &'n [Value] {
    match node {
        Node::Let(value) => function.operands(*value),
        Node::Effect(effect) => &effect.args,
        Node::Control(control) => match &control.kind {
            ControlKind::If(value) | ControlKind::Switch { selector: value, .. } => std::slice::from_ref(value),
            ControlKind::Loop { inits, .. } => inits,
            ControlKind::Block => &[],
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

impl<'f> Suspensions<'f> {
    pub fn of(function: &'f Function) -> Suspensions<'f> {
        let flow = Flow::of(function);
        let has_barriers = flow.effects.iter().any(|(effect, _)| matches!(effect.action, Action::Barrier(_)));
        let (points_to, points) = (PointsTo::of(&flow), vec![Vec::new(); function.labels as usize]);
        let mut suspensions = Suspensions { flow, points_to, points, spilled: BTreeMap::new(), has_barriers };
        suspensions.number(&function.body, &mut 1);
        suspensions.find_spills(&function.body);
        suspensions
    }

    fn number(&mut self, region: &Region, next: &mut u32) {
        for node in &region.nodes {
            match node {
                Node::Effect(effect) => *next += u32::from(is_suspension(effect)),
                Node::Control(control) => {
                    for arm in &control.arms {
                        let first = *next;
                        *next += u32::from(control.is_loop());
                        self.number(arm, next);
                        self.points[control.label.index()].push(first..*next);
                    }
                }
                Node::Let(_) => {}
            }
        }
    }

    fn suspends_in(&self, label: Label) -> bool {
        self.points[label.index()].iter().any(|points| !points.is_empty())
    }

    fn divides(&self, node: &Node) -> bool {
        match node {
            Node::Effect(effect) => is_suspension(effect),
            Node::Control(control) => self.suspends_in(control.label),
            Node::Let(_) => false,
        }
    }

    /// Each segment of a region, with the node that ends it. The last has none, and holds the region's exit.
    fn segments<'r>(&self, region: &'r Region) -> Vec<(&'r [Node], Option<&'r Node>)> {
        let (mut segments, mut rest) = (Vec::new(), &region.nodes[..]);
        while let Some(end) = rest.iter().position(|node| self.divides(node)) {
            segments.push((&rest[..end], Some(&rest[end])));
            rest = &rest[end + 1..];
        }
        segments.push((rest, None));
        segments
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

    fn find_spills(&mut self, region: &Region) {
        let function = self.flow.function;
        for (nodes, end) in self.segments(region) {
            let mut crossing = self.imports(nodes, if end.is_none() { region.exit.values() } else { &[] });
            crossing.extend(self.imports(&[], end.map_or(&[], |node| taken_by(function, node))));
            for value in crossing.into_iter().map(|value| offset_in_object(function, value).unwrap_or(value)) {
                if !matches!(function.def(value), Def::Const(_) | Def::Op(Op::Input(_), _)) {
                    self.spilled
                        .insert(value, if function.ty(value) == Ty::Bool { Ty::I32 } else { function.ty(value) });
                }
            }
            if let Some(Node::Control(control)) = end {
                control.arms.iter().for_each(|arm| self.find_spills(arm));
            }
        }
    }

    /// Whether nothing leaves a loop, so that each iteration is a fresh start.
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

/// Copies the kernel into the scheduler's loop.
pub(super) struct Resumable<'s> {
    pub suspensions: &'s Suspensions<'s>,
    pub slice: &'s Slice,
    pub spills: &'s BTreeMap<Value, Variable>,
    pub resume_at: Variable,
    /// Where variables lie now, and what the work-item's questions are answered with.
    pub objects: BTreeMap<ObjectId, Value>,
    pub inputs: BTreeMap<Input, Value>,
    /// The two words that say what this unit waits for.
    pub wait: Value,
    /// The block that a suspension point leaves, giving its number and why it stopped.
    pub stop: Label,
    pub next_point: u32,
}

impl Resumable<'_> {
    fn write(&self, cx: &mut Rewriter, receivers: &[Value], values: &[Value]) {
        for (spill, &value) in
            receivers.iter().zip(values).filter_map(|(to, value)| Some((self.spills.get(to)?, value)))
        {
            let value = cx.b.cast(Op::ZExt, spill.ty, cx.get(value));
            spill.set(cx.b, value);
        }
    }

    fn read(&mut self, cx: &mut Rewriter, imports: &[Value]) {
        for &old in imports {
            let value = match (self.spills.get(&old), cx.from.def(old)) {
                (Some(spill), _) if spill.ty == cx.from.ty(old) => one(spill.get(cx.b)),
                (Some(spill), _) => one(spill.is(cx.b, Op::Ne, 0)),
                (None, Def::Op(op, _)) => {
                    self.read(cx, cx.from.operands(old));
                    self.op(cx, old, op)
                }
                _ => continue,
            };
            cx.set(old, value);
        }
    }

    /// Whether the work-item is running, or resumes at one of these suspension points.
    fn resumes_in(&self, b: &mut Builder, points: Range<u32>) -> Value {
        let (running, resume_at) = (self.resume_at.is(b, Op::Eq, 0), self.resume_at.get(b));
        let position = b.binary_with(Op::Sub, resume_at, points.start.into());
        let inside = b.binary_with(Op::ULt, position, points.len() as i64);
        b.binary(Op::Or, running, inside)
    }

    /// Opens the `if` in which a suspension point stands, and gives its number and whether it was just resumed.
    fn open_suspension(&mut self, b: &mut Builder) -> (Value, Value) {
        let number = self.next_point;
        self.next_point += 1;
        let here = self.resumes_in(b, number..number + 1);
        b.open_if(here, &[]);
        let resumed = self.resume_at.is(b, Op::Ne, 0);
        self.resume_at.set_to(b, 0);
        (b.word(number), resumed)
    }

    fn stop_unless(&self, b: &mut Builder, goes_on: Value, number: Value, why: Stop) {
        let (stops, why) = (b.not(goes_on), b.word(why as u32));
        b.break_if(stops, self.stop, &[number, why]);
    }

    fn record_wait(&self, b: &mut Builder, site: u32, index: Value) {
        let site = b.word(site);
        b.store(self.wait, super::rings::WORD, &[site, index]);
    }

    fn suspension(&mut self, cx: &mut Rewriter, effect: &Effect) {
        let (number, resumed) = self.open_suspension(cx.b);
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
        cx.b.close();
    }

    pub fn region<'a>(&mut self, cx: &mut Rewriter<'a, '_>, region: &'a Region) {
        for (nodes, end) in self.suspensions.segments(region) {
            // Whoever gets to the end of a region has found the suspension point that led into it.
            let running = if end.is_some() { self.resume_at.is(cx.b, Op::Eq, 0) } else { cx.b.bool(true) };
            cx.b.open_if(running, &[]);
            self.read(cx, &self.suspensions.imports(nodes, if end.is_none() { region.exit.values() } else { &[] }));
            cx.nodes(self, nodes);
            if cx.b.reachable() {
                let defined: Vec<Value> = nodes.iter().flat_map(Node::results).copied().collect();
                self.write(cx, &defined, &defined);
                end.is_none().then(|| self.exit(cx, &region.exit));
            }
            cx.b.close();
            match end {
                Some(Node::Control(control)) => self.resumable_control(cx, control),
                Some(Node::Effect(effect)) => self.suspension(cx, effect),
                _ => {}
            }
        }
    }

    fn resumable_control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let arms = &self.suspensions.points[control.label.index()];
        let wanted = self.resumes_in(cx.b, arms[0].start..arms[arms.len() - 1].end);
        let (guard, running) = (cx.b.open_if(wanted, &[]), self.resume_at.is(cx.b, Op::Eq, 0));
        let end = if let ControlKind::Loop { params, inits, .. } = &control.kind {
            cx.b.open_if(running, &[]);
            self.read(cx, inits);
            self.write(cx, params, inits);
            cx.b.close();
            let (label, _) = cx.b.open_loop(&[], &[], Unroll::Never);
            let (number, resumed) = self.open_suspension(cx.b);
            let may_go_on = self.slice.count_iteration(cx.b);
            let goes_on = cx.b.binary(Op::Or, resumed, may_go_on);
            self.stop_unless(cx.b, goes_on, number, Stop::Preempted);
            cx.b.close();
            label
        } else {
            self.read(cx, control.condition().as_slice());
            let (mut own, mut resumed_arm) = (cx.b.word(arms.len() as u32 - 1), cx.b.word(arms.len() as u32 - 1));
            for (position, points) in arms.iter().enumerate().rev().skip(1) {
                let (arm, skips) = (cx.b.word(position as u32), cx.skips_arm(control, position));
                let before_end = self.resume_at.is(cx.b, Op::ULt, points.end);
                (own, resumed_arm) = (cx.b.select(skips, own, arm), cx.b.select(before_end, arm, resumed_arm));
            }
            let chosen = cx.b.select(running, own, resumed_arm);
            match arms.len() {
                2 => {
                    let first = cx.b.binary_with(Op::Eq, chosen, 0);
                    cx.b.open_if(first, &[])
                }
                count => cx.b.open_switch(chosen, (0..count as u32 - 1).map(|arm| vec![arm]).collect(), &[]),
            }
        };
        cx.route(control.label, Route { end, iteration: None, results: &[], params: &[] });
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
            let pointees = self.suspensions.points_to.pointees(effect.args[0]);
            let is_buffer = |id: &ObjectId| cx.from.objects[id.index()].storage.is_buffer();
            if pointees.unknown || pointees.objects.iter().any(is_buffer) {
                self.slice.record_progress(cx.b);
            }
        }
        cx.b.act(action, &cx.all(&effect.args), &cx.from.types(&effect.results))
    }

    fn exit(&mut self, cx: &mut Rewriter, exit: &Exit) {
        let (Exit::Break(label, values) | Exit::Continue(label, values)) = exit else { return };
        let Some(control) =
            self.suspensions.flow.place(*label).control.filter(|_| self.suspensions.suspends_in(*label))
        else {
            return cx.copy_exit(self, exit);
        };
        if let Exit::Break(..) = exit {
            self.write(cx, &control.results, values);
            return cx.copy_exit(self, &Exit::Break(*label, Values::new()));
        }
        self.write(cx, control.params(), values);
        if self.suspensions.is_endless(control) {
            self.slice.restart(cx.b);
        }
        cx.copy_exit(self, &Exit::Continue(*label, Values::new()));
    }
}
