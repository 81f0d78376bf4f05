//! Chooses the element of each WGSL array: the widest that all its accesses allow.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::layout::{Allocations, lanes, memory_access};
use crate::analysis::{Flow, Linear, alignment, granule};
use crate::ir::*;
use crate::target::Target;

/// Bytes and shorts get a word each, which spares atomics, while a kernel's memory stays within these sizes.
const MAX_WIDENED_LOCAL: u32 = 16_000;
/// A larger private array lives in the cache, where room counts for more than the shifts.
const MAX_WIDENED_PRIVATE: u32 = 256;

/// How an array is accessed.
#[derive(Clone, Default)]
struct Usage {
    types: BTreeSet<Ty>,
    /// The finest and the coarsest pieces that accesses divide into.
    finest_store: Option<u32>,
    coarsest: u32,
    /// Some stores are of three words, which `finest_store` does not count at first.
    stores_triples: bool,
    /// Some access is not known to begin at a multiple of 16 bytes.
    unaligned: bool,
    read: bool,
    /// Its accesses must be atomic, and some are atomic updates.
    atomic: bool,
    updated: bool,
    wide_atomic: bool,
    signed: bool,
    unsigned: bool,
    addresses: FxHashSet<Linear>,
}

/// Shapes the arrays that a function accesses.
pub(super) fn choose(flow: &Flow, objects: &Allocations, arrays: &mut [Array], target: &Target) {
    let function = flow.function;
    let accesses = || flow.effects.iter().filter_map(|&(effect, _)| Some((effect, memory_access(function, effect)?)));
    let mut fenced = Fences { local: false, global: false };
    for (effect, _) in &flow.effects {
        if let Action::Fence(fences) = effect.action {
            fenced = Fences { local: fenced.local || fences.local, global: fenced.global || fences.global };
        }
    }
    // Without true fences, atomic accesses are the only ones that stay in order and out of private caches.
    let has_fences = target.features.memory_fences;
    let ordered = if has_fences { Fences { local: false, global: false } } else { fenced };
    // Groups can signal one another only through atomic or volatile accesses.
    let signals = accesses().any(|(effect, access)| {
        access.space != Space::Local && (access.volatile || matches!(effect.action, Action::Atomic(..)))
    });
    let mut usages = vec![Usage::default(); arrays.len()];
    for (effect, access) in accesses() {
        for allocation in objects.accessed_by(effect, access) {
            for &array in &allocation.arrays {
                let usage = &mut usages[array as usize];
                usage.record(function, effect, access);
                let writes = !matches!(effect.action, Action::Load(_));
                usage.atomic |= writes && if allocation.space == Space::Local { ordered.local } else { ordered.global };
            }
        }
    }
    usages.iter_mut().zip(&*arrays).for_each(|(usage, array)| usage.count_triples(array));
    let [widened_local, widened_private] = [ArraySpace::Workgroup, ArraySpace::Function].map(|space| {
        let used = arrays.iter().zip(&usages).filter(|(array, usage)| array.space == space && !usage.types.is_empty());
        used.map(|(array, usage)| array.bytes.saturating_mul(usage.widening()).next_multiple_of(16)).sum::<u32>()
    });
    for (array, usage) in arrays.iter_mut().zip(&usages).filter(|(_, usage)| !usage.types.is_empty()) {
        let may_widen = match array.space {
            ArraySpace::Slots | ArraySpace::Constants | ArraySpace::Report | ArraySpace::Scratch => continue,
            ArraySpace::Slot(_) | ArraySpace::Channels | ArraySpace::Frames => false,
            ArraySpace::Workgroup => widened_local <= MAX_WIDENED_LOCAL,
            ArraySpace::Function => {
                widened_private <= target.limits.private_bytes
                    && array.bytes.saturating_mul(usage.widening()) <= MAX_WIDENED_PRIVATE
            }
        };
        usage.choose_cells(function, array, may_widen, target);
        let is_buffer = matches!(array.space, ArraySpace::Slot(_));
        array.is_read_back = usage.read && is_buffer;
        array.waits_for_stores = ordered.global && signals && is_buffer;
        array.coherent = fenced.global && has_fences && array.written && is_buffer;
    }
}

impl Usage {
    fn record(&mut self, function: &Function, effect: &Effect, access: MemoryAccess) {
        let lanes = lanes(effect);
        let ty = function.ty(lanes[0]);
        let (align, bytes) = (alignment(function, effect.args[0], access), ty.bytes() * lanes.len() as u32);
        let (granule, start) = (granule(align, bytes), Linear::of(function, effect.args[0]));
        self.types.insert(ty);
        self.unaligned |= align < 16 || start.zeros(function) < 4;
        let Linear { terms, constant } = start;
        let offsets = (0..lanes.len() as u32).map(|lane| constant.wrapping_add_unsigned(lane * ty.bytes()));
        self.addresses.extend(offsets.map(|constant| Linear { terms: terms.clone(), constant }));
        self.coarsest = self.coarsest.max(granule);
        self.atomic |= access.volatile;
        self.read |= !matches!(effect.action, Action::Store(_));
        match effect.action {
            Action::Load(_) => {}
            _ if (bytes, granule) == (12, 4) => self.stores_triples = true,
            _ => self.add_store(granule),
        }
        if let Action::Atomic(op, _) = effect.action {
            (self.atomic, self.updated) = (true, true);
            self.wide_atomic |= ty == Ty::I64;
            self.signed |= matches!(op, Atomic::SMin | Atomic::SMax);
            self.unsigned |= matches!(op, Atomic::UMin | Atomic::UMax);
        }
    }

    fn add_store(&mut self, granule: u32) {
        self.finest_store = Some(self.finest_store.map_or(granule, |finest| finest.min(granule)));
    }

    /// Lets an array of `float3` be read a vector at a time. A store then writes the fourth word back as it found it,
    /// which is safe as no access reaches that word without the first.
    fn count_triples(&mut self, array: &Array) {
        if self.stores_triples {
            let is_shared = matches!(array.space, ArraySpace::Slot(_) | ArraySpace::Workgroup);
            let others_fit = self.finest_store.is_none_or(|finest| finest == 16);
            let granule = if is_shared && self.read && !self.unaligned && others_fit { 16 } else { 4 };
            self.add_store(granule);
            self.coarsest = self.coarsest.max(granule);
        }
    }

    /// How many times larger the array is with a word for each byte or short.
    fn widening(&self) -> u32 {
        let narrow = !self.updated && self.types.iter().all(|ty| ty.bytes() < 4);
        self.finest_store.filter(|&finest| narrow && finest < 4).map_or(1, |finest| 4 / finest)
    }

    /// Whether cells of 16 bits spare it atomics, or shifts where no two loads could share a word.
    fn suits_shorts(&self) -> bool {
        let has_neighbour = |at: &Linear| {
            self.addresses.contains(&Linear { terms: at.terms.clone(), constant: at.constant.wrapping_add(2) })
        };
        let only_shorts = self.coarsest == 2 && self.types.iter().all(|ty| ty.bytes() == 2);
        self.finest_store.map_or_else(|| only_shorts && !self.addresses.iter().any(has_neighbour), |finest| finest == 2)
    }

    /// The widest cell in which the accesses mostly come two or more together, as the members of a struct do.
    fn shared_cell(&self, function: &Function) -> u32 {
        let zeros = self.addresses.iter().map(|address| address.zeros(function)).min().unwrap_or(0);
        let is_shared = |&shift: &u32| {
            let cells: FxHashSet<_> = self.addresses.iter().map(|at| (&at.terms, at.constant >> shift)).collect();
            shift <= zeros && 2 * cells.len() <= self.addresses.len()
        };
        let words = self.types.first().is_some_and(|ty| ty.bytes() > 1) && self.finest_store.is_none();
        [4, 3].into_iter().filter(|_| words).find(is_shared).map_or(4, |shift| 1 << shift)
    }

    fn choose_cells(&self, function: &Function, array: &mut Array, may_widen: bool, target: &Target) {
        let shared = !matches!(array.space, ArraySpace::Function | ArraySpace::Channels | ArraySpace::Frames);
        let finest = self.finest_store.unwrap_or(16);
        array.written = self.finest_store.is_some();
        let is_atomic = self.atomic && shared && array.written;
        if may_widen && self.widening() > 1 {
            (array.ty, array.atomic) = (Ty::int(finest), is_atomic);
        } else if is_atomic {
            array.atomic = true;
            array.signed = self.signed && !self.unsigned;
            array.ty = if self.wide_atomic { Ty::I64 } else { Ty::I32 };
        } else if target.features.storage16 && matches!(array.space, ArraySpace::Slot(_)) && self.suits_shorts() {
            array.ty = Ty::I16;
        } else if finest < 4 {
            array.atomic = shared;
        } else {
            let cell = finest.min(self.coarsest).max(self.shared_cell(function));
            array.ty = match self.types.first().filter(|_| self.types.len() == 1) {
                Some(Ty::F32) => Ty::F32,
                Some(Ty::F64) if cell >= 8 && target.native_double() => Ty::F64,
                Some(Ty::I64) if cell >= 8 && target.features.int64 => Ty::I64,
                _ => Ty::I32,
            };
            array.lanes = cell / array.ty.bytes();
        }
    }
}
