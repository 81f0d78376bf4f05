//! Gathers the functions and globals that a kernel reaches, under names that are unique among them.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{GlobalMap, Home, definitions};
use super::resolve::{Definition, Resolver, Scope, in_library};
use crate::abi::SpecializeError;
use crate::ir::{Constant, Constants, Function, Global, Module, Object, Storage, Symbol};

/// What one kernel has been found to reach.
pub(crate) struct Linker<'a> {
    pub resolver: Resolver<'a>,
    pub globals: GlobalMap,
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
    pub fn new(modules: &'a [Arc<Module>]) -> Result<Linker<'a>, SpecializeError> {
        let (names, taken, functions, constants) = Default::default();
        let (resolver, globals) = (Resolver::new(modules), GlobalMap::of(modules));
        let mut linker = Linker { resolver, globals, names, taken, functions, constants };
        // Another kernel may have left any constant's address in a variable.
        if linker.globals.variable_bytes > 0 {
            for Definition { scope, item } in definitions(modules) {
                linker.import_global(scope, &item.name)?;
            }
        }
        Ok(linker)
    }

    /// The function with this linked name.
    pub fn function(&self, name: &Symbol) -> &Function {
        &self.functions[name]
    }

    /// The linked name of a definition that has been imported.
    pub fn linked_name(&self, scope: Scope, name: &Symbol) -> Option<&Symbol> {
        self.names.get(&(std::ptr::from_ref(scope.module), name.clone()))
    }

    /// A name like this one that nothing has yet.
    pub fn unique_name(&mut self, name: &Symbol) -> Symbol {
        let (mut unique, mut number) = (name.clone(), self.taken.len());
        // SPIR-V's functions have such numbers too.
        while !self.taken.insert(unique.clone()) {
            unique = format!("{name}.{number}").into();
            number += 1;
        }
        unique
    }

    fn claim_name(&mut self, scope: Scope, name: &Symbol) -> Symbol {
        let unique = self.unique_name(name);
        self.names.insert((std::ptr::from_ref(scope.module), name.clone()), unique.clone());
        unique
    }

    /// Imports a global, with the constants that a constant points into, and gives it under its linked name.
    pub(super) fn import_global(&mut self, from: Scope<'a>, name: &Symbol) -> Result<Object, SpecializeError> {
        let Some(definition @ Definition { scope, item }) = self.resolver.global(from, name) else {
            return unsupported(format!("the variable `{name}` is not defined"));
        };
        let known = self.linked_name(scope, name).cloned();
        let name = known.clone().unwrap_or_else(|| self.claim_name(scope, name));
        let tag = match self.globals.home(definition) {
            Some(Home::Variable(offset)) => {
                return Ok(Object { name, storage: Storage::Variable(offset as u32), size: item.bytes.len() as u32 });
            }
            Some(Home::Constant(tag)) => tag,
            None => self.globals.free_tag + self.taken.len() as u32,
        };
        if known.is_none() {
            let mut global = Global { name: name.clone(), ..item.clone() };
            for (_, target) in &mut global.pointers {
                *target = self.import_global(scope, target)?.name;
            }
            self.constants.insert(name.clone(), Constant { global, tag });
        }
        Ok(Object { name, storage: Storage::Constant, size: 0 })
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
