//! Builds the IR of a checked program.
//!
//! A vector is a list of lanes. Every variable is a private object, for the optimiser to promote. The value of a
//! struct is a pointer to a fresh private copy; a function that returns one takes a pointer to its result first.

mod expression;
mod int128;
mod isolate;
mod jump;
mod memory;
mod statement;
mod switch;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use self::jump::Route;
use crate::front::builtins::Flags;
use crate::front::c::check::tree::{self, Position};
use crate::front::c::types::Type;
use crate::front::options::Options;
use crate::front::source::{SourceMap, Span};
use crate::ir::{self, Builder, Label, Ty, Value, Values};

/// Translates the functions that other units can call, and those that they call. Large headers define many more.
pub fn generate(program: tree::Program, options: &Options, sources: &SourceMap) -> ir::Module {
    let is_exported = |function: &tree::Function| !function.is_static && (function.is_kernel || !function.is_inline);
    let mut wanted: Vec<usize> =
        (0..program.functions.len()).rev().filter(|&i| is_exported(&program.functions[i])).collect();
    let mut built = BTreeMap::new();
    while let Some(index) = wanted.pop() {
        let function = &program.functions[index];
        let Some(body) = function.body.as_ref().filter(|_| !built.contains_key(&index)) else { continue };
        let (mut translated, callees) = Generator::new(&program, function, body, options, sources).run();
        translated.exported = is_exported(function);
        translated.relaxed_math = options.relaxed_math();
        built.insert(index, translated);
        wanted.extend(callees);
    }
    let functions = built.into_values().collect();
    let defined = program.constants.into_iter().filter(|constant| constant.is_defined);
    ir::Module { functions, globals: defined.map(|constant| constant.global).collect(), channels: program.channels }
}

fn lane_types(ty: Type) -> Vec<Ty> {
    vec![ty.lane_type(); ty.lanes().into()]
}

/// The types of a function's IR results.
fn result_types(ty: Type) -> Vec<Ty> {
    if ty.is_aggregate() { Vec::new() } else { lane_types(ty) }
}

/// Builds one function.
struct Generator<'a> {
    program: &'a tree::Program,
    function: &'a tree::Function,
    body: &'a tree::Body,
    flags: Flags,
    /// Contraction is off, and the build options do not allow the driver's algebra.
    isolates_floats: bool,
    sources: &'a SourceMap,
    b: Builder,
    /// The address of each variable.
    variables: Vec<Value>,
    /// What `ExprKind::Previous` and `ExprKind::Operand` stand for.
    previous: Values,
    operand: Values,
    break_target: Label,
    continue_target: Label,
    /// How each `goto` in the constructs now open gets on its way.
    routes: FxHashMap<Position, Route>,
    /// The address of the variable that holds the label being sought, or 0. See [`jump`].
    seeking: Value,
    /// The labels that are reached by seeking.
    sought: FxHashSet<Position>,
    callees: Vec<usize>,
}

impl<'a> Generator<'a> {
    fn new(
        program: &'a tree::Program,
        function: &'a tree::Function,
        body: &'a tree::Body,
        options: &Options,
        sources: &'a SourceMap,
    ) -> Self {
        let result_pointer = function.result.is_aggregate().then_some(Ty::Ptr);
        let params: Vec<Ty> =
            result_pointer.into_iter().chain(function.parameters.iter().flat_map(|&ty| lane_types(ty))).collect();
        Self {
            program,
            function,
            body,
            flags: options.builtins,
            isolates_floats: body.forbids_contraction && !options.relaxed_math(),
            sources,
            b: Builder::new(function.symbol.clone(), &params, &result_types(function.result)),
            variables: Vec::new(),
            previous: Values::new(),
            operand: Values::new(),
            break_target: ir::Function::RETURN,
            continue_target: ir::Function::RETURN,
            routes: FxHashMap::default(),
            seeking: Value::default(),
            sought: FxHashSet::default(),
            callees: Vec::new(),
        }
    }

    /// Also gives the functions that it calls.
    fn run(mut self) -> (ir::Function, Vec<usize>) {
        let mut params = self.b.params().to_vec().into_iter().skip(self.function.result.is_aggregate().into());
        for (index, variable) in self.body.variables.iter().enumerate() {
            let is_parameter = index < self.function.parameters.len();
            let lanes: Values =
                params.by_ref().take(if is_parameter { variable.ty.lanes().into() } else { 0 }).collect();
            lanes.iter().for_each(|&lane| self.b.name(lane, &variable.name));
            if is_parameter && variable.ty.is_aggregate() {
                self.variables.push(lanes[0]);
                continue;
            }
            let storage = if variable.space == ir::Space::Local { ir::Storage::Local } else { ir::Storage::Private };
            let address = self.b.variable(variable.name.clone(), storage, self.program.types.size(variable.ty));
            self.variables.push(address);
            if is_parameter {
                self.store(self.private(address, variable.ty), variable.ty, &lanes);
            }
        }
        if self.body.sources.len() > 1 {
            self.seeking = self.b.variable("seeking".into(), ir::Storage::Private, 4);
            self.seek_label(0);
        }
        self.block(&self.body.block);
        (self.b.finish(), self.callees)
    }

    fn at(&mut self, span: Span) {
        self.b.set_line(self.sources.line(span));
    }
}
