//! Gathers the functions and constants that a kernel reaches, optimises each, and inlines those that WGSL cannot call.
//!
//! The calls that remain are pure: they take and give scalars, and touch no memory but their own and constants.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::library;
use crate::ir::*;
use crate::optimize::{Constants, optimize};
use crate::{SpecializeError, Target};

/// A function of so few nodes is inlined, so that ranges and constants flow through it.
const TINY: usize = 16;
/// WGSL allows 255 parameters, and emulation may double them.
const MOST_PARAMS: usize = 120;
const MOST_VALUES: usize = 8_000_000;

#[derive(Clone, Copy)]
struct Scope<'a> {
    module: &'a Module,
    is_library: bool,
}

struct Linked {
    function: Function,
    inline: bool,
}

pub(super) struct Linker<'a> {
    modules: &'a [Arc<Module>],
    target: &'a Target,
    check: bool,
    /// The linked name of each definition, by its module's address and its own name.
    names: FxHashMap<(*const Module, Symbol), Symbol>,
    taken: FxHashSet<Symbol>,
    functions: FxHashMap<Symbol, Rc<Linked>>,
    pub constants: Constants,
}

fn unsupported<T>(message: String) -> Result<T, SpecializeError> {
    Err(SpecializeError::Unsupported(message))
}

impl<'a> Linker<'a> {
    pub fn new(modules: &'a [Arc<Module>], target: &'a Target, check: bool) -> Linker<'a> {
        let (names, taken, functions, constants) = Default::default();
        Linker { modules, target, check, names, taken, functions, constants }
    }

    pub fn kernel(&mut self, name: &str) -> Result<Function, SpecializeError> {
        Ok(self.function(None, &name.into())?.function.clone())
    }

    /// The linked name of a function of the built-in library.
    pub fn routine(&mut self, name: &str) -> Result<Symbol, SpecializeError> {
        let Some(module) = library::function(name) else {
            return unsupported(format!("the built-in library has no `{name}`"));
        };
        Ok(self.function(Some(Scope { module, is_library: true }), &name.into())?.function.name.clone())
    }

    /// The function with this linked name.
    pub fn linked(&self, name: &Symbol) -> &Function {
        &self.functions[name].function
    }

    /// Looks in a symbol's own module, then among what the user's other modules export. `find` also says whether a
    /// definition is exported.
    fn resolve<T>(
        &self,
        from: Option<Scope<'a>>,
        find: impl Fn(&'a Module) -> Option<(&'a T, bool)>,
    ) -> Option<(Scope<'a>, &'a T)> {
        let own = from.and_then(|scope| Some((scope, find(scope.module)?.0)));
        let mut others = self.modules.iter().filter(|_| !from.is_some_and(|scope| scope.is_library));
        own.or_else(|| {
            others.find_map(|module| Some((Scope { module, is_library: false }, find(module).filter(|f| f.1)?.0)))
        })
    }

    /// A definition's name among all that are linked, and whether it is new.
    fn linked_name(&mut self, scope: Scope, name: &Symbol) -> (Symbol, bool) {
        let key = (std::ptr::from_ref(scope.module), name.clone());
        if let Some(known) = self.names.get(&key) {
            return (known.clone(), false);
        }
        let unique =
            if self.taken.contains(name) { format!("{name}.{}", self.taken.len()).into() } else { name.clone() };
        self.taken.insert(unique.clone());
        self.names.insert(key, unique.clone());
        (unique, true)
    }

    fn constant(&mut self, from: Scope<'a>, name: &Symbol) -> Result<Symbol, SpecializeError> {
        let find = |module: &'a Module| module.globals.iter().find(|g| g.name == *name).map(|g| (g, g.exported));
        let Some((scope, global)) = self.resolve(Some(from), find) else {
            return unsupported(format!("the constant `{name}` is not defined"));
        };
        let (linked, new) = self.linked_name(scope, name);
        if new {
            let mut global = Global { name: linked.clone(), ..global.clone() };
            for (_, target) in &mut global.pointers {
                *target = self.constant(scope, target)?;
            }
            self.constants.insert(linked.clone(), global);
        }
        Ok(linked)
    }

    fn function(&mut self, from: Option<Scope<'a>>, name: &Symbol) -> Result<Rc<Linked>, SpecializeError> {
        let find = |module: &'a Module| {
            let function = module.functions.iter().find(|function| function.name == *name)?;
            Some((function, function.exported || from.is_none()))
        };
        let in_library = || {
            let module = library::function(name)?;
            Some((Scope { module, is_library: true }, find(module)?.0))
        };
        let Some((scope, source)) = self.resolve(from, find).or_else(in_library) else {
            return unsupported(format!("the function `{name}` is not defined"));
        };
        let (linked_name, new) = self.linked_name(scope, name);
        if !new {
            return self
                .functions
                .get(&linked_name)
                .cloned()
                .map_or_else(|| unsupported(format!("`{name}` recurses")), Ok);
        }
        let mut import = Import { linker: self, scope, callees: FxHashMap::default(), error: None };
        let mut function = transform(source, &mut import);
        if let Some(error) = import.error {
            return Err(error);
        }
        function.name = linked_name.clone();
        let function = optimize(function, &self.constants);
        let inline = function.body.size() <= TINY || !self.is_callable(&function);
        let linked = Rc::new(Linked { function, inline });
        self.functions.insert(linked_name, linked.clone());
        Ok(linked)
    }

    fn is_callable(&self, function: &Function) -> bool {
        let signature = function.params.iter().map(|&param| function.ty(param)).chain(function.results.iter().copied());
        let mut callable = function.params.len() <= MOST_PARAMS && signature.into_iter().all(|ty| ty != Ty::Ptr);
        callable &= function.live_objects().all(|object| function.objects[object.index()].storage != Storage::Local);
        function.body.walk(&mut |node| {
            callable &= match node {
                Node::Let(value) => !matches!(function.def(*value), Def::Op(Op::WorkItem(_) | Op::IntToPtr, _)),
                Node::Effect(effect) => match effect.action {
                    Action::Call(_) => true,
                    Action::Load(_) | Action::Store(_) | Action::Copy { .. } | Action::Zero { .. } => {
                        !self.check && !function.types(&effect.results).contains(&Ty::Ptr)
                    }
                    _ => false,
                },
                Node::Control(_) => true,
            }
        });
        callable
    }
}

/// Binds a function's symbols and settles its questions about the target.
struct Import<'l, 'a> {
    linker: &'l mut Linker<'a>,
    scope: Scope<'a>,
    callees: FxHashMap<Symbol, Rc<Linked>>,
    error: Option<SpecializeError>,
}

impl Import<'_, '_> {
    fn call(&mut self, cx: &mut Copier, effect: &Effect, name: &Symbol) -> Result<Values, SpecializeError> {
        if !self.callees.contains_key(name) {
            self.callees.insert(name.clone(), self.linker.function(Some(self.scope), name)?);
        }
        let Linked { function, inline: wanted } = &*self.callees[name];
        let (args, results) = (cx.all(&effect.args), cx.from.types(&effect.results));
        if function.types(&function.params) != cx.from.types(&effect.args) || function.results[..] != results[..] {
            return unsupported(format!("`{name}` is called with other types than it is defined with"));
        }
        if cx.b.function().values.len() > MOST_VALUES {
            return unsupported(format!("`{}` has over {MOST_VALUES} operations after inlining", cx.from.name));
        }
        Ok(if *wanted {
            inline(cx.b, function, &args, &mut Plain)
        } else {
            cx.b.call(function.name.clone(), &args, &results)
        })
    }
}

impl Pass for Import<'_, '_> {
    fn address(&mut self, cx: &mut Copier, id: ObjectId) -> Values {
        let object = &cx.from.objects[id.index()];
        if object.storage != Storage::Constant {
            return one(cx.copy_address(id));
        }
        let name = self.linker.constant(self.scope, &object.name).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            object.name.clone()
        });
        one(cx.b.global(&name))
    }

    fn op(&mut self, cx: &mut Copier, value: Value, op: Op) -> Values {
        let target = self.linker.target;
        one(match op {
            Op::Has(Feature::FusedFma) => cx.b.bool(target.fused_fma),
            Op::Has(Feature::FusedFma64) => cx.b.bool(target.fused_fma64 && target.native_double()),
            Op::Has(Feature::AccurateExp2) => cx.b.bool(target.accurate_exp2),
            Op::Has(Feature::MinSkipsNan) => cx.b.bool(target.min_skips_nan),
            Op::Has(Feature::FirmFma) => cx.b.bool(target.firm_fma),
            Op::Has(Feature::Int64) => cx.b.bool(target.int64),
            Op::Has(Feature::Float64) => cx.b.bool(target.native_double()),
            _ => cx.copy_op(value, op),
        })
    }

    fn effect(&mut self, cx: &mut Copier, effect: &Effect) -> Values {
        // The library's accesses are reported at the user's call.
        if self.scope.is_library {
            cx.b.set_line(None);
        }
        let Action::Call(name) = &effect.action else { return cx.copy_effect(self, effect) };
        self.call(cx, effect, name).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            effect.results.iter().map(|&result| cx.b.constant(cx.from.ty(result), 0)).collect()
        })
    }
}
