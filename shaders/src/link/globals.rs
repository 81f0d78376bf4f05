//! Gives each global of a program one place, the same in all of its kernels.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::resolve::{Definition, Resolver, Scope};
use crate::ir::{FIRST_CONSTANT_TAG, Global, Module, Symbol};

/// A variable is aligned to its size rounded up to a power of two, within these bounds.
const MIN_ALIGNMENT: u64 = 128;
const MAX_ALIGNMENT: u64 = 4096;

/// Where a global lies.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    /// In each shader that reads it, under this tag.
    Constant(u32),
    /// At this offset in the buffer of the program's variables.
    Variable(u64),
}

pub(crate) struct GlobalMap {
    /// By unit and name.
    homes: FxHashMap<(usize, Symbol), Home>,
    /// The first tag that no constant of the program has.
    pub free_tag: u32,
    pub variable_bytes: u64,
}

/// The globals that the units define, in order.
pub(crate) fn definitions(modules: &[Arc<Module>]) -> impl Iterator<Item = Definition<'_, Global>> {
    modules.iter().enumerate().flat_map(|(unit, module)| {
        module.globals.iter().map(move |item| Definition { scope: Scope { module, unit: Some(unit) }, item })
    })
}

impl GlobalMap {
    pub fn of(modules: &[Arc<Module>]) -> GlobalMap {
        let mut map = GlobalMap { homes: FxHashMap::default(), free_tag: FIRST_CONSTANT_TAG, variable_bytes: 0 };
        let has_variables = definitions(modules).any(|global| global.item.writable);
        for Definition { scope, item } in definitions(modules) {
            // A constant may hold a variable's address, which no shader can know.
            let home = if item.writable || (has_variables && !item.pointers.is_empty()) {
                let size = item.bytes.len().max(1) as u64;
                let align = size.next_power_of_two().clamp(MIN_ALIGNMENT, MAX_ALIGNMENT);
                let start = map.variable_bytes.next_multiple_of(align);
                map.variable_bytes = start + size;
                Home::Variable(start)
            } else {
                map.free_tag += 1;
                Home::Constant(map.free_tag - 1)
            };
            map.homes.extend(scope.unit.map(|unit| ((unit, item.name.clone()), home)));
        }
        map
    }

    /// `None` for a constant of the built-in library.
    pub fn home(&self, global: Definition<Global>) -> Option<Home> {
        self.homes.get(&(global.scope.unit?, global.item.name.clone())).copied()
    }

    /// Each variable, with its offset.
    pub fn variables<'a>(&self, modules: &'a [Arc<Module>]) -> impl Iterator<Item = (Definition<'a, Global>, u64)> {
        definitions(modules).filter_map(|global| match self.home(global)? {
            Home::Variable(offset) => Some((global, offset)),
            Home::Constant(_) => None,
        })
    }

    /// The first contents of the buffer of variables, which lies at `address`.
    pub fn initial_variables(&self, modules: &[Arc<Module>], address: u64) -> Vec<u8> {
        let (resolver, mut buffer) = (Resolver::new(modules), vec![0; self.variable_bytes as usize]);
        for (Definition { scope, item }, offset) in self.variables(modules) {
            let address_of = |name: &Symbol| match resolver.global(scope, name).and_then(|target| self.home(target)) {
                Some(Home::Constant(tag)) => u64::from(tag) << 32,
                Some(Home::Variable(offset)) => address + offset,
                None => 0,
            };
            buffer[offset as usize..][..item.bytes.len()].copy_from_slice(&item.relocated(address_of));
        }
        buffer
    }
}
