//! Gathers the functions and constants that a kernel reaches, under names that are unique among them.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::resolve::{Definition, Resolver, Scope, in_library};
use crate::abi::SpecializeError;
use crate::ir::{Constants, Function, Global, Module, Symbol};

/// What one kernel has been found to reach.
pub(crate) struct Linker<'a> {
    pub resolver: Resolver<'a>,
    /// The linked name of each definition, by its module's address and its own name.
    names: FxHashMap<(*const Module, Symbol), Symbol>,
    taken: FxHashSet<Symbol>,
    functions: FxHashMap<Symbol, Rc<Function>>,
    pub constants: Constants,
}

pub(super) fn unsupported<T>(message: String) -> Result<T, SpecializeError> {
    Err(SpecializeError::Unsupported(message))
}

impl<'a> Linker<'a> {
    pub fn new(modules: &'a [Arc<Module>]) -> Linker<'a> {
        let (names, taken, functions, constants) = Default::default();
        Linker { resolver: Resolver::new(modules), names, taken, functions, constants }
    }

    /// The function with this linked name.
    pub fn function(&self, name: &Symbol) -> &Function {
        &self.functions[name]
    }

    /// The linked name of a definition that has been imported.
    pub fn linked_name(&self, scope: Scope, name: &Symbol) -> Option<&Symbol> {
        self.names.get(&(std::ptr::from_ref(scope.module), name.clone()))
    }

    fn claim_name(&mut self, scope: Scope, name: &Symbol) -> Symbol {
        let unique =
            if self.taken.contains(name) { format!("{name}.{}", self.taken.len()).into() } else { name.clone() };
        self.taken.insert(unique.clone());
        self.names.insert((std::ptr::from_ref(scope.module), name.clone()), unique.clone());
        unique
    }

    /// Imports a constant and those that it points into, and gives its linked name.
    pub(super) fn import_constant(&mut self, from: Scope<'a>, name: &Symbol) -> Result<Symbol, SpecializeError> {
        let Some(Definition { scope, item }) = self.resolver.constant(from, name) else {
            return unsupported(format!("the constant `{name}` is not defined"));
        };
        if let Some(known) = self.linked_name(scope, name) {
            return Ok(known.clone());
        }
        let mut global = Global { name: self.claim_name(scope, name), ..item.clone() };
        for (_, target) in &mut global.pointers {
            *target = self.import_constant(scope, target)?;
        }
        let linked = global.name.clone();
        self.constants.insert(linked.clone(), global);
        Ok(linked)
    }
}

/// Imports functions on demand. The pipeline implements it, since an imported function goes through passes.
pub(crate) trait Importer<'a> {
    fn linker(&mut self) -> &mut Linker<'a>;

    /// Takes a function from the front end's form to the linked one, under its linked name.
    fn prepare(&mut self, source: Definition<'a, Function>, name: Symbol) -> Result<Function, SpecializeError>;

    fn import(&mut self, source: Definition<'a, Function>) -> Result<Rc<Function>, SpecializeError> {
        let (linker, name) = (self.linker(), &source.item.name);
        if let Some(known) = linker.linked_name(source.scope, name) {
            return linker.functions.get(known).cloned().map_or_else(|| unsupported(format!("`{name}` recurses")), Ok);
        }
        let linked_name = linker.claim_name(source.scope, name);
        let function = Rc::new(self.prepare(source, linked_name.clone())?);
        self.linker().functions.insert(linked_name, function.clone());
        Ok(function)
    }

    /// Imports a function of the built-in library, and gives its linked name.
    fn routine(&mut self, name: &str) -> Result<Symbol, SpecializeError> {
        let Some(source) = in_library(name) else {
            return unsupported(format!("the built-in library has no `{name}`"));
        };
        Ok(self.import(source)?.name.clone())
    }
}
