//! Joins a work-item's stores of adjacent bytes or shorts to a buffer into stores of words, which need no atomics.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::abi::Variant;
use crate::analysis::{Flow, Linear, PointsTo};
use crate::ir::*;

pub(crate) fn run(function: &Function, variant: &Variant) -> Option<Function> {
    let mut stores = 0;
    function.body.effects(&mut |effect| stores += usize::from(is_narrow_store(function, effect)));
    if stores < 2 {
        return None;
    }
    let points_to = PointsTo::of(&Flow::of(function));
    let mut pass = StoreMerging { function, variant, points_to, words: FxHashMap::default() };
    function.body.regions(&mut |region| pass.scan(region));
    Some(rewrite(function, &mut pass))
}

fn is_narrow_store(function: &Function, effect: &Effect) -> bool {
    matches!((&effect.action, &effect.args[..]),
        (Action::Store(MemoryAccess { space: Space::Global | Space::Generic, volatile: false, .. }), &[_, value]) if function.ty(value).bytes() < 4)
}

struct StoreMerging<'f> {
    function: &'f Function,
    variant: &'f Variant,
    points_to: PointsTo,
    /// The last store to a word has all of them, in the order of their addresses. The others have none.
    words: FxHashMap<EffectId, Vec<&'f Effect>>,
}

impl<'f> StoreMerging<'f> {
    /// The slot that an access reaches, or `Some(None)` if it surely reaches none.
    fn slot(&self, pointer: Value) -> Option<Option<u16>> {
        let pointees = self.points_to.pointees(pointer);
        let (&[object], false) = (&pointees.objects[..], pointees.unknown) else { return None };
        Some(match self.function.objects[object.index()].storage {
            // Addresses are compared by their low words.
            Storage::Argument(index) if self.variant.is_paged(index) => return None,
            Storage::Argument(index) => self.variant.slots(index).next(),
            _ => None,
        })
    }

    fn scan(&mut self, region: &'f Region) {
        // By slot: the stores that nothing has looked at since, by the constants of their addresses.
        let mut runs = FxHashMap::<u16, (_, BTreeMap<i32, &Effect>)>::default();
        for node in &region.nodes {
            let access = match node {
                Node::Let(_) => continue,
                Node::Effect(effect) => match effect.action {
                    _ if effect.action.is_pure() => continue,
                    Action::Load(_) | Action::Store(_) => self.slot(effect.args[0]).map(|slot| (&**effect, slot)),
                    _ => None,
                },
                Node::Control(_) => None,
            };
            match access {
                None => runs.clear(),
                Some((_, None)) => {}
                Some((effect, Some(slot))) if is_narrow_store(self.function, effect) => {
                    let Linear { terms, constant } = Linear::of(self.function, effect.args[0]);
                    let ty = self.function.ty(effect.args[1]);
                    let (shape, stores) = runs.entry(slot).or_insert_with(|| ((terms.clone(), ty), BTreeMap::new()));
                    if (&shape.0, shape.1) != (&terms, ty) {
                        (*shape, *stores) = ((terms, ty), BTreeMap::new());
                    }
                    // A store may not move past one that overlaps it.
                    for distance in 1..ty.bytes() as i32 {
                        stores.remove(&constant.wrapping_sub(distance));
                        stores.remove(&constant.wrapping_add(distance));
                    }
                    stores.insert(constant, effect);
                    self.complete(stores, constant & !3, ty, effect);
                }
                Some((_, Some(slot))) => drop(runs.remove(&slot)),
            }
        }
    }

    /// Notes the word at `start`, if `last` has completed it.
    fn complete(&mut self, stores: &mut BTreeMap<i32, &'f Effect>, start: i32, ty: Ty, last: &'f Effect) {
        let places = (start..=start + 3).step_by(ty.bytes() as usize);
        if places.clone().all(|place| stores.contains_key(&place)) {
            let parts: Vec<_> = places.filter_map(|place| stores.remove(&place)).collect();
            self.words.extend(parts.iter().map(|&part| (part.id, Vec::new())));
            self.words.insert(last.id, parts);
        }
    }
}

impl Rewrite for StoreMerging<'_> {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let Some(parts) = self.words.get(&effect.id) else { return cx.copy_effect(self, effect) };
        let Some(first) = parts.first() else { return Values::new() };
        let args: Values = [first.args[0]].into_iter().chain(parts.iter().map(|part| part.args[1])).collect();
        cx.b.act(first.action.clone(), &cx.all(&args), &[])
    }
}
