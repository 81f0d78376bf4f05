//! Store forwarding and dead store elimination for buffers, within straight code.
//!
//! Drivers do little of this, since a guarded store may not happen and two bindings may be one buffer. We know that
//! they are not.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Linear;
use crate::ir::*;

/// The cells of a written array that are remembered, since each store is compared with all of them.
const MAX_WRITTEN_CELLS: usize = 32;

pub(crate) fn run(function: &Function, arrays: &[Array]) -> Option<Function> {
    let mut pass = StoreForwarding::default();
    function.body.regions(&mut |region| pass.scan(function, arrays, region));
    let is_unchanged = pass.known.is_empty() && pass.dead_stores.is_empty() && pass.neighbours.is_empty();
    (!is_unchanged).then(|| rewrite(function, &mut pass))
}

/// What a cell is known to hold.
struct Known {
    lanes: Values,
    /// The store that put it there, while nothing can have read it.
    unread: Option<EffectId>,
}

#[derive(Default)]
struct StoreForwarding {
    /// The results of loads, and the earlier values that they equal.
    known: FxHashMap<Value, Value>,
    dead_stores: FxHashSet<EffectId>,
    /// Accesses whose index is an earlier one plus a constant. Spelled so, it costs one addition.
    neighbours: FxHashMap<EffectId, (Value, i32)>,
}

impl StoreForwarding {
    fn scan(&mut self, function: &Function, arrays: &[Array], region: &Region) {
        let mut contents: FxHashMap<u32, FxHashMap<Linear, Known>> = FxHashMap::default();
        let mut first_indices = FxHashMap::default();
        for node in &region.nodes {
            let (effect, array, op) = match node {
                Node::Let(_) => continue,
                Node::Effect(effect) => match effect.action {
                    Action::Cell(CellAccess { array, op }) if !arrays[array as usize].atomic => (&**effect, array, op),
                    _ if effect.action.is_pure() => continue,
                    _ => {
                        contents.retain(|&array, _| !arrays[array as usize].written);
                        continue;
                    }
                },
                Node::Control(_) => {
                    contents.retain(|&array, _| !arrays[array as usize].written);
                    continue;
                }
            };
            if !matches!(arrays[array as usize].space, ArraySpace::Slot(_)) {
                continue;
            }
            let index = Linear::of(function, effect.args[0]);
            let &mut (first, constant) =
                first_indices.entry(index.terms.clone()).or_insert((effect.args[0], index.constant));
            if first != effect.args[0] && !index.terms.is_empty() {
                self.neighbours.insert(effect.id, (first, index.constant.wrapping_sub(constant)));
            }
            let cells = contents.entry(array).or_default();
            if arrays[array as usize].written && cells.len() > MAX_WRITTEN_CELLS {
                cells.clear();
            }
            match op {
                CellOp::Store => self.store(cells, index, effect),
                _ => self.load(cells, index, effect, op, arrays[array as usize].written),
            }
        }
    }

    fn load(&mut self, cells: &mut FxHashMap<Linear, Known>, index: Linear, load: &Effect, op: CellOp, written: bool) {
        if let Some(known) = cells.get(&index).filter(|_| op == CellOp::Load) {
            return self.known.extend(load.results.iter().copied().zip(known.lanes.iter().copied()));
        }
        if written {
            let may_be_read = cells.iter_mut().filter(|(other, _)| other.terms != index.terms || **other == index);
            may_be_read.for_each(|(_, known)| known.unread = None);
        }
        if op == CellOp::Load {
            cells.insert(index, Known { lanes: load.results.clone(), unread: None });
        }
    }

    fn store(&mut self, cells: &mut FxHashMap<Linear, Known>, index: Linear, store: &Effect) {
        let lanes: Values = store.args[1..].iter().map(|lane| *self.known.get(lane).unwrap_or(lane)).collect();
        if cells.get(&index).is_some_and(|known| known.lanes == lanes) {
            self.dead_stores.insert(store.id);
            return;
        }
        cells.retain(|other, _| other.terms == index.terms);
        let overwritten = cells.insert(index, Known { lanes, unread: Some(store.id) }).and_then(|known| known.unread);
        self.dead_stores.extend(overwritten);
    }
}

impl Rewrite for StoreForwarding {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        if self.dead_stores.contains(&effect.id)
            || effect.results.first().is_some_and(|first| self.known.contains_key(first))
        {
            return effect.results.iter().map(|result| cx.get(self.known[result])).collect();
        }
        let mut args = cx.all(&effect.args);
        if let Some(&(first, distance)) = self.neighbours.get(&effect.id) {
            args[0] = cx.b.binary_with(Op::Add, cx.get(first), distance.into());
        }
        cx.b.act(effect.action.clone(), &args, &cx.from.types(&effect.results))
    }
}
