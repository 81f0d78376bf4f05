//! Rewrites a function by copying it through a builder. A pass overrides the steps that it changes.

use super::*;

pub(crate) type Types = SmallVec<[Ty; 4]>;

/// A transformation. Each old value becomes one or more new ones, its parts.
pub(crate) trait Rewrite: Sized {
    /// The types of the parts of a value of this type.
    fn split(&self, ty: Ty) -> Types {
        [ty].into_iter().collect()
    }

    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        one(b.constant(ty, bits))
    }

    fn address(&mut self, cx: &mut Rewriter, object: ObjectId) -> Values {
        one(cx.copy_address(object))
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        one(cx.copy_op(value, op))
    }

    /// Gives the parts of all the results.
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        cx.copy_effect(self, effect)
    }

    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        cx.copy_control(self, control);
    }

    fn exit(&mut self, cx: &mut Rewriter, exit: &Exit) {
        cx.copy_exit(self, exit);
    }

    /// Whether an `I64` parameter or result of a construct may travel as its low word.
    fn narrows(&self, _bound: Value) -> bool {
        false
    }
}

/// The pass that changes nothing, though the builder simplifies.
pub(crate) struct Identity;

impl Rewrite for Identity {}

pub(crate) fn one(value: Value) -> Values {
    [value].into_iter().collect()
}

/// Where the exits to an old label lead.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub end: Label,
    /// In an unrolled loop, the block of this iteration, to which a `Continue` breaks.
    pub iteration: Option<Label>,
    pub results: &'a [Value],
    pub params: &'a [Value],
}

/// The state of one copy.
pub(crate) struct Rewriter<'a, 'b> {
    pub b: &'b mut Builder,
    pub from: &'a Function,
    parts: Vec<Values>,
    routes: Vec<Option<Route<'a>>>,
}

/// Runs a pass over a function.
pub(crate) fn rewrite(from: &Function, pass: &mut impl Rewrite) -> Function {
    let params: Types = from.params.iter().flat_map(|&param| pass.split(from.ty(param))).collect();
    let results: Types = from.results.iter().flat_map(|&ty| pass.split(ty)).collect();
    let mut b = Builder::new(from.name.clone(), &params, &results);
    let args = b.params().to_vec();
    let mut cx = Rewriter::new(&mut b, from, pass, &args, Function::RETURN);
    cx.region(pass, &from.body);
    let mut function = b.finish();
    function.relaxed_math = from.relaxed_math;
    function
}

/// Copies the body of a function in place of a call, and gives its results.
pub(crate) fn inline(b: &mut Builder, callee: &Function, args: &[Value], pass: &mut impl Rewrite) -> Values {
    let end = b.open_block(&callee.results);
    let line = b.line().cloned();
    let mut cx = Rewriter::new(b, callee, pass, args, end);
    cx.region(pass, &callee.body);
    b.set_line(line);
    b.close()
}

impl<'a, 'b> Rewriter<'a, 'b> {
    pub fn new(b: &'b mut Builder, from: &'a Function, pass: &mut impl Rewrite, args: &[Value], end: Label) -> Self {
        let mut routes = vec![None; from.labels as usize];
        routes[Function::RETURN.index()] = Some(Route { end, iteration: None, results: &[], params: &[] });
        let mut cx = Rewriter { b, from, parts: vec![Values::new(); from.values.len()], routes };
        for (index, data) in from.values.iter().enumerate() {
            cx.parts[index] = match data.def {
                Def::Const(bits) => pass.constant(cx.b, data.ty, bits),
                Def::Address(object) => pass.address(&mut cx, object),
                _ => continue,
            };
        }
        cx.bind(pass, &from.params, args);
        cx
    }

    /// The only part of an old value.
    pub fn get(&self, old: Value) -> Value {
        self.parts[old.index()][0]
    }

    pub fn parts(&self, old: Value) -> &[Value] {
        &self.parts[old.index()]
    }

    /// The parts of several old values, in one list.
    pub fn all(&self, old: &[Value]) -> Values {
        old.iter().flat_map(|&value| self.parts(value)).copied().collect()
    }

    pub fn set(&mut self, old: Value, parts: Values) {
        if let Some(name) = self.from.name_of(old) {
            parts.iter().for_each(|&part| self.b.name(part, name));
        }
        self.parts[old.index()] = parts;
    }

    /// Deals out new values as the parts of old ones.
    pub fn bind(&mut self, pass: &impl Rewrite, old: &[Value], mut new: &[Value]) {
        for &value in old {
            let count = if pass.narrows(value) { 1 } else { pass.split(self.from.ty(value)).len() };
            let (parts, rest) = new.split_at(count);
            new = rest;
            self.set(value, parts.into());
            if pass.narrows(value) {
                self.parts[value.index()] = one(self.b.cast(Op::ZExt, Ty::I64, parts[0]));
            }
        }
    }

    pub fn region(&mut self, pass: &mut impl Rewrite, region: &'a Region) {
        self.nodes(pass, &region.nodes);
        if self.b.reachable() {
            pass.exit(self, &region.exit);
        }
    }

    pub fn nodes(&mut self, pass: &mut impl Rewrite, nodes: &'a [Node]) {
        for node in nodes {
            if !self.b.reachable() {
                return;
            }
            match node {
                &Node::Let(value) => {
                    let Def::Op(op, _) = self.from.def(value) else { continue };
                    let parts = pass.op(self, value, op);
                    self.set(value, parts);
                }
                Node::Effect(effect) => {
                    if effect.line.is_some() {
                        self.b.set_line(effect.line.clone());
                    }
                    let results = pass.effect(self, effect);
                    self.bind(pass, &effect.results, &results);
                }
                Node::Control(control) => pass.control(self, control),
            }
        }
    }

    pub fn copy_address(&mut self, object: ObjectId) -> Value {
        let object = self.from.objects[object.index()].clone();
        match object.storage {
            Storage::Constant | Storage::Variable(_) => self.b.shared_object(object),
            _ => self.b.variable(object.name, object.storage, object.size),
        }
    }

    pub fn copy_op(&mut self, value: Value, op: Op) -> Value {
        let args = self.all(self.from.operands(value));
        let new = self.b.op(op, self.from.ty(value), &args);
        if op.arity() == 0 {
            self.keep_bounds(value, new);
        }
        new
    }

    pub fn copy_effect(&mut self, pass: &impl Rewrite, effect: &Effect) -> Values {
        let (args, types) = (self.all(&effect.args), self.types(pass, &effect.results));
        self.b.act(effect.action.clone(), &args, &types)
    }

    pub fn copy_control(&mut self, pass: &mut impl Rewrite, control: &'a Control) {
        self.open(pass, control, &[], &[]);
        for (position, arm) in control.arms.iter().enumerate() {
            if position > 0 {
                self.b.next_arm();
            }
            self.region(pass, arm);
        }
        let results = self.b.close();
        self.bind(pass, &control.results, &results);
    }

    /// Opens the copy of a construct, with more results and, for a loop, more parameters, which it gives.
    pub fn open(&mut self, pass: &impl Rewrite, control: &'a Control, more_results: &[Ty], more: &[Value]) -> Values {
        let mut results = self.types(pass, &control.results);
        results.extend_from_slice(more_results);
        let (mut old_params, mut more_params) = (&[][..], Values::new());
        let end = match &control.kind {
            ControlKind::Block => self.b.open_block(&results),
            ControlKind::If(condition) => self.b.open_if(self.get(*condition), &results),
            ControlKind::Switch { selector, cases } => self.b.open_switch(self.get(*selector), cases.clone(), &results),
            ControlKind::Loop { params, inits, unroll } => {
                let mut inits = self.send(pass, params, inits);
                let own = inits.len();
                inits.extend_from_slice(more);
                let (label, new) = self.b.open_loop(&inits, &results, *unroll);
                self.bind(pass, params, &new[..own]);
                for &param in params {
                    self.keep_bounds(param, self.get(param));
                }
                (old_params, more_params) = (params, new[own..].into());
                label
            }
        };
        self.route(control.label, Route { end, iteration: None, results: &control.results, params: old_params });
        more_params
    }

    /// Whether a construct's condition rules out an arm other than its last.
    pub fn skips_arm(&mut self, control: &Control, position: usize) -> Value {
        match &control.kind {
            ControlKind::If(condition) => self.b.not(self.get(*condition)),
            ControlKind::Switch { selector, cases } => cases[position].iter().fold(self.b.bool(true), |all, &case| {
                let differs = self.b.binary_with(Op::Ne, self.get(*selector), case.into());
                self.b.binary(Op::And, all, differs)
            }),
            _ => self.b.bool(false),
        }
    }

    /// The copy of an open construct.
    pub fn end_of(&self, old: Label) -> Label {
        self.routes[old.index()].expect("the label's construct is open").end
    }

    pub fn route(&mut self, old: Label, route: Route<'a>) {
        self.routes[old.index()] = Some(route);
    }

    pub fn copy_exit(&mut self, pass: &impl Rewrite, exit: &Exit) {
        self.exit_with(pass, exit, &[]);
    }

    /// Copies an exit, with more values after its own.
    pub fn exit_with(&mut self, pass: &impl Rewrite, exit: &Exit, more: &[Value]) {
        let (Exit::Break(label, values) | Exit::Continue(label, values)) = exit else { return };
        let route = self.routes[label.index()].expect("the label's construct is open");
        let repeats = matches!(exit, Exit::Continue(..));
        let mut values = self.send(pass, if repeats { route.params } else { route.results }, values);
        values.extend_from_slice(more);
        match (repeats, route.iteration) {
            (false, _) => self.b.break_to(route.end, &values),
            (true, Some(iteration)) => self.b.break_to(iteration, &values),
            (true, None) => self.b.continue_to(route.end, &values),
        }
    }

    pub fn types(&self, pass: &impl Rewrite, old: &[Value]) -> Types {
        let ty = |value: Value| if pass.narrows(value) { Ty::I32 } else { self.from.ty(value) };
        old.iter().flat_map(|&value| pass.split(ty(value))).collect()
    }

    /// The parts that travel when `values` are handed to `receivers`.
    fn send(&mut self, pass: &impl Rewrite, receivers: &[Value], values: &[Value]) -> Values {
        let mut sent = Values::new();
        for (position, &value) in values.iter().enumerate() {
            if receivers.get(position).is_some_and(|&receiver| pass.narrows(receiver)) {
                sent.push(self.b.cast(Op::Trunc, Ty::I32, self.get(value)));
            } else {
                sent.extend_from_slice(self.parts(value));
            }
        }
        sent
    }

    /// Carries over what the builder cannot work out anew.
    fn keep_bounds(&mut self, old: Value, new: Value) {
        let data = &self.from.values[old.index()];
        // A narrowed parameter is the extension of the real one, whose bits are those of the low word.
        if let Def::Op(Op::ZExt, [word, ..]) = self.b.def(new) {
            self.b.declare(word, data.range, u32::from(data.zeros).min(32));
            self.b.declare(new, self.b.unsigned(word), 0);
        } else if data.ty == self.b.ty(new) && data.ty.is_int() {
            self.b.declare(new, data.range, data.zeros.into());
        }
    }
}
