//! Reads `constant` memory through a uniform buffer where all work-items read the same place: at a fixed one, or in a
//! loop.
//!
//! NVIDIA serves such reads from a cache of their own, with no test of bounds. Different places would be read one after
//! another there, so those loads stay on the storage buffer. A wrong guess costs only time.

use rustc_hash::FxHashMap;

use super::index::Offset;
use super::layout::Layout;
use crate::abi::MAX_UNIFORM_BYTES;
use crate::analysis::{Flow, Linear, varying_values};
use crate::ir::*;

/// Gives `None` if no load is of that kind.
pub(crate) fn run(function: &Function, layout: &mut Layout) -> Option<Function> {
    let flow = Flow::of(function);
    let is_worthwhile = |&&(effect, owner): &&(&Effect, Label)| {
        flow.loops_around(owner).next().is_some() || effect.args.iter().all(|&arg| function.constant(arg).is_some())
    };
    let candidate = |&(effect, _): &(&Effect, Label)| match effect.action {
        Action::Cell(CellAccess { array, op: CellOp::Load | CellOp::LoadLane }) => {
            Some((effect.id, effect.args.clone(), array, uniform_bytes(layout, array)?))
        }
        _ => None,
    };
    let mut loads: Vec<_> = flow.effects.iter().filter(is_worthwhile).filter_map(candidate).collect();
    if loads.is_empty() {
        return None;
    }
    let varies = varying_values(&flow, &layout.arrays);
    loads.retain(|(_, args, array, _)| {
        args.iter().all(|arg| !varies[arg.index()])
            && cell_in_vector(function, args[0], &layout.arrays[*array as usize]).is_some()
    });
    let views: FxHashMap<_, _> =
        loads.into_iter().map(|(id, _, array, bytes)| (id, view(layout, array, bytes))).collect();
    (!views.is_empty()).then(|| rewrite(function, &mut UniformLoads { views, layout }))
}

/// The size of an array's buffer, if that can be bound as a uniform one.
fn uniform_bytes(layout: &Layout, array: u32) -> Option<u32> {
    let array = &layout.arrays[array as usize];
    let bytes = match array.space {
        ArraySpace::Constants => layout.constant_bytes.len() as u32,
        ArraySpace::Slot(slot) => layout.variant.constant_sizes.iter().find(|size| size.0 == slot)?.1,
        _ => return None,
    };
    (bytes <= MAX_UNIFORM_BYTES && !array.written && array.ty.bytes() >= 4).then_some(bytes)
}

/// A uniform array holds vectors of 16 bytes. Finding a cell in one at run time costs more than the cache saves.
fn cell_in_vector(function: &Function, index: Value, array: &Array) -> Option<u32> {
    let (sum, cells) = (Linear::of(function, index), 16 / array.cell_bytes());
    (sum.zeros(function) >= cells.ilog2()).then_some(sum.constant as u32 % cells)
}

/// The uniform array over the same buffer as another.
fn view(layout: &mut Layout, array: u32, bytes: u32) -> u32 {
    let Array { name, space, .. } = layout.arrays[array as usize].clone();
    let view = Array { lanes: 4, uniform: true, ..Array::of_words(name, space, bytes) };
    let known = layout.arrays.iter().position(|array| array.uniform && array.space == space);
    match known {
        // The constants grow as more functions are lowered.
        Some(index) => layout.arrays[index] = view,
        None => layout.arrays.push(view),
    }
    known.unwrap_or(layout.arrays.len() - 1) as u32
}

struct UniformLoads<'l, 'a> {
    /// The array that each load reads instead.
    views: FxHashMap<EffectId, u32>,
    layout: &'l Layout<'a>,
}

impl Rewrite for UniformLoads<'_, '_> {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let (Some(&view), Action::Cell(access)) = (self.views.get(&effect.id), &effect.action) else {
            return cx.copy_effect(self, effect);
        };
        let (args, b, array) = (cx.all(&effect.args), &mut *cx.b, &self.layout.arrays[access.array as usize]);
        let (cells_in_vector, lane_words) = (16 / array.cell_bytes(), array.ty.bytes() / 4);
        let mut vector = Offset { word: args[0], exact: None }.index(b, cells_in_vector);
        if !self.layout.target.features.drops_outside_stores {
            vector = b.binary_with(Op::UMin, vector, i64::from(self.layout.arrays[view as usize].cells()) - 1);
        }
        let cell = cell_in_vector(cx.from, effect.args[0], array).expect("only such loads have views");
        let mut first = b.word(cell * array.cell_bytes() / 4);
        if let Some(&lane) = args.get(1) {
            let skipped = b.binary_with(Op::Mul, lane, lane_words.into());
            first = b.binary(Op::Add, first, skipped);
        }
        let load = |word: u32| {
            let lane = b.binary_with(Op::Add, first, word.into());
            b.act(Action::Cell(CellAccess { array: view, op: CellOp::LoadLane }), &[vector, lane], &[Ty::I32])[0]
        };
        let words: Values = (0..lane_words * effect.results.len() as u32).map(load).collect();
        b.repack(&words, array.ty)
    }
}
