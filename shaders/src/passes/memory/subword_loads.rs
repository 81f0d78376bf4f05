//! Loads bytes and shorts from read-only buffers, which WGSL reads a word at a time.
//!
//! Alone, such a load costs seven instructions. Neighbours share their words and their shift, and then cost about one.

use rustc_hash::FxHashMap;

use super::index::masked_index;
use crate::analysis::Linear;
use crate::ir::*;

/// Fewer loads than this in a run gain nothing from sharing.
const MIN_RUN: usize = 3;
/// Loads further apart than this belong to different runs.
const MAX_GAP: i32 = 4;

pub(crate) fn is_subword_load(action: &Action) -> bool {
    matches!(action, Action::Cell(CellAccess { op: CellOp::LoadPart, .. }))
}

pub(crate) fn run(function: &Function) -> Function {
    let mut pass = SubwordLoads::default();
    function.body.regions(&mut |region| pass.find_runs(function, region));
    rewrite(function, &mut pass)
}

/// The array from which an effect loads a part of a word, if it does.
pub(super) fn subword_array(effect: &Effect) -> Option<u32> {
    match effect.action {
        Action::Cell(CellAccess { array, op: CellOp::LoadPart }) => Some(array),
        _ => None,
    }
}

/// A load's place in a run of neighbours.
#[derive(Clone, Copy)]
struct Place {
    /// The run starts `lead` bytes before the offset of its first load, which is visible to all the others.
    first: Value,
    lead: i32,
    /// Bytes from the start of the run.
    position: i32,
}

#[derive(Default)]
struct SubwordLoads {
    /// By the value that is loaded.
    places: FxHashMap<Value, Place>,
}

impl SubwordLoads {
    fn find_runs(&mut self, function: &Function, region: &Region) {
        let mut groups: FxHashMap<_, Vec<(i32, usize, &Effect)>> = FxHashMap::default();
        for (order, node) in region.nodes.iter().enumerate() {
            let Node::Effect(effect) = node else { continue };
            let Some(array) = subword_array(effect) else { continue };
            let Linear { terms, constant } = Linear::of(function, effect.args[0]);
            // A speculated load is aligned only if its arm is taken, so it says nothing of one an odd distance away.
            let ty = function.ty(effect.results[0]);
            groups.entry((array, ty, terms, constant as u32 % ty.bytes())).or_default().push((constant, order, effect));
        }
        for mut loads in groups.into_values() {
            loads.sort_unstable_by_key(|&(constant, order, _)| (constant, order));
            for run in loads.chunk_by(|one, next| next.0.saturating_sub(one.0) <= MAX_GAP) {
                let distinct = run.chunk_by(|one, next| one.0 == next.0).count();
                let earliest = run.iter().min_by_key(|(_, order, _)| order).filter(|_| distinct >= MIN_RUN);
                let Some(&(constant, _, first)) = earliest else { continue };
                let (first, lead) = (first.args[0], constant - run[0].0);
                let place = |position| Place { first, lead, position };
                self.places.extend(run.iter().map(|(constant, _, load)| (load.results[0], place(constant - run[0].0))));
            }
        }
    }
}

impl Rewrite for SubwordLoads {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let Some(array) = subword_array(effect) else { return cx.copy_effect(self, effect) };
        let ty = cx.from.ty(effect.results[0]);
        let word_at = |b: &mut Builder, offset: Value| {
            let index = masked_index(b, offset, 4);
            b.act(Action::Cell(CellAccess { array, op: CellOp::Load }), &[index], &[Ty::I32])[0]
        };
        let shift_at = |b: &mut Builder, offset: Value| {
            let byte = b.binary_with(Op::And, offset, (4 - ty.bytes()).into());
            b.binary_with(Op::Mul, byte, 8)
        };
        let offset = cx.get(effect.args[0]);
        let place = self.places.get(&effect.results[0]).map(|place| (cx.get(place.first), *place));
        let (shift, b) = (shift_at(cx.b, offset), &mut *cx.b);
        let lowered = match place.filter(|_| b.as_constant(shift).is_none()) {
            Some((first, Place { lead, position, .. })) => {
                let start = b.binary_with(Op::Sub, first, lead.into());
                let [low, high] = [0, 4].map(|skip| {
                    let offset = b.binary_with(Op::Add, start, ((position & !3) + skip).into());
                    word_at(b, offset)
                });
                let shift = shift_at(b, start);
                let window = b.funnel_right(low, high, shift);
                b.binary_with(Op::LShr, window, (position % 4 * 8).into())
            }
            None => {
                let word = word_at(b, offset);
                b.binary(Op::LShr, word, shift)
            }
        };
        one(b.cast(Op::Trunc, ty, lowered))
    }
}
