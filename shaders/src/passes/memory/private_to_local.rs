//! Moves private arrays that are indexed at random, such as a cipher's state or a histogram, into workgroup memory.
//!
//! A driver keeps such an array in cached memory, where each lane that takes another cell costs another cache line. In
//! workgroup memory the work-items' cells alternate, so each lane keeps to its own bank, whatever it indexes. But fewer
//! work-items then run at once, so the arrays move only where such accesses are most of the work.

use rustc_hash::FxHashMap;

use crate::analysis::{Flow, Origin, varying_values};
use crate::ir::*;
use crate::target::Limits;

/// With more for each work-item, under eight subgroups would fit a multiprocessor.
const MAX_ITEM_BYTES: u32 = 384;
/// A driver keeps a smaller array in registers.
const MIN_CELLS: u32 = 16;
/// How far back an index is followed.
const MAX_STEPS: usize = 64;
/// More accesses from one value are a run from a common start, which is often the same for all work-items.
const MAX_ACCESSES_OF_SOURCE: u32 = 4;

// A rough model of a multiprocessor.
const LANES: u32 = 32;
const WORKGROUP_MEMORY: u32 = 96 << 10;
const ITERATIONS: f64 = 16.0;
const OPERATION_CYCLES: f64 = 4.0;
const NEAR_ACCESS_CYCLES: f64 = 25.0;
const BUFFER_LOAD_CYCLES: f64 = 200.0;

/// Whether a kernel's private arrays might move if only its workgroups were smaller.
pub(crate) fn wants_smaller_groups(kernel: &Function, workgroup_size: [u32; 3], limits: &Limits) -> bool {
    let (item_bytes, items) = (kernel.private_bytes(), u64::from(workgroup_size.iter().product::<u32>()));
    let is_candidate = limits.cache_line_cycles > 0 && item_bytes <= MAX_ITEM_BYTES.into();
    is_candidate && item_bytes * items >= limits.workgroup_bytes.into()
}

/// Gives `None` unless the move should pay.
pub(crate) fn run(entry: &Function, arrays: &mut Vec<Array>, size: [u32; 3], limits: &Limits) -> Option<Function> {
    let used = entry.used_arrays();
    let is_candidate = |array: &Array| array.space == ArraySpace::Function && array.cells() >= MIN_CELLS;
    if !used.iter().any(|&index| is_candidate(&arrays[index as usize])) {
        return None;
    }
    let flow = Flow::of(entry);
    let (varies, mut moved, mut cycles_before) = (varying_values(&flow, arrays), Vec::new(), 0.0);
    let mut accesses = FxHashMap::default();
    for &(effect, owner) in &flow.effects {
        if let Action::Cell(CellAccess { array, .. }) = effect.action
            && is_candidate(&arrays[array as usize])
            && let Some(source) = random_source(&flow, &varies, effect.args[0], owner)
            && *accesses.entry(source).and_modify(|count| *count += 1).or_insert(1) <= MAX_ACCESSES_OF_SOURCE
        {
            let lines = arrays[array as usize].cells().min(LANES);
            cycles_before += repeats(&flow, owner) * f64::from(lines) * f64::from(limits.cache_line_cycles);
            moved.extend((!moved.contains(&array)).then_some(array));
        }
    }

    let items: u32 = size.iter().product();
    let local = used.iter().map(|&index| &arrays[index as usize]).filter(|array| array.space == ArraySpace::Workgroup);
    let taken: u64 = local.map(|array| array.declared_bytes().next_multiple_of(16)).sum();
    let added = moved.iter().map(|&index| arrays[index as usize].declared_bytes() * u64::from(items));
    let bytes = taken + added.map(|bytes| bytes.next_multiple_of(16)).sum::<u64>();
    // A vote may need a little more.
    if moved.is_empty() || bytes >= limits.workgroup_bytes.into() || bytes > u64::from(MAX_ITEM_BYTES * items) {
        return None;
    }
    // No more workgroups than that fit, however small.
    let subgroups = (WORKGROUP_MEMORY / bytes as u32).min(32) * items.div_ceil(LANES);
    if latency(&flow, arrays) / f64::from(subgroups) >= cycles_before {
        return None;
    }
    Some(interleave(entry, arrays, &moved, size))
}

/// A guess at how often the code in a construct runs.
fn repeats(flow: &Flow, label: Label) -> f64 {
    ITERATIONS.powi(flow.loops_around(label).count() as i32)
}

/// The nearest value behind an index that each work-item loads or hashes for itself, anew in each iteration.
fn random_source(flow: &Flow, varies: &[bool], index: Value, owner: Label) -> Option<Value> {
    let (function, innermost) = (flow.function, flow.loops_around(owner).next().unwrap_or(Function::RETURN));
    let is_fresh = |value: Value| match flow.origin(value) {
        Origin::Let(label) | Origin::Effect(_, label) | Origin::Result(label, _) | Origin::Param(label, _) => {
            flow.outward(label).any(|outer| outer == innermost)
        }
        Origin::Outside => false,
    };
    let mut behind = vec![index];
    for step in 0..MAX_STEPS {
        let value = *behind.get(step)?;
        if !varies[value.index()] || !is_fresh(value) {
            continue;
        }
        // A stride or a swizzle is small, and the constants of a hash are not.
        let is_random = match function.def(value) {
            Def::Op(Op::Mul, [_, by, _]) => function.constant(by).is_some_and(|by| by > 4096),
            Def::Op(Op::Xor, [_, by, _]) => function.constant(by).is_none_or(|by| by > 4096),
            _ => matches!(flow.origin(value), Origin::Effect(..)),
        };
        if is_random {
            return Some(value);
        }
        behind.extend(flow.sources(value));
    }
    None
}

/// The cycles that a subgroup would take alone, with no cache lines to wait for in its private arrays.
fn latency(flow: &Flow, arrays: &[Array]) -> f64 {
    let operations = flow.function.all_values().filter_map(|value| match flow.origin(value) {
        Origin::Let(owner) => Some(repeats(flow, owner) * OPERATION_CYCLES),
        _ => None,
    });
    let cycles = |effect: &Effect| match effect.action {
        Action::Cell(cell) if arrays[cell.array as usize].has_fixed_size() => NEAR_ACCESS_CYCLES,
        Action::Cell(CellAccess { op: CellOp::Store, .. }) => OPERATION_CYCLES,
        _ => BUFFER_LOAD_CYCLES,
    };
    operations.chain(flow.effects.iter().map(|&(effect, owner)| repeats(flow, owner) * cycles(effect))).sum()
}

fn interleave(entry: &Function, arrays: &mut Vec<Array>, moved: &[u32], size: [u32; 3]) -> Function {
    let mut b = Builder::new(entry.name.clone(), &[], &[]);
    let mut pass = Interleaver { homes: FxHashMap::default(), items: size.iter().product(), item: b.local_index(size) };
    for &index in moved {
        let (array, home) = (arrays[index as usize].clone(), arrays.len() as u32);
        // WGSL clears a private array, and a kernel that counts on that should not start to fail.
        for cell in 0..array.cells() {
            let (cell, zero) = (b.word(cell), b.constant(array.ty, 0));
            let args: Values = [pass.cell(&mut b, cell)].into_iter().chain((0..array.lanes).map(|_| zero)).collect();
            b.act(Action::Cell(CellAccess { array: home, op: CellOp::Store }), &args, &[]);
        }
        arrays.push(Array {
            space: ArraySpace::Workgroup,
            bytes: array.cells() * array.cell_bytes() * pass.items,
            ..array
        });
        pass.homes.insert(index, home);
    }
    Rewriter::new(&mut b, entry, &mut pass, &[], Function::RETURN).region(&mut pass, &entry.body);
    Function { relaxed_math: entry.relaxed_math, ..b.finish() }
}

struct Interleaver {
    /// The workgroup's array that replaces each private one.
    homes: FxHashMap<u32, u32>,
    items: u32,
    item: Value,
}

impl Interleaver {
    fn cell(&self, b: &mut Builder, own: Value) -> Value {
        let row = b.binary_with(Op::Mul, own, self.items.into());
        b.binary(Op::Add, row, self.item)
    }
}

impl Rewrite for Interleaver {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let Action::Cell(CellAccess { array, op }) = effect.action else { return cx.copy_effect(self, effect) };
        let Some(&array) = self.homes.get(&array) else { return cx.copy_effect(self, effect) };
        let mut args = cx.all(&effect.args);
        args[0] = self.cell(cx.b, args[0]);
        cx.b.act(Action::Cell(CellAccess { array, op }), &args, &cx.from.types(&effect.results))
    }
}
