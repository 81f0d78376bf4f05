//! Prints one function: values as `let`s and expressions, and what constructs hand over as variables.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{Expression, call, constant, operation};
use super::names::Names;
use super::structure::{JumpTarget, jump_target, simplify_jumps, tail_of_arms};
use super::text::{Statement, braced, line};
use super::{AXES, Globals, array_type, inlining, type_name};
use crate::abi::{GLOBAL_FENCE, LOCAL_FENCE};
use crate::analysis::Flow;
use crate::ir::*;

/// The body of the entry point.
pub(super) fn entry(function: &mut Function, globals: &Globals) -> Vec<Statement> {
    let jumped_to = simplify_jumps(function);
    Printer::new(function, globals, jumped_to).body()
}

/// A function that others call, after the struct for its results if it has several.
pub(super) fn helper(function: &mut Function, globals: &Globals) -> Vec<Statement> {
    let jumped_to = simplify_jumps(function);
    let (name, results_name) = &globals.functions[&function.name];
    let mut item = Vec::new();
    let result = match function.results[..] {
        [ty] => type_name(ty),
        _ => {
            let fields = function.results.iter().enumerate().map(|(n, &ty)| line(format!("r{n}: {},", type_name(ty))));
            item.push(braced(format!("struct {results_name}"), fields.collect()));
            results_name
        }
    };
    let mut printer = Printer::new(function, globals, jumped_to);
    let declare = |&param: &Value| format!("{}: {}", printer.claim(param), type_name(function.ty(param)));
    let params: Vec<String> = function.params.iter().map(declare).collect();
    let mut body = printer.body();
    if function.body.exit == Exit::Unreachable {
        body.push(line(format!("return {result}();")));
    }
    item.push(braced(format!("fn {name}({}) -> {result}", params.join(", ")), body));
    item
}

/// An enclosing `loop` or `switch`: what a plain `break` leaves.
struct Breakable {
    label: Label,
    is_loop: bool,
    /// The jumps that pass through its end on their way further out.
    passing: BTreeSet<JumpTarget>,
}

struct Printer<'a> {
    function: &'a Function,
    flow: Flow<'a>,
    globals: &'a Globals<'a>,
    names: Names,
    inlined: Vec<bool>,
    jumped_to: Vec<bool>,
    spelled: Vec<Expression>,
    breakables: Vec<Breakable>,
    /// The variables that say a jump is under way.
    flags: FxHashMap<JumpTarget, String>,
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function, globals: &'a Globals, jumped_to: Vec<bool>) -> Printer<'a> {
        Printer {
            function,
            flow: Flow::of(function),
            globals,
            names: globals.names.clone(),
            inlined: inlining::choose(function),
            jumped_to,
            spelled: vec![Expression::default(); function.values.len()],
            breakables: Vec::new(),
            flags: FxHashMap::default(),
        }
    }

    fn body(&mut self) -> Vec<Statement> {
        let mut out = Vec::new();
        for index in self.function.used_arrays() {
            let array = &self.globals.arrays[index as usize];
            if array.space == ArraySpace::Function {
                out.push(line(format!("var {}: {};", self.globals.array_names[&index], array_type(array))));
            }
        }
        out.extend(self.region(&self.function.body, &[(Function::RETURN, false)]));
        out
    }

    /// Names a value.
    fn claim(&mut self, value: Value) -> String {
        let name = self.names.claim(self.function.name_of(value).map_or("", |name| name));
        self.spelled[value.index()] = Expression::atom(&name);
        name
    }

    fn spell(&self, value: Value) -> Expression {
        match self.function.def(value) {
            Def::Const(bits) => constant(self.function.ty(value), bits),
            _ => self.spelled[value.index()].clone(),
        }
    }

    fn spell_all(&self, values: &[Value]) -> Vec<Expression> {
        values.iter().map(|&value| self.spell(value)).collect()
    }

    fn define(&mut self, value: Value, expression: Expression, out: &mut Vec<Statement>) {
        if self.inlined[value.index()] {
            self.spelled[value.index()] = expression;
        } else {
            out.push(line(format!("let {} = {};", self.claim(value), expression.text)));
        }
    }

    /// Defines the results of an expression, as its members if there are several.
    fn define_all(
        &mut self,
        results: &[Value],
        whole: Expression,
        member: fn(usize) -> String,
        out: &mut Vec<Statement>,
    ) {
        if let &[only] = results {
            return self.define(only, whole, out);
        }
        let lane_name = self.function.name_of(results[0]).map_or("", |name| name);
        let name = self.names.claim(lane_name.strip_suffix("_0").unwrap_or(lane_name));
        out.push(line(format!("let {name} = {};", whole.text)));
        for (position, result) in results.iter().enumerate() {
            self.spelled[result.index()] = Expression::atom(format!("{name}.{}", member(position)));
        }
    }

    fn region(&mut self, region: &'a Region, tail: &[JumpTarget]) -> Vec<Statement> {
        let mut out = Vec::new();
        for (position, node) in region.nodes.iter().enumerate() {
            match node {
                &Node::Let(value) => self.operation(value, &mut out),
                Node::Effect(effect) => self.effect(effect, &mut out),
                Node::Control(control) => {
                    self.control(control, &tail_of_arms(region, position, control, tail), &mut out)
                }
            }
        }
        self.exit(&region.exit, tail, &mut out);
        out
    }

    fn operation(&mut self, value: Value, out: &mut Vec<Statement>) {
        let function = self.function;
        let expression = match function.def(value) {
            Def::Op(Op::Input(input), _) => {
                let spelled = Expression::atom(&self.globals.inputs[&input]);
                if matches!(input, Input::Param(_)) || function.name_of(value).is_none() {
                    return self.spelled[value.index()] = spelled;
                }
                spelled
            }
            Def::Op(Op::SExt, [word, ..])
                if self.globals.target.quirks.wrong_sign_extension && function.ty(word) == Ty::I32 =>
            {
                let flipped = operation(Op::Xor, Ty::I32, Ty::I32, &[self.spell(word), constant(Ty::I32, 1 << 31)]);
                let wide = operation(Op::ZExt, Ty::I64, Ty::I32, &[flipped]);
                operation(Op::Sub, Ty::I64, Ty::I64, &[wide, constant(Ty::I64, 1 << 31)])
            }
            Def::Op(op, [first, ..]) => {
                operation(op, function.ty(value), function.ty(first), &self.spell_all(function.operands(value)))
            }
            _ => return,
        };
        self.define(value, expression, out);
    }

    fn effect(&mut self, effect: &Effect, out: &mut Vec<Statement>) {
        let mut args = self.spell_all(&effect.args);
        let name = match effect.action {
            Action::Cell(access) => {
                // Code that never runs may have lost its guard, and WGSL refuses a constant index past the end.
                let array = &self.globals.arrays[access.array as usize];
                let is_past_end = |index| array.has_fixed_size() && index >= array.cells();
                match self.function.constant(effect.args[0]).map(|index| index as u32) {
                    Some(index) if is_past_end(index) => args[0] = constant(Ty::I32, 0),
                    // naga refuses this one in a buffer too. The one before it is as far outside.
                    Some(u32::MAX) => args[0] = constant(Ty::I32, (u32::MAX - 1).into()),
                    _ => {}
                }
                return self.cell(access, &args, &effect.results, out);
            }
            Action::Barrier(fences) => {
                out.extend(fences.global.then(|| line("storageBarrier();")));
                return out.push(line("workgroupBarrier();"));
            }
            Action::Fence(Fences { local, global }) if self.globals.target.features.memory_fences => {
                let wanted = [(local, LOCAL_FENCE), (global, GLOBAL_FENCE)].into_iter().filter(|fence| fence.0);
                return out.extend(wanted.map(|(_, name)| line(format!("{name}();"))));
            }
            // The arrays that it orders were made atomic instead.
            Action::Fence(_) => return,
            Action::Subgroup(Subgroup::Barrier) => return out.push(line("subgroupBarrier();")),
            Action::Subgroup(Subgroup::Reduce(op @ (Op::SMin | Op::SMax))) => {
                let name = if op == Op::SMin { "subgroupMin" } else { "subgroupMax" };
                args[0] = call(name, &[&args[0].signed(Ty::I32)]);
                "u32"
            }
            Action::Subgroup(op) => subgroup_function(op),
            Action::Sample(Some(sampling)) => {
                let colour = self.globals.textures.sample(sampling, &args);
                return self.define_all(&effect.results, colour, |lane| AXES[lane].into(), out);
            }
            Action::GroupOr => "group_or",
            Action::Call(ref callee) => &self.globals.functions[callee].0,
            ref other => unreachable!("lowering removes {other:?}"),
        };
        let member =
            if let Action::Call(_) = effect.action { |n| format!("r{n}") } else { |lane: usize| AXES[lane].into() };
        self.define_all(&effect.results, call(name, &args.iter().collect::<Vec<_>>()), member, out);
    }

    fn cell(&mut self, access: CellAccess, args: &[Expression], results: &[Value], out: &mut Vec<Statement>) {
        let array = &self.globals.arrays[access.array as usize];
        let name = &self.globals.array_names[&access.array];
        let (place, args) = match args.split_last().filter(|_| array.space == ArraySpace::Slots) {
            Some((slot, args)) => (format!("{name}[{}].cells[{}]", slot.text, args[0].text), args),
            None => (format!("{name}[{}]", args[0].text), args),
        };
        let signed = |arg: &Expression| if array.signed { arg.signed(array.ty) } else { arg.clone() };
        let unsigned = |read: Expression| if array.signed { call(type_name(array.ty), &[&read]) } else { read };
        let operands: Vec<Expression> = args[1..].iter().map(signed).collect();
        let pointer = Expression::atom(format!("&{place}"));
        let atomic = |name: &str| call(name, &[&pointer].into_iter().chain(&operands).collect::<Vec<_>>());
        let read = match access.op {
            CellOp::Store if array.holds_shorts() => {
                return out.push(line(format!("{place} = u16({});", operands[0].text)));
            }
            CellOp::Load if array.holds_shorts() => call("u32", &[&Expression::atom(place)]),
            CellOp::Store if array.atomic => return out.push(line(atomic("atomicStore").text + ";")),
            CellOp::Store if array.lanes == 1 => return out.push(line(format!("{place} = {};", operands[0].text))),
            CellOp::Store => {
                let vector = call(&format!("vec{}", array.lanes), &operands.iter().collect::<Vec<_>>());
                return out.push(line(format!("{place} = {};", vector.text)));
            }
            CellOp::Load if array.atomic => atomic("atomicLoad"),
            CellOp::Load => Expression::atom(place),
            CellOp::LoadPart => unreachable!("lowering leaves no load of a part"),
            CellOp::LoadLane => Expression::atom(format!("{place}[{}]", operands[0].text)),
            CellOp::Atomic(Atomic::CompareExchange) => {
                let attempt = self.names.claim("attempt");
                self.spelled[results[0].index()] = unsigned(Expression::atom(format!("{attempt}.old_value")));
                self.spelled[results[1].index()] = Expression::atom(format!("{attempt}.exchanged"));
                return out
                    .push(line(format!("let {attempt} = {};", atomic(atomic_function(Atomic::CompareExchange)).text)));
            }
            CellOp::Atomic(op) => atomic(atomic_function(op)),
        };
        self.define_all(results, unsigned(read), |lane| AXES[lane].into(), out);
    }

    fn control(&mut self, control: &'a Control, tail: &[JumpTarget], out: &mut Vec<Statement>) {
        let label = control.label;
        self.declare_variables(control, out);
        let is_native = matches!(control.kind, ControlKind::Loop { .. } | ControlKind::Switch { .. });
        let breakable = is_native || self.jumped_to[label.index()];
        if breakable {
            self.breakables.push(Breakable { label, is_loop: control.is_loop(), passing: BTreeSet::new() });
        }
        let mut statements = self.arms(control, tail);
        if !breakable {
            return out.append(&mut statements);
        }
        if !is_native {
            statements = vec![braced("switch 0", vec![braced("default", statements)])];
        }
        out.extend(self.flags.get(&(label, false)).map(|flag| line(format!("var {flag} = false;"))));
        out.append(&mut statements);
        for target in self.breakables.pop().into_iter().flat_map(|breakable| breakable.passing) {
            let jump = self.jump(target).unwrap_or("break;");
            out.push(braced(format!("if {}", self.flags[&target]), vec![line(jump)]));
        }
    }

    fn declare_variables(&mut self, control: &Control, out: &mut Vec<Statement>) {
        if let ControlKind::Loop { params, inits, .. } = &control.kind {
            for (&param, &init) in params.iter().zip(inits) {
                let init = self.spell(init);
                out.push(line(format!("var {} = {};", self.claim(param), init.text)));
            }
        }
        for &result in &control.results {
            match self.flow.incoming(result)[..] {
                // A loop's variable keeps its last value.
                [first, ref rest @ ..]
                    if control.params().contains(&first) && rest.iter().all(|&other| other == first) =>
                {
                    self.spelled[result.index()] = self.spell(first);
                }
                _ => out.push(line(format!("var {}: {};", self.claim(result), type_name(self.function.ty(result))))),
            }
        }
    }

    fn arms(&mut self, control: &'a Control, tail: &[JumpTarget]) -> Vec<Statement> {
        let mut arms: Vec<Vec<Statement>> = control.arms.iter().map(|arm| self.region(arm, tail)).collect();
        let mut last = arms.pop().unwrap_or_default();
        match &control.kind {
            ControlKind::Block => last,
            ControlKind::If(condition) => match (self.spell(*condition), arms.remove(0)) {
                (condition, first) if first.is_empty() => vec![Statement::If(condition.negated().text, last, first)],
                (condition, first) => vec![Statement::If(condition.text, first, last)],
            },
            ControlKind::Switch { selector, cases } => {
                let head = |case: &[u32]| case.iter().map(|value| format!("{value}u")).collect::<Vec<_>>().join(", ");
                let cases = cases.iter().zip(arms).filter(|(case, _)| !case.is_empty());
                let clauses = cases.map(|(case, arm)| braced(format!("case {}", head(case)), arm));
                let clauses = clauses.chain([braced("default", last)]).collect();
                vec![braced(format!("switch {}", self.spell(*selector).text), clauses)]
            }
            ControlKind::Loop { .. } => {
                if let Some(flag) = self.flags.get(&(control.label, true)) {
                    last.insert(0, line(format!("var {flag} = false;")));
                }
                // Browsers refuse a loop with no way out.
                if !self.flow.place(control.label).exits.iter().any(|(exit, _)| matches!(exit, Exit::Break(..))) {
                    last.insert(0, braced("if false", vec![line("break;")]));
                }
                vec![braced("loop", last)]
            }
        }
    }

    fn exit(&mut self, exit: &Exit, tail: &[JumpTarget], out: &mut Vec<Statement>) {
        let Some(target @ (label, repeats)) = jump_target(exit) else { return };
        let values = self.spell_all(exit.values());
        let Some(control) = self.flow.place(label).control else {
            return match &values[..] {
                [] if tail.contains(&target) => {}
                [] => out.push(line("return;")),
                [only] => out.push(line(format!("return {};", only.text))),
                _ => {
                    let results =
                        call(&self.globals.functions[&self.function.name].1, &values.iter().collect::<Vec<_>>());
                    out.push(line(format!("return {};", results.text)));
                }
            };
        };
        self.assign(if repeats { control.params() } else { &control.results }, values, out);
        if !tail.contains(&target) {
            let jump = self.jump(target).unwrap_or_else(|| {
                let wanted = if repeats { "repeating" } else { "leaving" };
                let flag = self.flags.entry(target).or_insert_with(|| self.names.claim(wanted));
                out.push(line(format!("{flag} = true;")));
                "break;"
            });
            out.push(line(jump));
        }
    }

    /// The statement that reaches a target from here. Without one, the jump is noted as passing the nearest breakable.
    fn jump(&mut self, target @ (label, repeats): JumpTarget) -> Option<&'static str> {
        let nearest = self.breakables.iter().rev().find(|breakable| breakable.is_loop || !repeats)?;
        if nearest.label == label {
            return Some(if repeats { "continue;" } else { "break;" });
        }
        self.breakables.last_mut()?.passing.insert(target);
        None
    }

    /// Assigns to several variables as if at once.
    fn assign(&mut self, variables: &[Value], values: Vec<Expression>, out: &mut Vec<Statement>) {
        let (mut assigned, mut assignments) = (FxHashSet::default(), Vec::new());
        for (&variable, Expression { mut text, .. }) in variables.iter().zip(values) {
            let name = self.spell(variable).text;
            if name == text {
                continue;
            }
            if text.split(|c: char| c != '_' && !c.is_ascii_alphanumeric()).any(|word| assigned.contains(word)) {
                let next = self.names.claim(&format!("next_{name}"));
                out.push(line(format!("let {next} = {text};")));
                text = next;
            }
            assignments.push(line(format!("{name} = {text};")));
            assigned.insert(name);
        }
        out.append(&mut assignments);
    }
}

fn atomic_function(op: Atomic) -> &'static str {
    match op {
        Atomic::Add => "atomicAdd",
        Atomic::Sub => "atomicSub",
        Atomic::UMin | Atomic::SMin => "atomicMin",
        Atomic::UMax | Atomic::SMax => "atomicMax",
        Atomic::And => "atomicAnd",
        Atomic::Or => "atomicOr",
        Atomic::Xor => "atomicXor",
        Atomic::Exchange => "atomicExchange",
        Atomic::CompareExchange => "atomicCompareExchangeWeak",
    }
}

fn subgroup_function(op: Subgroup) -> &'static str {
    match op {
        Subgroup::Reduce(Op::And) => "subgroupAnd",
        Subgroup::Reduce(Op::Or) => "subgroupOr",
        Subgroup::Reduce(Op::Xor) => "subgroupXor",
        Subgroup::Reduce(Op::UMin | Op::SMin | Op::FMin) => "subgroupMin",
        Subgroup::Reduce(Op::UMax | Op::SMax | Op::FMax) => "subgroupMax",
        Subgroup::Reduce(_) => "subgroupAdd",
        Subgroup::InclusiveAdd => "subgroupInclusiveAdd",
        Subgroup::ExclusiveAdd => "subgroupExclusiveAdd",
        Subgroup::Shuffle => "subgroupShuffle",
        Subgroup::Ballot => "subgroupBallot",
        Subgroup::Barrier => "subgroupBarrier",
    }
}
