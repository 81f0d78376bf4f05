//! Binds a function's symbols, answers its questions about the target, and inlines the callees that WGSL cannot call.
//!
//! The calls that remain are pure: they take and give scalars, and touch no memory but their own and constants.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::import::{Importer, unsupported};
use super::resolve::Scope;
use crate::abi::SpecializeError;
use crate::ir::*;
use crate::target::Target;

/// A function of so few nodes is inlined, so that ranges and constants flow through it.
const MAX_INLINED_NODES: usize = 16;
/// WGSL allows 255 parameters, and emulation may double them.
const MAX_PARAMS: usize = 120;
const MAX_VALUES: usize = 8_000_000;

/// With `check`, every function that touches memory is inlined, so that its accesses can be reported.
pub(crate) fn run<'a>(
    function: &Function,
    scope: Scope<'a>,
    importer: &mut dyn Importer<'a>,
    target: &Target,
    check: bool,
) -> Result<Function, SpecializeError> {
    let mut pass = Inliner { importer, scope, target, check, callees: FxHashMap::default(), error: None };
    let linked = rewrite(function, &mut pass);
    pass.error.map_or(Ok(linked), Err)
}

struct Inliner<'i, 'a> {
    importer: &'i mut dyn Importer<'a>,
    scope: Scope<'a>,
    target: &'i Target,
    check: bool,
    /// Each with whether it is inlined.
    callees: FxHashMap<Symbol, (Rc<Function>, bool)>,
    error: Option<SpecializeError>,
}

impl Inliner<'_, '_> {
    fn is_callable(&self, function: &Function) -> bool {
        let signature = function.params.iter().map(|&param| function.ty(param)).chain(function.results.iter().copied());
        let mut callable = function.params.len() <= MAX_PARAMS && signature.into_iter().all(|ty| ty != Ty::Ptr);
        let is_own =
            |id: ObjectId| matches!(function.objects[id.index()].storage, Storage::Private | Storage::Constant);
        callable &= function.live_objects().all(is_own);
        callable &= function.private_bytes() <= self.target.limits.private_bytes.into();
        // An address that is made a number may be followed anywhere, and its tag means something in one function only.
        function.body.walk(&mut |node| {
            callable &= match node {
                Node::Let(value) => {
                    !matches!(function.def(*value), Def::Op(Op::WorkItem(_) | Op::IntToPtr | Op::PtrToInt, _))
                }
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

    fn call(&mut self, cx: &mut Rewriter, effect: &Effect, name: &Symbol) -> Result<Values, SpecializeError> {
        if !self.callees.contains_key(name) {
            let Some(source) = self.importer.linker().resolver.function(self.scope, name) else {
                return unsupported(format!("the function `{name}` is not defined"));
            };
            let callee = self.importer.import(source)?;
            let inlined = callee.body.size() <= MAX_INLINED_NODES || !self.is_callable(&callee);
            self.callees.insert(name.clone(), (callee, inlined));
        }
        let (function, inlined) = &self.callees[name];
        let (args, results) = (cx.all(&effect.args), cx.from.types(&effect.results));
        if function.types(&function.params) != cx.from.types(&effect.args) || function.results[..] != results[..] {
            return unsupported(format!("`{name}` is called with other types than it is defined with"));
        }
        if cx.b.function().values.len() > MAX_VALUES {
            return unsupported(format!("`{}` has over {MAX_VALUES} operations after inlining", cx.from.name));
        }
        Ok(if *inlined {
            inline(cx.b, function, &args, &mut Identity)
        } else {
            cx.b.call(function.name.clone(), &args, &results)
        })
    }
}

impl Rewrite for Inliner<'_, '_> {
    fn address(&mut self, cx: &mut Rewriter, id: ObjectId) -> Values {
        let object = &cx.from.objects[id.index()];
        if object.storage != Storage::Constant {
            return one(cx.copy_address(id));
        }
        let linked = self.importer.linker().import_global(self.scope, &object.name).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            object.clone()
        });
        one(cx.b.shared_object(linked))
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        one(match op {
            Op::Has(feature) => cx.b.bool(self.target.has(feature)),
            _ => cx.copy_op(value, op),
        })
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        // The library's accesses are reported at the user's call.
        if self.scope.unit.is_none() {
            cx.b.set_line(None);
        }
        let Action::Call(name) = &effect.action else { return cx.copy_effect(self, effect) };
        self.call(cx, effect, name).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            effect.results.iter().map(|&result| cx.b.constant(cx.from.ty(result), 0)).collect()
        })
    }
}
