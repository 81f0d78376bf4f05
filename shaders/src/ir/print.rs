//! Prints a function as text, for `WGCL_DUMP` and the snapshot tests.
//!
//! Values and labels are numbered in order of appearance, so the text does not depend on what was built and dropped.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::*;

/// A function with the arrays that its cell accesses name.
pub(crate) struct Listing<'a> {
    pub function: &'a Function,
    pub arrays: &'a [Array],
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&lowercase(self))
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Listing { function, arrays } = *self;
        let (values, labels, objects) = Default::default();
        let mut printer = Printer { function, arrays, out, values, labels, objects };
        let params = printer.declare(&function.params);
        let results =
            if function.results.is_empty() { String::new() } else { format!(" -> {}", list(&function.results)) };
        writeln!(printer.out, "fn {}({params}){results} {{", function.name)?;
        printer.memory()?;
        printer.region(&function.body, 1)?;
        writeln!(printer.out, "}}")
    }
}

struct Printer<'a> {
    function: &'a Function,
    arrays: &'a [Array],
    out: &'a mut dyn Write,
    values: FxHashMap<Value, usize>,
    labels: FxHashMap<Label, usize>,
    objects: FxHashMap<ObjectId, usize>,
}

fn lowercase(item: impl fmt::Debug) -> String {
    format!("{item:?}").to_lowercase()
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn number<K: std::hash::Hash + Eq>(numbers: &mut FxHashMap<K, usize>, key: K) -> usize {
    let next = numbers.len();
    *numbers.entry(key).or_insert(next)
}

fn access(MemoryAccess { space, align, volatile }: MemoryAccess) -> String {
    format!("{}{}.align{align}", if volatile { "volatile." } else { "" }, lowercase(space))
}

fn fences(Fences { local, global }: Fences) -> String {
    [(local, ".local"), (global, ".global")].into_iter().filter(|fence| fence.0).map(|fence| fence.1).collect()
}

fn operation(op: Op) -> String {
    match op {
        Op::Input(Input::Param(Param::Arg { index, word })) => format!("param.arg{index}.word{word}"),
        Op::Input(Input::Param(param)) => format!("param.{}", lowercase(param)),
        Op::Input(input) => format!("input.{}", lowercase(input)),
        Op::WorkItem(query) => format!("workitem.{}", lowercase(query)),
        _ => lowercase(op),
    }
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, text: &str) -> fmt::Result {
        writeln!(self.out, "{:1$}{2}", "", 2 * depth, text.trim_end())
    }

    fn object(&mut self, id: ObjectId) -> String {
        format!("@{}.{}", self.function.objects[id.index()].name, number(&mut self.objects, id))
    }

    fn array(&self, index: u32) -> String {
        format!("${}.{index}", self.arrays.get(index as usize).map_or("?", |array| &array.name))
    }

    /// Declares the objects and arrays in use.
    fn memory(&mut self) -> fmt::Result {
        for id in self.function.live_objects() {
            let Object { storage, size, .. } = &self.function.objects[id.index()];
            let size = if *size > 0 { format!(", {size} bytes") } else { String::new() };
            let text = format!("{}: {}{size}", self.object(id), lowercase(storage));
            self.line(1, &text)?;
        }
        for index in self.function.used_arrays() {
            let Some(array) = self.arrays.get(index as usize) else { continue };
            let atomic = if array.atomic { "atomic " } else { "" };
            let lanes = if array.lanes > 1 { format!("x{}", array.lanes) } else { String::new() };
            let length = if array.bytes > 0 { array.cells().to_string() } else { String::new() };
            let (name, space) = (self.array(index), lowercase(array.space));
            self.line(1, &format!("{name}: {space}, {atomic}{}{lanes}[{length}]", array.ty))?;
        }
        Ok(())
    }

    fn value(&mut self, value: Value) -> String {
        let ty = self.function.ty(value);
        match self.function.def(value) {
            Def::Const(bits) if ty == Ty::Bool => (bits != 0).to_string(),
            Def::Const(bits) if ty.is_float() => format!("{:?}", float_of(ty, bits)),
            Def::Const(bits) if ty.signed(bits).unsigned_abs() <= 0xffff => ty.signed(bits).to_string(),
            Def::Const(bits) => format!("{bits:#x}"),
            Def::Address(object) => self.object(object),
            _ => {
                let name = self.function.name_of(value).map_or(String::new(), |name| format!("{name}."));
                format!("%{name}{}", number(&mut self.values, value))
            }
        }
    }

    fn values(&mut self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.value(value)))
    }

    /// Values with their types, and with the ranges that do not follow from their operands.
    fn declare(&mut self, values: &[Value]) -> String {
        list(values.iter().map(|&value| {
            let (ty, Range { low, high }) = (self.function.ty(value), self.function.range(value));
            let is_stated = self.function.operands(value).is_empty() && high - low < ty.mask().into() && ty.is_int();
            let range = if is_stated { format!(" in {low}..={high}") } else { String::new() };
            format!("{}: {ty}{range}", self.value(value))
        }))
    }

    fn label(&mut self, label: Label) -> String {
        format!("L{}", number(&mut self.labels, label))
    }

    fn action(&self, action: &Action) -> String {
        match action {
            Action::Load(from) => format!("load.{}", access(*from)),
            Action::Store(to) => format!("store.{}", access(*to)),
            Action::Copy { size, to, from } => format!("copy.{}.{} {size} bytes", access(*to), access(*from)),
            Action::Zero { size, to } => format!("zero.{} {size} bytes", access(*to)),
            Action::Atomic(op, space) => format!("atomic.{}.{}", lowercase(op), lowercase(space)),
            Action::Barrier(ordered) => format!("barrier{}", fences(*ordered)),
            Action::Fence(ordered) => format!("fence{}", fences(*ordered)),
            Action::Call(callee) => format!("call {callee}"),
            Action::Sample(None) => "sample".into(),
            Action::Sample(Some(Sampling { arg, kind, repeats })) => {
                format!("sample.{}{} argument {arg}", lowercase(kind), if *repeats { ".repeat" } else { "" })
            }
            Action::Transfer(channel, transfer) => {
                let verb = if transfer.write { "write" } else { "read" };
                format!("channel.{}{verb} {}", if transfer.blocking { "" } else { "try_" }, channel.name)
            }
            Action::Cell(CellAccess { array, op }) => format!("cell.{} {}", lowercase(op), self.array(*array)),
            other => lowercase(other),
        }
    }

    fn region(&mut self, region: &Region, depth: usize) -> fmt::Result {
        for node in &region.nodes {
            let results = self.declare(node.results());
            let assigned = if results.is_empty() { results } else { results + " = " };
            let (what, operands) = match node {
                &Node::Let(value) => match self.function.def(value) {
                    Def::Op(op, _) => (operation(op), self.function.operands(value)),
                    _ => ("?".into(), &[][..]),
                },
                Node::Effect(effect) => (self.action(&effect.action), &effect.args[..]),
                Node::Control(control) => {
                    self.control(control, &assigned, depth)?;
                    continue;
                }
            };
            let operands = self.values(operands);
            self.line(depth, &format!("{assigned}{what} {operands}"))?;
        }
        let exit = match &region.exit {
            Exit::Break(Function::RETURN, _) => "return".into(),
            Exit::Break(label, _) => format!("break {}", self.label(*label)),
            Exit::Continue(label, _) => format!("continue {}", self.label(*label)),
            Exit::Unreachable => "unreachable".into(),
        };
        let values = self.values(region.exit.values());
        self.line(depth, &format!("{exit} {values}"))
    }

    fn control(&mut self, control: &Control, assigned: &str, depth: usize) -> fmt::Result {
        let label = self.label(control.label);
        let head = match &control.kind {
            ControlKind::Block => format!("block {label}"),
            ControlKind::If(condition) => format!("if {label} {}", self.value(*condition)),
            ControlKind::Switch { selector, cases } => format!("switch {label} {} {cases:?}", self.value(*selector)),
            ControlKind::Loop { params, inits, .. } => {
                let bind = |(&param, &init)| format!("{} = {}", self.declare(&[param]), self.value(init));
                format!("loop {label} ({})", list(params.iter().zip(inits).map(bind)))
            }
        };
        self.line(depth, &format!("{assigned}{head} {{"))?;
        for (position, arm) in control.arms.iter().enumerate() {
            let is_empty_else = position == 1 && control.arms.len() == 2 && arm.nodes.is_empty();
            if is_empty_else && arm.exit == Exit::Break(control.label, Values::new()) {
                break;
            }
            if position > 0 {
                self.line(depth, "} else {")?;
            }
            self.region(arm, depth + 1)?;
        }
        self.line(depth, "}")
    }
}
