//! Translates what a module defines: its kernels and exports, and all that they reach.
//!
//! SPIR-V declares `__local` variables outside functions, and the IR inside them. So a kernel or an export owns those
//! that it reaches, and hands their addresses down to its callees. The module's own calls therefore go to a private
//! copy of each function.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionMode, LinkageType};

use super::Result;
use super::irgen::{self, Context};
use super::module::Module;
use super::reader::Id;
use crate::front::options::Options;
use crate::ir::{self, Symbol};
use crate::limits::MAX_CONSTANT_BYTES;

pub struct Translated {
    pub module: ir::Module,
    /// What it leaves to other modules.
    pub imports: Vec<Symbol>,
    /// The exports that other modules may define too.
    pub link_once: FxHashSet<Symbol>,
}

pub fn translate(module: &Module, options: &Options) -> Result<Translated> {
    let public = public_functions(module);
    let kernels = module.entry_points.iter().map(|entry| entry.function);
    let exact: Vec<Id> = kernels.filter(|&id| module.mode(id, ExecutionMode::ContractionOff).is_some()).collect();
    let uncontracted: FxHashSet<Id> = reached_from(module, &exact)?.into_iter().chain(exact).collect();
    let mut context = Context { options, uncontracted, locals: FxHashMap::default(), globals: BTreeSet::new() };
    let mut translated = ir::Module::default();
    for id in reached_from(module, &public.iter().map(|&(_, id)| id).collect::<Vec<_>>())? {
        translated.functions.push(irgen::function(module, &mut context, id, None)?);
    }
    for (name, id) in public {
        translated.functions.push(irgen::function(module, &mut context, id, Some(name))?);
    }
    let is_exported_variable = |id: &Id| module.globals.contains_key(id) && module.decorations(*id).export().is_some();
    context.globals.extend(module.symbols.iter().copied().filter(is_exported_variable));
    translated.globals = globals(module, context.globals)?;

    let mut names = FxHashSet::default();
    for name in translated.functions.iter().map(|it| &it.name).chain(translated.globals.iter().map(|it| &it.name)) {
        ensure!(names.insert(name), "'{name}' is defined twice");
    }
    let with_linkage = |wanted: LinkageType| {
        let linkages = module.symbols.iter().filter_map(|&id| module.decorations(id).linkage.clone());
        linkages.filter(move |(_, kind)| *kind == wanted).map(|(name, _)| name)
    };
    let (imports, link_once) = (with_linkage(LinkageType::Import), with_linkage(LinkageType::LinkOnceODR));
    Ok(Translated { module: translated, imports: imports.collect(), link_once: link_once.collect() })
}

/// The kernels, then the exports. Producers often export a kernel's body under the kernel's name.
fn public_functions(module: &Module) -> Vec<(Symbol, Id)> {
    let kernels = module.entry_points.iter().map(|entry| (entry.name.clone(), entry.function));
    let taken: FxHashSet<&Symbol> = module.entry_points.iter().map(|entry| &entry.name).collect();
    let functions = module.symbols.iter().filter(|id| module.functions.contains_key(id));
    let exports = functions.filter_map(|&id| Some((module.decorations(id).export()?.clone(), id)));
    kernels.chain(exports.filter(|(name, _)| !taken.contains(name))).collect()
}

/// The module's own functions that these call, directly or not, callees first. Linking reports recursion.
fn reached_from(module: &Module, roots: &[Id]) -> Result<Vec<Id>> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    for &root in roots {
        let mut path = vec![(None, module.function(root)?.callees.iter())];
        while let Some((id, callees)) = path.last_mut() {
            module.spend(1)?;
            match callees.next() {
                Some(&callee) if module.decorations(callee).import().is_some() || !seen.insert(callee) => {}
                Some(&callee) => path.push((Some(callee), module.function(callee)?.callees.iter())),
                None => {
                    order.extend(*id);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}

/// These variables and constants, and those that they point into.
fn globals(module: &Module, mut pending: BTreeSet<Id>) -> Result<Vec<ir::Global>> {
    let (mut globals, mut seen, mut room) = (Vec::new(), FxHashSet::default(), MAX_CONSTANT_BYTES);
    while let Some(id) = pending.pop_first() {
        if seen.insert(id) {
            let global = irgen::global(module, id, &mut room, &mut pending);
            globals.extend(global.map_err(|error| format!("{}: {error}", module.symbol(id)))?);
        }
    }
    Ok(globals)
}
