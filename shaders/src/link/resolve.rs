//! Finds the definition that a symbol names: in its own module, then among the units' exports, then in the library.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::front::library;
use crate::ir::{Function, Global, Module, Symbol};

/// The module in which a symbol is used or defined.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub module: &'a Module,
    /// The unit's index; `None` in the built-in library.
    pub unit: Option<usize>,
}

/// A function or a global, with its module.
pub(crate) struct Definition<'a, T> {
    pub scope: Scope<'a>,
    pub item: &'a T,
}

impl<T> Clone for Definition<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Definition<'_, T> {}

/// A unit's own symbols have its index, and exported ones also `None`.
type Table<'a, T> = FxHashMap<(Option<usize>, Symbol), Definition<'a, T>>;

pub(crate) struct Resolver<'a> {
    units: usize,
    functions: Table<'a, Function>,
    globals: Table<'a, Global>,
    /// The exports that an earlier unit has too, each with its unit.
    pub duplicates: Vec<(usize, Symbol)>,
}

/// Gives false if the name is exported twice.
fn define<'a, T>(table: &mut Table<'a, T>, name: &Symbol, exported: bool, definition: Definition<'a, T>) -> bool {
    table.insert((definition.scope.unit, name.clone()), definition);
    !exported || table.insert((None, name.clone()), definition).is_none()
}

fn look_up<'a, T>(table: &Table<'a, T>, unit: usize, name: &Symbol) -> Option<Definition<'a, T>> {
    [Some(unit), None].into_iter().find_map(|owner| table.get(&(owner, name.clone())).copied())
}

fn in_library_module<'a>(module: &'a Module, name: &str) -> Option<Definition<'a, Function>> {
    let item = module.functions.iter().find(|function| &*function.name == name)?;
    Some(Definition { scope: Scope { module, unit: None }, item })
}

/// A function of the built-in library, whose file is compiled if it has not been.
pub(super) fn in_library<'a>(name: &str) -> Option<Definition<'a, Function>> {
    in_library_module(library::function(name)?, name)
}

impl<'a> Resolver<'a> {
    pub fn new(modules: &'a [Arc<Module>]) -> Resolver<'a> {
        let (mut functions, mut globals, mut duplicates) = (Table::default(), Table::default(), Vec::new());
        for (unit, module) in modules.iter().enumerate() {
            let scope = Scope { module, unit: Some(unit) };
            for item in &module.functions {
                if !define(&mut functions, &item.name, item.exported, Definition { scope, item }) {
                    duplicates.push((unit, item.name.clone()));
                }
            }
            for item in &module.globals {
                if !define(&mut globals, &item.name, item.exported, Definition { scope, item }) {
                    duplicates.push((unit, item.name.clone()));
                }
            }
        }
        Resolver { units: modules.len(), functions, globals, duplicates }
    }

    pub fn kernel(&self, name: &Symbol) -> Option<Definition<'a, Function>> {
        let mut owners = std::iter::once(None).chain((0..self.units).map(Some));
        owners.find_map(|owner| self.functions.get(&(owner, name.clone())).copied())
    }

    /// The function that a unit calls, if the user's code defines it.
    pub fn user_function(&self, unit: usize, name: &Symbol) -> Option<Definition<'a, Function>> {
        look_up(&self.functions, unit, name)
    }

    pub fn function(&self, from: Scope<'a>, name: &Symbol) -> Option<Definition<'a, Function>> {
        let found = match from.unit {
            Some(unit) => self.user_function(unit, name),
            None => in_library_module(from.module, name),
        };
        found.or_else(|| in_library(name))
    }

    pub fn global(&self, from: Scope<'a>, name: &Symbol) -> Option<Definition<'a, Global>> {
        let Some(unit) = from.unit else {
            let item = from.module.globals.iter().find(|global| global.name == *name)?;
            return Some(Definition { scope: from, item });
        };
        look_up(&self.globals, unit, name)
    }
}
