//! Gathers what a kernel reaches as the front end made it, under the names that the linker gave it.

use rustc_hash::FxHashSet;

use crate::ir::*;
use crate::link::{Definition, Home, Linker, Scope};

pub(super) struct Gathered {
    /// The kernel comes first.
    pub functions: Vec<Function>,
    pub constants: Constants,
}

pub(super) fn gather(linker: &Linker, kernel: &Symbol) -> Gathered {
    let mut gatherer = Gatherer {
        linker,
        pending: Vec::new(),
        seen: FxHashSet::default(),
        gathered: Gathered { functions: Vec::new(), constants: linker.constants.clone() },
    };
    linker.resolver.kernel(kernel).map(|kernel| gatherer.enqueue(kernel));
    while let Some(Definition { scope, item }) = gatherer.pending.pop() {
        let mut function = Function { name: gatherer.name(scope, &item.name), ..item.clone() };
        gatherer.bind_calls(scope, &mut function.body);
        for object in function.objects.iter_mut().filter(|object| object.storage == Storage::Constant) {
            (object.name, object.storage) = gatherer.global(scope, &object.name);
        }
        gatherer.gathered.functions.push(function);
    }
    gatherer.gathered
}

struct Gatherer<'l, 'a> {
    linker: &'l Linker<'a>,
    pending: Vec<Definition<'a, Function>>,
    seen: FxHashSet<Symbol>,
    gathered: Gathered,
}

impl<'a> Gatherer<'_, 'a> {
    /// What only dead code uses has no linked name, and gets one from its module's address.
    fn name(&self, scope: Scope, name: &Symbol) -> Symbol {
        self.linker.linked_name(scope, name).cloned().unwrap_or_else(|| format!("{name}.{:p}", scope.module).into())
    }

    fn enqueue(&mut self, definition: Definition<'a, Function>) -> Symbol {
        let name = self.name(definition.scope, &definition.item.name);
        if self.seen.insert(name.clone()) {
            self.pending.push(definition);
        }
        name
    }

    fn global(&mut self, from: Scope<'a>, name: &Symbol) -> (Symbol, Storage) {
        let Some(definition @ Definition { scope, item }) = self.linker.resolver.global(from, name) else {
            return (name.clone(), Storage::Constant);
        };
        let linked = self.name(scope, name);
        let tag = match self.linker.globals.home(definition) {
            Some(Home::Variable(offset)) => return (linked, Storage::Variable(offset as u32)),
            Some(Home::Constant(tag)) => tag,
            None => u32::MAX - self.gathered.constants.len() as u32,
        };
        if !self.gathered.constants.contains_key(&linked) {
            self.gathered.constants.insert(linked.clone(), Constant { global: item.clone(), tag });
            let pointers = item.pointers.iter().map(|(at, target)| (*at, self.global(scope, target).0)).collect();
            self.gathered
                .constants
                .insert(linked.clone(), Constant { global: Global { pointers, ..item.clone() }, tag });
        }
        (linked, Storage::Constant)
    }

    fn bind_calls(&mut self, scope: Scope<'a>, region: &mut Region) {
        for node in &mut region.nodes {
            match node {
                Node::Effect(effect) => {
                    if let Action::Call(name) = &mut effect.action
                        && let Some(callee) = self.linker.resolver.function(scope, name)
                    {
                        *name = self.enqueue(callee);
                    }
                }
                Node::Control(control) => control.arms.iter_mut().for_each(|arm| self.bind_calls(scope, arm)),
                Node::Let(_) => {}
            }
        }
    }
}
