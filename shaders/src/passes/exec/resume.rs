//! Copies a function so that it can stop at its suspension points, and be entered again at any of them.
//!
//! The code between those points falls into segments. While `resume_at` names a point, segments are skipped and branches
//! lead toward it. Values that leave their segment are spilled to variables.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::variable::Variable;
use crate::analysis::Flow;
use crate::ir::*;

/// What is known of a function before it is copied.
pub(super) struct Suspensions<'f> {
    pub flow: Flow<'f>,
    /// By label, for each arm, the numbers of the suspension points in it.
    points: Vec<Vec<Range<u32>>>,
    /// The number of each effect that is one.
    effects: FxHashMap<EffectId, u32>,
    /// The values that leave their segment.
    pub spilled: BTreeMap<Value, Ty>,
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

/// The offset of a pointer into a fixed object, or from a parameter. Only that is kept, so that the object stays known.
fn offset_in_object(function: &Function, value: Value) -> Option<Value> {
    match function.def(value) {
        Def::Op(Op::PtrAdd, [base, offset, _])
            if matches!(function.def(base), Def::Address(_)) || function.params.contains(&base) =>
        {
            Some(offset)
        }
        _ => None,
    }
}

impl<'f> Suspensions<'f> {
    /// With `loops_suspend`, the start of each iteration is a suspension point too.
    pub fn of(function: &'f Function, suspends: &dyn Fn(&Effect) -> bool, loops_suspend: bool) -> Suspensions<'f> {
        let (points, effects, spilled) =
            (vec![Vec::new(); function.labels as usize], Default::default(), BTreeMap::new());
        let mut suspensions = Suspensions { flow: Flow::of(function), points, effects, spilled };
        suspensions.number(&function.body, suspends, loops_suspend, &mut 1);
        suspensions.find_spills(&function.body);
        suspensions
    }

    fn number(&mut self, region: &Region, suspends: &dyn Fn(&Effect) -> bool, loops_suspend: bool, next: &mut u32) {
        for node in &region.nodes {
            match node {
                Node::Effect(effect) if suspends(effect) => {
                    self.effects.insert(effect.id, *next);
                    *next += 1;
                }
                Node::Control(control) => {
                    for arm in &control.arms {
                        let first = *next;
                        *next += u32::from(loops_suspend && control.is_loop());
                        self.number(arm, suspends, loops_suspend, next);
                        self.points[control.label.index()].push(first..*next);
                    }
                }
                _ => {}
            }
        }
    }

    fn suspends_in(&self, label: Label) -> bool {
        self.points[label.index()].iter().any(|points| !points.is_empty())
    }

    fn divides(&self, node: &Node) -> bool {
        match node {
            Node::Effect(effect) => self.effects.contains_key(&effect.id),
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
                let is_always_known = matches!(function.def(value), Def::Const(_) | Def::Op(Op::Input(_), _));
                if !is_always_known && !function.params.contains(&value) {
                    self.spilled
                        .insert(value, if function.ty(value) == Ty::Bool { Ty::I32 } else { function.ty(value) });
                }
            }
            if let Some(Node::Control(control)) = end {
                control.arms.iter().for_each(|arm| self.find_spills(arm));
            }
        }
    }
}

/// The variables that hold a function while it is stopped.
#[derive(Clone, Copy)]
pub(super) struct Resumption<'s> {
    pub suspensions: &'s Suspensions<'s>,
    pub spills: &'s BTreeMap<Value, Variable>,
    /// The point at which it stopped, or 0 while it runs.
    pub resume_at: Variable,
}

impl Resumption<'_> {
    pub fn write(&self, cx: &mut Rewriter, receivers: &[Value], values: &[Value]) {
        for (spill, &value) in
            receivers.iter().zip(values).filter_map(|(to, value)| Some((self.spills.get(to)?, value)))
        {
            let value = cx.b.cast(Op::ZExt, spill.ty, cx.get(value));
            spill.set(cx.b, value);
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
    pub fn open_suspension(&self, b: &mut Builder, number: u32) -> (Value, Value) {
        let here = self.resumes_in(b, number..number + 1);
        b.open_if(here, &[]);
        let resumed = self.resume_at.is(b, Op::Ne, 0);
        self.resume_at.set_to(b, 0);
        (b.word(number), resumed)
    }
}

/// A rewrite that makes a function resumable. It starts at [`Resume::region`], and its exits must [`Resume::leave`].
pub(super) trait Resume<'s>: Rewrite {
    fn resumption(&self) -> Resumption<'s>;

    /// Builds an effect that is a suspension point, given its number and whether the function was just resumed there.
    fn suspend(&mut self, cx: &mut Rewriter, effect: &Effect, number: Value, resumed: Value);

    /// Builds the suspension point at the start of a loop's body, where loops have those.
    fn start_iteration(&mut self, _b: &mut Builder, _point: u32) {}

    fn read(&mut self, cx: &mut Rewriter, imports: &[Value]) {
        for &old in imports {
            let value = match (self.resumption().spills.get(&old), cx.from.def(old)) {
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

    fn region<'a>(&mut self, cx: &mut Rewriter<'a, '_>, region: &'a Region) {
        let state = self.resumption();
        for (nodes, end) in state.suspensions.segments(region) {
            // Whoever gets to the end of a region has found the suspension point that led into it.
            let running = if end.is_some() { state.resume_at.is(cx.b, Op::Eq, 0) } else { cx.b.bool(true) };
            cx.b.open_if(running, &[]);
            self.read(cx, &state.suspensions.imports(nodes, if end.is_none() { region.exit.values() } else { &[] }));
            cx.nodes(self, nodes);
            if cx.b.reachable() {
                let defined: Vec<Value> = nodes.iter().flat_map(Node::results).copied().collect();
                state.write(cx, &defined, &defined);
                end.is_none().then(|| self.exit(cx, &region.exit));
            }
            cx.b.close();
            match end {
                Some(Node::Control(control)) => self.resumable_control(cx, control),
                Some(Node::Effect(effect)) => {
                    let (number, resumed) = state.open_suspension(cx.b, state.suspensions.effects[&effect.id]);
                    self.suspend(cx, effect, number, resumed);
                    cx.b.close();
                }
                _ => {}
            }
        }
    }

    fn resumable_control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let state = self.resumption();
        let arms = &state.suspensions.points[control.label.index()];
        let wanted = state.resumes_in(cx.b, arms[0].start..arms[arms.len() - 1].end);
        let (guard, running) = (cx.b.open_if(wanted, &[]), state.resume_at.is(cx.b, Op::Eq, 0));
        let end = if let ControlKind::Loop { params, inits, .. } = &control.kind {
            cx.b.open_if(running, &[]);
            self.read(cx, inits);
            state.write(cx, params, inits);
            cx.b.close();
            let (label, _) = cx.b.open_loop(&[], &[], Unroll::Never);
            self.start_iteration(cx.b, arms[0].start);
            label
        } else {
            self.read(cx, control.condition().as_slice());
            let (mut own, mut resumed_arm) = (cx.b.word(arms.len() as u32 - 1), cx.b.word(arms.len() as u32 - 1));
            for (position, points) in arms.iter().enumerate().rev().skip(1) {
                let (arm, skips) = (cx.b.word(position as u32), cx.skips_arm(control, position));
                let before_end = state.resume_at.is(cx.b, Op::ULt, points.end);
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

    fn leave(&self, cx: &mut Rewriter, exit: &Exit) {
        let (Exit::Break(label, values) | Exit::Continue(label, values)) = exit else { return };
        let state = self.resumption();
        let Some(control) =
            state.suspensions.flow.place(*label).control.filter(|_| state.suspensions.suspends_in(*label))
        else {
            return cx.copy_exit(self, exit);
        };
        let (receivers, bare) = match exit {
            Exit::Break(..) => (&control.results[..], Exit::Break(*label, Values::new())),
            _ => (control.params(), Exit::Continue(*label, Values::new())),
        };
        state.write(cx, receivers, values);
        cx.copy_exit(self, &bare);
    }
}
