//! Joins a run of adjacent loads, or of stores, whose buffer or page is known only at run time. The run then takes one
//! switch, and the lanes in each of its arms wait for memory once.

use rustc_hash::FxHashMap;

use super::layout::{lanes, memory_access};
use crate::abi::Variant;
use crate::analysis::{Flow, Linear, PointsTo};
use crate::ir::*;

/// All the lanes of a run are in registers at once.
const MAX_LANES: usize = 128;
/// How deep the sum in an address is followed.
const MAX_DEPTH: u32 = 8;

pub(crate) fn run(function: &Function, variant: &Variant) -> Option<Function> {
    let mut pass = AccessMerging::default();
    let points_to = PointsTo::of(&Flow::of(function));
    let is_routed = |pointer: Value| match points_to.pointees(pointer) {
        pointees if pointees.unknown || pointees.objects.len() > 1 => true,
        pointees => pointees.objects.iter().any(
            |id| matches!(function.objects[id.index()].storage, Storage::Argument(index) if variant.is_paged(index)),
        ),
    };
    function.body.regions(&mut |region| pass.scan(function, region, &is_routed));
    (!pass.runs.is_empty()).then(|| rewrite(function, &mut pass))
}

#[derive(PartialEq)]
enum Term {
    Long(Value),
    /// A word that is extended in this way.
    Word(Op, Linear),
}

/// An address as a sum, in all its 64 bits.
#[derive(Default, PartialEq)]
struct Sum {
    terms: Vec<(Term, u64)>,
    constant: u64,
}

impl Sum {
    fn add(&mut self, function: &Function, value: Value, factor: u64, depth: u32) {
        match function.def(value) {
            Def::Const(bits) => self.constant = self.constant.wrapping_add(bits.wrapping_mul(factor)),
            Def::Op(Op::Add | Op::PtrAdd, [x, y, _]) if depth < MAX_DEPTH => {
                [x, y].into_iter().for_each(|term| self.add(function, term, factor, depth + 1));
            }
            Def::Op(Op::Mul, [x, y, _]) if depth < MAX_DEPTH && function.constant(y).is_some() => {
                self.add(function, x, factor.wrapping_mul(function.constant(y).unwrap_or(1)), depth + 1);
            }
            Def::Op(op @ (Op::ZExt | Op::SExt), [word, ..]) if function.ty(word) == Ty::I32 => {
                // The part of a constant that fits in the low zeros of the rest carries nowhere.
                let mut sum = Linear::of(function, word);
                let low = sum.constant & ((1 << sum.zeros(function).min(30)) - 1);
                sum.constant -= low;
                self.constant = self.constant.wrapping_add(factor.wrapping_mul(low as u64));
                self.terms.push((Term::Word(op, sum), factor));
            }
            _ => self.terms.push((Term::Long(value), factor)),
        }
    }
}

/// Accesses of one kind, each of which begins where the one before it ends.
struct Run<'f> {
    effects: Vec<&'f Effect>,
    lanes: usize,
    end: Sum,
}

#[derive(Default)]
struct AccessMerging<'f> {
    /// A run is made at its first load or its last store, which has all of it here. The others have nothing.
    runs: FxHashMap<EffectId, Vec<&'f Effect>>,
    loaded: FxHashMap<Value, Value>,
}

impl<'f> AccessMerging<'f> {
    fn scan(&mut self, function: &Function, region: &'f Region, is_routed: &impl Fn(Value) -> bool) {
        let can_join = |effect: &Effect| {
            let is_plain = !matches!(effect.action, Action::Atomic(..))
                && memory_access(function, effect).is_some_and(|access| !access.volatile);
            is_plain && function.ty(lanes(effect)[0]).bytes() >= 4 && is_routed(effect.args[0])
        };
        let space = |effect: &Effect| memory_access(function, effect).map(|access| access.space);
        let kind = |effect: &Effect| (effect.results.is_empty(), function.ty(lanes(effect)[0]), space(effect));
        let mut open: Option<Run> = None;
        for node in &region.nodes {
            let effect = match node {
                Node::Let(_) => continue,
                Node::Effect(effect) if can_join(effect) => &**effect,
                // As in a copy between a buffer and a private array.
                Node::Effect(effect)
                    if space(effect) == Some(Space::Private)
                        && open.as_ref().is_some_and(|run| space(run.effects[0]) == Some(Space::Global)) =>
                {
                    continue;
                }
                _ => {
                    self.close(open.take());
                    continue;
                }
            };
            let (mut address, count) = (Sum::default(), lanes(effect).len());
            address.add(function, effect.args[0], 1, 0);
            // A stencil that reads `x[i - 1]` before its buffer, as native drivers allow, must still get `x[i]`.
            if (address.constant as i64) < 0 {
                self.close(open.take());
                continue;
            }
            let goes_on = |run: &mut Run| {
                run.end == address && kind(run.effects[0]) == kind(effect) && run.lanes + count <= MAX_LANES
            };
            let mut run = open.take_if(goes_on).unwrap_or(Run { effects: Vec::new(), lanes: 0, end: address });
            run.effects.push(effect);
            run.lanes += count;
            run.end.constant = run.end.constant.wrapping_add(u64::from(kind(effect).1.bytes()) * count as u64);
            self.close(open.replace(run));
        }
        self.close(open);
    }

    fn close(&mut self, run: Option<Run<'f>>) {
        let Some(Run { effects, .. }) = run.filter(|run| run.effects.len() > 1) else { return };
        let place = if effects[0].results.is_empty() { effects.len() - 1 } else { 0 };
        self.runs.extend(effects.iter().map(|effect| (effect.id, Vec::new())));
        self.runs.insert(effects[place].id, effects);
    }
}

impl Rewrite for AccessMerging<'_> {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let Some(run) = self.runs.get(&effect.id) else { return cx.copy_effect(self, effect) };
        if let Some(first) = run.first() {
            let stored = run.iter().flat_map(|part| &part.args[1..]);
            let args: Values = [&first.args[0]].into_iter().chain(stored).map(|&arg| cx.get(arg)).collect();
            let results: Values = run.iter().flat_map(|part| part.results.iter().copied()).collect();
            let loaded = cx.b.act(first.action.clone(), &args, &cx.from.types(&results));
            self.loaded.extend(results.into_iter().zip(loaded));
        }
        effect.results.iter().map(|result| self.loaded[result]).collect()
    }
}
