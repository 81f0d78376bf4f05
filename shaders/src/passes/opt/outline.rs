//! Moves long stretches of arithmetic out of a huge kernel, into functions of their own.
//!
//! naga takes quadratic time to read a function: three seconds for a megabyte of WGSL, on every run of the program.
//! Drivers inline the parts again.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// WGSL allows no more.
const MAX_PARAMS: usize = 255;
const MAX_RESULTS: usize = 1023;

/// Gives the kernel and its new callees, or `None` if it has no such stretch. It must have over `max_nodes`, and each
/// callee gets between 1/64 and 1/8 of that.
pub(crate) fn run(
    function: &Function,
    arrays: &[Array],
    max_nodes: usize,
    mut new_name: impl FnMut() -> Symbol,
) -> Option<(Function, Vec<Function>)> {
    let (shortest, longest) = ((max_nodes / 64).max(4), (max_nodes / 8).max(16));
    let mut stretches = Vec::new();
    function.body.regions(&mut |region| {
        let movable = region.nodes.split(|node| !can_move(function, arrays, node));
        stretches.extend(movable.flat_map(|nodes| nodes.chunks(longest)).filter(|nodes| nodes.len() >= shortest));
    });
    let uses = count_uses(function);
    let parts = stretches.into_iter().map(|nodes| Part::new(function, nodes, &uses, new_name()));
    let parts: Vec<Part> =
        parts.filter(|part| part.params.len() <= MAX_PARAMS && part.results.len() <= MAX_RESULTS).collect();
    if parts.is_empty() {
        return None;
    }
    let owners = parts.iter().flat_map(|part| defined(part.nodes).map(move |value| (value, part))).collect();
    let caller = rewrite(function, &mut CallParts { owners, returned: FxHashMap::default() });
    Some((caller, parts.iter().map(|part| part.build(function)).collect()))
}

/// Only the entry point sees the built-in inputs and its own arrays, and a call must have no effects.
fn can_move(function: &Function, arrays: &[Array], node: &Node) -> bool {
    match node {
        &Node::Let(value) => !matches!(function.def(value), Def::Op(Op::Input(_), _)),
        Node::Effect(effect) => match effect.action {
            Action::Cell(cell) => {
                let array = &arrays[cell.array as usize];
                !effect.action.has_effects() && !array.written && array.space != ArraySpace::Function
            }
            _ => matches!(effect.action, Action::Call(_)),
        },
        Node::Control(_) => false,
    }
}

fn defined(nodes: &[Node]) -> impl Iterator<Item = Value> {
    nodes.iter().flat_map(Node::results).copied()
}

/// What a node itself uses, without its arms.
fn operands<'f>(function: &'f Function, node: &'f Node) -> &'f [Value] {
    match node {
        &Node::Let(value) => function.operands(value),
        Node::Effect(effect) => &effect.args,
        Node::Control(control) => match &control.kind {
            ControlKind::Block => &[],
            ControlKind::If(value) | ControlKind::Switch { selector: value, .. } => std::slice::from_ref(value),
            ControlKind::Loop { inits, .. } => inits,
        },
    }
}

fn count_uses(function: &Function) -> Vec<u32> {
    let mut uses = vec![0; function.values.len()];
    let mut count = |values: &[Value]| values.iter().for_each(|value| uses[value.index()] += 1);
    function.body.walk(&mut |node| count(operands(function, node)));
    function.body.exits(&mut |exit| count(exit.values()));
    uses
}

/// A stretch of nodes, with the values that enter and leave it.
struct Part<'f> {
    name: Symbol,
    nodes: &'f [Node],
    params: Vec<Value>,
    results: Vec<Value>,
}

impl<'f> Part<'f> {
    fn new(function: &Function, nodes: &'f [Node], uses: &[u32], name: Symbol) -> Self {
        let mut uses_outside: FxHashMap<Value, u32> = defined(nodes).map(|it| (it, uses[it.index()])).collect();
        let (mut params, mut seen) = (Vec::new(), FxHashSet::default());
        for &value in nodes.iter().flat_map(|node| operands(function, node)) {
            match uses_outside.get_mut(&value) {
                Some(count) => *count -= 1,
                None if function.constant(value).is_none() && seen.insert(value) => params.push(value),
                None => {}
            }
        }
        let results = defined(nodes).filter(|value| uses_outside[value] > 0).collect();
        Part { name, nodes, params, results }
    }

    fn build(&self, from: &Function) -> Function {
        let mut b = Builder::new(self.name.clone(), &from.types(&self.params), &from.types(&self.results));
        let mut copies: FxHashMap<Value, Value> = self.params.iter().copied().zip(b.params().to_vec()).collect();
        for node in self.nodes {
            let copy =
                |&old: &Value| from.constant(old).map_or_else(|| copies[&old], |it| b.constant(from.ty(old), it));
            let args: Values = operands(from, node).iter().map(copy).collect();
            let results = match (node, from.def(node.results()[0])) {
                (Node::Effect(effect), _) => b.act(effect.action.clone(), &args, &from.types(&effect.results)),
                (&Node::Let(value), Def::Op(op, _)) => one(b.op(op, from.ty(value), &args)),
                _ => unreachable!("a part holds only operations and effects"),
            };
            copies.extend(node.results().iter().copied().zip(results));
        }
        for old in self.params.iter().copied().chain(defined(self.nodes)) {
            from.name_of(old).inspect(|name| b.name(copies[&old], name));
        }
        b.break_to(Function::RETURN, &self.results.iter().map(|old| copies[old]).collect::<Values>());
        Function { relaxed_math: from.relaxed_math, ..b.finish() }
    }
}

struct CallParts<'f> {
    owners: FxHashMap<Value, &'f Part<'f>>,
    returned: FxHashMap<Value, Value>,
}

impl CallParts<'_> {
    /// What stands for a value that has moved. Its part is called in place of its first one.
    fn moved(&mut self, cx: &mut Rewriter, value: Value) -> Value {
        let part = self.owners[&value];
        if part.nodes[0].results()[0] == value {
            let results = cx.b.call(part.name.clone(), &cx.all(&part.params), &cx.from.types(&part.results));
            self.returned.extend(part.results.iter().copied().zip(results));
        }
        // Nothing is left to use the others.
        self.returned.get(&value).copied().unwrap_or_else(|| cx.b.constant(cx.from.ty(value), 0))
    }
}

impl Rewrite for CallParts<'_> {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        one(if self.owners.contains_key(&value) { self.moved(cx, value) } else { cx.copy_op(value, op) })
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        match effect.results.first().is_some_and(|first| self.owners.contains_key(first)) {
            true => effect.results.iter().map(|&result| self.moved(cx, result)).collect(),
            false => cx.copy_effect(self, effect),
        }
    }
}
