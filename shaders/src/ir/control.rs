//! The builder's control flow. Constructs that turn out to decide nothing dissolve as they close.

use super::builder::Undo;
use super::*;

/// The most operations that an `if` may hold and still become selects.
const MAX_SPECULATED: usize = 6;

/// An open construct.
pub(super) struct Frame {
    label: Label,
    kind: ControlKind,
    result_types: SmallVec<[Ty; 4]>,
    arms: Vec<Region>,
    /// The arm being built, and its exit once it has one.
    nodes: Vec<Node>,
    exit: Option<Exit>,
    /// The number of the arm being built, dead ones included.
    arm: usize,
    /// The only arm that can run, if that is known. The shape is then a block.
    chosen: Option<usize>,
    entered: bool,
    undo_mark: usize,
    first_value: usize,
    breaks: Vec<ExitValues>,
    continues: Vec<ExitValues>,
}

/// The values at an exit, with what was known of them there.
type ExitValues = SmallVec<[(Value, Range); 2]>;

impl Builder {
    /// Whether code built now can run.
    pub fn reachable(&self) -> bool {
        self.frames.last().is_none_or(|frame| frame.exit.is_none())
    }

    /// Opens a block with results of these types.
    pub fn open_block(&mut self, results: &[Ty]) -> Label {
        self.open(ControlKind::Block, results, None)
    }

    /// Opens an `if` at its arm for true. [`Builder::next_arm`] starts the other, which may be left out.
    pub fn open_if(&mut self, condition: Value, results: &[Ty]) -> Label {
        debug_assert_eq!(self.ty(condition), Ty::Bool);
        let chosen = self.range(condition).single().map(|bits| usize::from(bits & 1 == 0));
        self.open(ControlKind::If(condition), results, chosen)
    }

    /// Opens a switch on an `I32` at its first arm. The default arm follows those of `cases`, and may be left out.
    pub fn open_switch(&mut self, selector: Value, cases: Vec<Vec<u32>>, results: &[Ty]) -> Label {
        debug_assert_eq!(self.ty(selector), Ty::I32);
        let arm_of = |bits: u64| cases.iter().position(|case| case.contains(&(bits as u32))).unwrap_or(cases.len());
        let chosen = self.as_constant(selector).map(arm_of).or(cases.is_empty().then_some(0));
        self.open(ControlKind::Switch { selector, cases }, results, chosen)
    }

    /// Opens a loop, and gives its parameters. It repeats only at a [`Builder::continue_to`].
    pub fn open_loop(&mut self, inits: &[Value], results: &[Ty], unroll: Unroll) -> (Label, Values) {
        let first_value = self.function.values.len();
        let params: Values = inits.iter().map(|&init| self.bind(self.ty(init))).collect();
        let label = self.open(ControlKind::Loop { params: params.clone(), inits: inits.into(), unroll }, results, None);
        self.frame().first_value = first_value;
        (label, params)
    }

    /// Leaves an open construct, giving its results. An arm that ends without an exit breaks, with zeros.
    pub fn break_to(&mut self, label: Label, values: &[Value]) {
        if self.reachable() {
            let handover = self.handover(values);
            debug_assert_eq!(self.function.types(values), self.frame_of(label).result_types);
            self.frame_of(label).breaks.push(handover);
            self.frame().exit = Some(Exit::Break(label, values.into()));
        }
    }

    /// Starts an open loop again, giving its parameters.
    pub fn continue_to(&mut self, label: Label, values: &[Value]) {
        if self.reachable() {
            let handover = self.handover(values);
            self.frame_of(label).continues.push(handover);
            self.frame().exit = Some(Exit::Continue(label, values.into()));
        }
    }

    /// Leaves an open construct if a condition holds.
    pub fn break_if(&mut self, condition: Value, label: Label, values: &[Value]) {
        self.open_if(condition, &[]);
        self.break_to(label, values);
        self.close();
    }

    /// Builds an `if` whose arms give values of these types.
    pub fn if_else(
        &mut self,
        condition: Value,
        results: &[Ty],
        mut arm: impl FnMut(&mut Builder, bool) -> Values,
    ) -> Values {
        let label = self.open_if(condition, results);
        let values = arm(self, true);
        self.break_to(label, &values);
        self.next_arm();
        let values = arm(self, false);
        self.break_to(label, &values);
        self.close()
    }

    /// Ends an arm of the innermost construct and starts the next.
    pub fn next_arm(&mut self) {
        let frame = self.frame();
        let (arm, chosen) = (frame.arm, frame.chosen);
        if chosen.is_none_or(|chosen| chosen == arm) {
            let region = self.end_arm();
            self.frame().arms.push(region);
        }
        if chosen.is_none() {
            let mark = self.frame().undo_mark;
            self.forget_since(mark);
        }
        self.frame().arm += 1;
        self.start_arm();
    }

    /// Closes the innermost construct, and gives its results.
    pub fn close(&mut self) -> Values {
        let arms = match (self.frame().chosen, &self.frame().kind) {
            (Some(chosen), _) => chosen + 1,
            (_, ControlKind::If(_)) => 2,
            (_, ControlKind::Switch { cases, .. }) => cases.len() + 1,
            _ => 1,
        };
        while self.frame().arm + 1 < arms {
            self.next_arm();
        }
        if self.frame().arm + 1 == arms {
            let region = self.end_arm();
            self.frame().arms.push(region);
        }
        let mut frame = self.frames.pop().expect("a construct is open");
        if !frame.entered {
            return self.zeros_of(&frame.result_types);
        }
        if matches!(frame.kind, ControlKind::Block) {
            let ends_itself = matches!(frame.arms[0].exit, Exit::Break(label, _) if label == frame.label);
            if frame.breaks.len() == usize::from(ends_itself) {
                return self.splice(frame.arms.remove(0), ends_itself, &frame.result_types);
            }
        }
        self.forget_since(frame.undo_mark);
        self.bound_parameters(&frame);
        if let Some(results) = self.speculate(&frame) {
            return results;
        }
        self.emit(frame)
    }

    fn open(&mut self, kind: ControlKind, results: &[Ty], chosen: Option<usize>) -> Label {
        let label = Label(self.function.labels);
        self.function.labels += 1;
        let frame = Frame {
            label,
            kind: if chosen.is_some() { ControlKind::Block } else { kind },
            result_types: results.into(),
            arms: Vec::new(),
            nodes: Vec::new(),
            exit: None,
            arm: 0,
            chosen,
            entered: self.reachable(),
            undo_mark: self.undo.len(),
            first_value: self.function.values.len(),
            breaks: Vec::new(),
            continues: Vec::new(),
        };
        self.frames.push(frame);
        self.start_arm();
        label
    }

    fn start_arm(&mut self) {
        let frame = self.frame();
        let live = frame.entered && frame.chosen.is_none_or(|chosen| chosen == frame.arm);
        frame.exit = (!live).then_some(Exit::Unreachable);
        if let (true, ControlKind::If(condition)) = (live, &frame.kind) {
            let (condition, holds) = (*condition, frame.arm == 0);
            self.assume(condition, holds);
        }
    }

    pub(super) fn end_arm(&mut self) -> Region {
        if self.reachable() {
            let (label, types) = (self.frame().label, self.frame().result_types.clone());
            let zeros = self.zeros_of(&types);
            self.break_to(label, &zeros);
        }
        let frame = self.frame();
        let exit = frame.exit.replace(Exit::Unreachable).unwrap_or_default();
        Region { nodes: std::mem::take(&mut frame.nodes), exit }
    }

    /// Puts the only arm of a block in the block's place.
    fn splice(&mut self, mut arm: Region, ends_itself: bool, types: &[Ty]) -> Values {
        self.frame().nodes.append(&mut arm.nodes);
        if ends_itself {
            return arm.exit.values().into();
        }
        self.frame().exit = Some(arm.exit);
        self.zeros_of(types)
    }

    /// Turns an `if` with a few cheap operations and no effects into selects.
    fn speculate(&mut self, frame: &Frame) -> Option<Values> {
        let ControlKind::If(condition) = frame.kind else { return None };
        let is_cheap = |node: &Node| match node {
            Node::Let(value) => !matches!(
                self.def(*value),
                Def::Op(Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::FDiv | Op::Sqrt | Op::Fma, _)
            ),
            _ => false,
        };
        let simple = |arm: &Region| {
            matches!(arm.exit, Exit::Break(label, _) if label == frame.label) && arm.nodes.iter().all(is_cheap)
        };
        let size: usize = frame.arms.iter().map(|arm| arm.nodes.len()).sum();
        if size > MAX_SPECULATED || frame.result_types.len() > MAX_SPECULATED || !frame.arms.iter().all(simple) {
            return None;
        }
        // The operations are built anew, since their ranges rested on the condition.
        let mut moved: SmallVec<[(Value, Value); MAX_SPECULATED]> = SmallVec::new();
        let new = |moved: &[(Value, Value)], old: Value| moved.iter().find(|m| m.0 == old).map_or(old, |m| m.1);
        for node in frame.arms.iter().flat_map(|arm| &arm.nodes) {
            let &Node::Let(old) = node else { continue };
            let Def::Op(op, args) = self.def(old) else { continue };
            let value = self.op(op, self.ty(old), &args.map(|arg| new(&moved, arg))[..op.arity()]);
            moved.push((old, value));
        }
        let sides = frame.breaks[0].iter().zip(&frame.breaks[1]);
        let select = |(&(a, a_range), &(b, b_range)): (&(Value, Range), &(Value, Range))| {
            let result = self.select(condition, new(&moved, a), new(&moved, b));
            self.restrict(result, a_range.union(b_range, self.ty(a)));
            result
        };
        Some(sides.map(select).collect())
    }

    fn emit(&mut self, frame: Frame) -> Values {
        let bound: Values = frame.result_types.iter().map(|&ty| self.bind(ty)).collect();
        let mut results = bound.clone();
        for (position, result) in results.iter_mut().enumerate() {
            let Some(&(first, range)) = frame.breaks.first().map(|values| &values[position]) else { break };
            let incoming = || frame.breaks.iter().map(|values| values[position]);
            let visible =
                first.index() < frame.first_value || matches!(self.def(first), Def::Const(_) | Def::Address(_));
            if visible && incoming().all(|(value, _)| value == first) {
                *result = first;
                continue;
            }
            let zeros = incoming().map(|(value, _)| self.zeros(value)).min().unwrap_or(0);
            let data = &mut self.function.values[result.index()];
            data.range = incoming().fold(range, |all, (_, range)| all.union(range, data.ty));
            data.zeros = zeros as u8;
        }
        // After `if (c) leave;`, `c` is false.
        let leaves = |arm: &Region| {
            let elsewhere = !matches!(arm.exit, Exit::Break(label, _) if label == frame.label);
            elsewhere && arm.nodes.iter().all(|node| !matches!(node, Node::Control(_)))
        };
        let settled = match frame.kind {
            ControlKind::If(condition) => frame.arms.iter().position(leaves).map(|arm| (condition, arm == 1)),
            _ => None,
        };
        let control = Control { label: frame.label, kind: frame.kind, arms: frame.arms, results: bound };
        self.push_node(Node::Control(Box::new(control)));
        if frame.breaks.is_empty() {
            self.frame().exit = Some(Exit::Unreachable);
        } else if let Some((condition, holds)) = settled {
            self.assume(condition, holds);
        }
        results
    }

    /// Records the ranges of a loop's parameters, now that its body is known, for the next pass to use.
    fn bound_parameters(&mut self, frame: &Frame) {
        let ControlKind::Loop { params, inits, .. } = &frame.kind else { return };
        for (position, (&param, &init)) in params.iter().zip(inits).enumerate() {
            let nexts: SmallVec<[_; 2]> = frame.continues.iter().map(|values| values[position]).collect();
            self.bound_induction(param, init, &nexts);
        }
    }

    fn forget_since(&mut self, mark: usize) {
        for undo in self.undo.drain(mark..).rev() {
            match undo {
                Undo::Known(ty, def) => drop(self.known.remove(&(ty, def))),
                Undo::Fact(value, Some(range)) => drop(self.facts.insert(value, range)),
                Undo::Fact(value, None) => drop(self.facts.remove(&value)),
            }
        }
    }

    fn handover(&self, values: &[Value]) -> ExitValues {
        values.iter().map(|&value| (value, self.range(value))).collect()
    }

    fn zeros_of(&mut self, types: &[Ty]) -> Values {
        types.iter().map(|&ty| self.constant(ty, 0)).collect()
    }

    pub(super) fn push_node(&mut self, node: Node) {
        if self.reachable() {
            self.frame().nodes.push(node);
        }
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a construct is open")
    }

    fn frame_of(&mut self, label: Label) -> &mut Frame {
        self.frames.iter_mut().rev().find(|frame| frame.label == label).expect("the label's construct is open")
    }
}
