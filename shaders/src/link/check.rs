//! The checks on a whole program: what is used is defined once, no kernel recurses, and inlining and nesting stay
//! in bounds.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::GlobalMap;
use super::resolve::{Definition, Resolver, Scope};
use crate::abi::{KernelInfo, SpecializeError};
use crate::front::Unit;
use crate::front::diagnostic::BuildLog;
use crate::ir::{Action, Effect, Function, Global, Module, Node, Region, Storage, Symbol};
use crate::limits;
use crate::target::Target;

/// Control flow no deeper than this always fits a shader: a construct takes three braces at most, and lowering adds
/// fewer than forty.
const SHALLOW: usize = 28;

/// A function, by the index of its unit and its name.
type Id<'a> = (usize, &'a Symbol);

/// Tries to make a shader of a kernel.
type Translate<'t> = &'t (dyn Fn(&KernelInfo, &Target) -> Result<(), SpecializeError> + Sync);

/// What one function and all that it calls add up to.
#[derive(Clone, Copy, Default)]
struct Totals {
    operations: usize,
    call_depth: usize,
    /// Constructs inside one another.
    nesting: usize,
    uses_channels: bool,
}

struct Checker<'a> {
    units: &'a [Unit],
    is_library: bool,
    /// One for each unit, since a place means something only in its own.
    logs: Vec<BuildLog>,
    forbids_recursion: bool,
    resolver: Resolver<'a>,
    /// `None` while its callees are being visited.
    totals: FxHashMap<Id<'a>, Option<Totals>>,
}

/// Gives the kernels of `units`, or the log of errors. A library may leave symbols undefined.
pub(crate) fn check(
    units: &[Unit],
    modules: &[Arc<Module>],
    is_library: bool,
    translate: Translate,
) -> Result<Vec<KernelInfo>, String> {
    let mut checker = Checker {
        units,
        is_library,
        logs: units.iter().map(|_| BuildLog::default()).collect(),
        forbids_recursion: true,
        resolver: Resolver::new(modules),
        totals: FxHashMap::default(),
    };
    for (unit, name) in std::mem::take(&mut checker.resolver.duplicates) {
        if !units[unit].link_once.contains(&name) {
            checker.error(unit, &name, format!("'{name}' is defined in more than one of the linked programs"));
        }
    }
    // Kernels come first, since only the recursion that they reach is an error.
    for (unit, Unit { kernels, .. }) in units.iter().enumerate() {
        for kernel in kernels {
            checker.measure(checker.kernel(unit, kernel), &mut Vec::new());
        }
    }
    checker.forbids_recursion = false;
    for (unit, module) in modules.iter().enumerate() {
        for function in &module.functions {
            checker.measure((unit, &function.name), &mut Vec::new());
        }
        for (_, target) in module.globals.iter().flat_map(|global| &global.pointers) {
            if checker.lacks_global(unit, target) {
                checker.undefined(unit, target);
            }
        }
    }
    let limit = limits::MAX_VARIABLE_BYTES;
    let ends_beyond = |&(global, offset): &(Definition<Global>, u64)| offset + global.item.bytes.len() as u64 > limit;
    if let Some((Definition { scope, item }, _)) = GlobalMap::of(modules).variables(modules).find(ends_beyond) {
        let message = format!("the program's variables take more than {} MiB", limit >> 20);
        checker.error(scope.unit.unwrap_or(0), &item.name, message);
    }
    let (mut kernels, mut deep) = (Vec::new(), Vec::new());
    for (unit, kernel) in
        units.iter().enumerate().flat_map(|(index, unit)| unit.kernels.iter().map(move |k| (index, k)))
    {
        let id = checker.kernel(unit, kernel);
        let totals = checker.totals[&id].unwrap_or_default();
        let is_stepped = kernel.is_stepped || totals.uses_channels;
        deep.extend((totals.nesting > SHALLOW && !is_library).then_some((unit, kernels.len())));
        let local_bytes = checker.check_kernel(id);
        kernels.push(KernelInfo { local_bytes, is_stepped, operations: totals.operations, ..kernel.clone() });
    }
    if !checker.has_errors() {
        // Only translation shows whether a deeply nested kernel fits a shader.
        for (unit, kernel) in deep.into_iter().map(|(unit, index)| (unit, &kernels[index])) {
            if let Err(error) = translate(kernel, &units[unit].target) {
                checker.error(
                    unit,
                    &kernel.name.as_str().into(),
                    format!("'{}' cannot be built: {error}", kernel.name),
                );
            }
        }
    }
    if checker.has_errors() {
        return Err(checker.logs.into_iter().zip(units).map(|(log, unit)| log.render(&unit.sources)).collect());
    }
    Ok(kernels)
}

/// Visits every effect with the number of constructs around it, and gives the greatest such number in the region.
fn walk_nested<'a>(region: &'a Region, level: usize, visit: &mut impl FnMut(&'a Effect, usize)) -> usize {
    let mut deepest = level;
    for node in &region.nodes {
        match node {
            Node::Let(_) => {}
            Node::Effect(effect) => visit(effect, level),
            Node::Control(control) => {
                deepest = control.arms.iter().map(|arm| walk_nested(arm, level + 1, visit)).fold(deepest, usize::max);
            }
        }
    }
    deepest
}

impl<'a> Checker<'a> {
    fn kernel(&self, unit: usize, kernel: &KernelInfo) -> Id<'a> {
        self.resolve(unit, &kernel.name.as_str().into()).expect("a kernel is a function of its unit")
    }

    fn has_errors(&self) -> bool {
        self.logs.iter().any(BuildLog::has_errors)
    }

    fn function(&self, (unit, name): Id) -> &'a Function {
        self.resolver.user_function(unit, name).expect("an id names a definition").item
    }

    fn error(&mut self, unit: usize, symbol: &Symbol, message: String) {
        self.logs[unit].error(self.units[unit].places.get(symbol).copied().unwrap_or_default(), message);
    }

    fn undefined(&mut self, unit: usize, symbol: &Symbol) {
        if !self.is_library {
            self.error(unit, symbol, format!("'{symbol}' is used but never defined"));
        }
    }

    fn lacks_global(&self, unit: usize, name: &Symbol) -> bool {
        self.resolver.global(Scope { module: &self.units[unit].module, unit: Some(unit) }, name).is_none()
    }

    fn resolve(&self, unit: usize, symbol: &Symbol) -> Option<Id<'a>> {
        let definition = self.resolver.user_function(unit, symbol)?;
        Some((definition.scope.unit?, &definition.item.name))
    }

    /// Visits a function's callees depth first. `path` holds its callers.
    fn measure(&mut self, id: Id<'a>, path: &mut Vec<Id<'a>>) -> Totals {
        let function = self.function(id);
        match self.totals.get(&id) {
            Some(&Some(totals)) => return totals,
            Some(None) if !self.forbids_recursion => return Totals::default(),
            Some(None) => {
                let cycle = path.iter().skip_while(|&&caller| caller != id).chain([&id]);
                let names: Vec<&str> = cycle.map(|&id| &*self.function(id).name).collect();
                self.error(id.0, &function.name, format!("OpenCL C does not allow recursion: {}", names.join(" -> ")));
                return Totals::default();
            }
            None if path.len() > limits::MAX_NESTING => return Totals { call_depth: path.len(), ..Totals::default() },
            None => {}
        }
        self.totals.insert(id, None);
        path.push(id);
        let mut totals = Totals { operations: function.body.size(), ..Totals::default() };
        let own_nesting = walk_nested(&function.body, 1, &mut |effect, level| {
            totals.uses_channels |= matches!(effect.action, Action::Transfer(..));
            let Action::Call(symbol) = &effect.action else { return };
            let Some(callee) = self.resolve(id.0, symbol) else { return };
            let defined = self.function(callee);
            if function.types(&effect.args) != defined.types(&defined.params)
                || *function.types(&effect.results) != *defined.results
            {
                self.error(id.0, symbol, format!("'{symbol}' is defined with other types than it is declared with"));
            }
            let inner = self.measure(callee, path);
            totals = Totals {
                operations: totals.operations.saturating_add(inner.operations),
                call_depth: totals.call_depth.max(inner.call_depth + 1),
                nesting: totals.nesting.max(level + inner.nesting),
                uses_channels: totals.uses_channels || inner.uses_channels,
            };
        });
        totals.nesting = totals.nesting.max(own_nesting);
        path.pop();
        self.totals.insert(id, Some(totals));
        totals
    }

    /// Checks all that a kernel reaches, and gives the size of the `__local` variables there.
    fn check_kernel(&mut self, kernel: Id<'a>) -> u32 {
        let (name, totals) = (&self.function(kernel).name, self.totals[&kernel].unwrap_or_default());
        if totals.call_depth > limits::MAX_NESTING {
            self.error(
                kernel.0,
                name,
                format!("the calls in '{name}' are nested more than {} deep", limits::MAX_NESTING),
            );
        } else if totals.operations > limits::MAX_INLINED_OPERATIONS {
            let limit = limits::MAX_INLINED_OPERATIONS;
            self.error(kernel.0, name, format!("'{name}' has more than {limit} operations once its calls are inlined"));
        }
        let (mut seen, mut queue, mut local_bytes) = (FxHashSet::from_iter([kernel]), vec![kernel], 0u32);
        let mut private_bytes = 0;
        while let Some(id @ (unit, _)) = queue.pop() {
            let (function, mut undefined) = (self.function(id), Vec::new());
            function.body.effects(&mut |effect| {
                let Action::Call(symbol) = &effect.action else { return };
                match self.resolve(unit, symbol) {
                    Some(callee) => queue.extend(seen.insert(callee).then_some(callee)),
                    // What the source did not name is a part of the built-in library.
                    None => undefined.extend(self.units[unit].places.contains_key(symbol).then_some(symbol)),
                }
            });
            let with = |storage: Storage| function.objects.iter().filter(move |object| object.storage == storage);
            undefined.extend(
                with(Storage::Constant).map(|object| &object.name).filter(|name| self.lacks_global(unit, name)),
            );
            local_bytes = with(Storage::Local).fold(local_bytes, |sum, object| sum.saturating_add(object.size));
            private_bytes += function.private_bytes();
            undefined.into_iter().for_each(|symbol| self.undefined(unit, symbol));
        }
        if private_bytes > limits::MAX_PRIVATE_BYTES as u64 {
            let limit = limits::MAX_PRIVATE_BYTES;
            self.error(
                kernel.0,
                name,
                format!("'{name}' has {private_bytes} bytes of private variables; the limit is {limit}"),
            );
        }
        local_bytes
    }
}
