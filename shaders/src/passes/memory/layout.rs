//! Gives every object a place in a WGSL array, whose element is the widest that all its accesses allow.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::abi::report::ReportFormat;
use crate::abi::{ArgVariant, FIRST_CONSTANT_TAG, FIRST_VARIABLE_TAG, Placement, Scratch, Variant};
use crate::analysis::{Flow, Linear, PointsTo, alignment, granule};
use crate::ir::*;
use crate::target::Target;

/// Bytes and shorts get a word each, which spares atomics, while a kernel's memory stays within these sizes.
const MAX_WIDENED_LOCAL: u32 = 16_000;
const MAX_WIDENED_PRIVATE: u32 = 4096;

/// The part of an array that an object takes, in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Extent {
    Fixed {
        start: u32,
        size: u32,
    },
    /// All of the argument's binding.
    Whole(u16),
    /// The part of the argument's binding that parameters give.
    Window(u16),
}

/// An object as memory lowering sees it.
#[derive(Clone, Debug)]
pub(super) struct Allocation {
    pub name: Symbol,
    pub tag: u32,
    pub space: Space,
    pub array: u32,
    pub extent: Extent,
}

/// How an array is accessed.
#[derive(Clone, Default)]
struct Usage {
    types: BTreeSet<Ty>,
    /// The finest and the coarsest pieces that accesses divide into.
    finest_store: Option<u32>,
    coarsest: u32,
    /// Its accesses must be atomic, and some are atomic updates.
    atomic: bool,
    updated: bool,
    wide_atomic: bool,
    signed: bool,
    unsigned: bool,
    addresses: FxHashSet<Linear>,
}

/// The memory of one shader.
pub(crate) struct Layout<'a> {
    pub variant: Variant,
    pub target: &'a Target,
    /// Neighbouring lanes of a subgroup may store neighbouring bytes.
    pub packs_stores: bool,
    pub scratch: Option<Scratch>,
    /// The bytes of each work-item's scratch memory that objects have taken.
    scratch_used: u32,
    pub arrays: Vec<Array>,
    pub constant_bytes: Vec<u8>,
    pub written_args: BTreeSet<u32>,
    pub report_format: ReportFormat,
    /// The constants that have a tag, in its order.
    tagged: Vec<Symbol>,
    constant_tags: FxHashMap<Symbol, u32>,
    constant_starts: FxHashMap<Symbol, u32>,
}

/// The memory of one function.
pub(super) struct Allocations {
    points_to: PointsTo,
    /// By object.
    allocations: Vec<Option<Allocation>>,
    /// What a pointer of unknown origin may point into.
    escaped: Vec<Allocation>,
}

impl Allocations {
    /// The objects that an access through a pointer may reach.
    pub fn reached_by(&self, pointer: Value, space: Space) -> SmallVec<[&Allocation; 2]> {
        let pointees = self.points_to.pointees(pointer);
        let mut allocations: SmallVec<[&Allocation; 2]> =
            pointees.objects.iter().filter_map(|object| self.allocations[object.index()].as_ref()).collect();
        let may_be = |allocation: &&Allocation| match (space, allocation.space) {
            (Space::Generic, _) | (Space::Constant, Space::Global) => true,
            (wanted, actual) => wanted == actual,
        };
        for allocation in self.escaped.iter().filter(|_| pointees.unknown).filter(may_be) {
            if allocations.iter().all(|known| known.tag != allocation.tag) {
                allocations.push(allocation);
            }
        }
        allocations
    }
}

impl<'a> Layout<'a> {
    pub fn new(variant: Variant, target: &'a Target) -> Layout<'a> {
        let (arrays, constant_bytes, written_args, report_format, tagged, constant_tags, constant_starts) =
            Default::default();
        Layout {
            target,
            packs_stores: target.features.subgroups && variant.local_size[0] >= 4,
            variant,
            scratch: None,
            scratch_used: 0,
            arrays,
            constant_bytes,
            written_args,
            report_format,
            tagged,
            constant_tags,
            constant_starts,
        }
    }

    /// The format of the report, with the constants that `printf` may be given.
    pub fn report_format(&self, constants: &Constants) -> ReportFormat {
        let tagged = self.tagged.iter().filter(|_| self.report_format.prints());
        self.report_format.with_strings(tagged.map(|name| constants[name].bytes.clone()).collect())
    }

    /// The array of a slot, the constants or the report.
    pub fn binding(&mut self, space: ArraySpace, name: &str) -> u32 {
        let known = self.arrays.iter().position(|array| array.space == space);
        known.map_or_else(|| self.push(Array::of_words(name.into(), space, 0)), |index| index as u32)
    }

    fn push(&mut self, array: Array) -> u32 {
        self.arrays.push(array);
        self.arrays.len() as u32 - 1
    }

    pub fn tag(&mut self, function: &Function, id: ObjectId) -> u32 {
        let object = &function.objects[id.index()];
        match object.storage {
            Storage::Argument(index) => u32::from(index) + 1,
            Storage::Constant => self.constant_tag(&object.name),
            _ => FIRST_VARIABLE_TAG + id.0,
        }
    }

    fn constant_tag(&mut self, name: &Symbol) -> u32 {
        *self.constant_tags.entry(name.clone()).or_insert_with(|| {
            self.tagged.push(name.clone());
            FIRST_CONSTANT_TAG + self.tagged.len() as u32 - 1
        })
    }

    fn allocate_constant(&mut self, global: &Global) -> Allocation {
        let name = global.name.clone();
        if !self.constant_starts.contains_key(&name) {
            let start = self.constant_bytes.len();
            self.constant_starts.insert(name.clone(), start as u32);
            self.constant_bytes.extend(&global.bytes);
            self.constant_bytes.resize((start + global.bytes.len().max(1)).next_multiple_of(16), 0);
            for (offset, target) in &global.pointers {
                let tag = self.constant_tag(target);
                self.constant_bytes[start + *offset as usize + 4..][..4].copy_from_slice(&tag.to_le_bytes());
            }
        }
        let extent = Extent::Fixed { start: self.constant_starts[&name], size: global.bytes.len() as u32 };
        let (tag, array) = (self.constant_tag(&name), self.binding(ArraySpace::Constants, "constants"));
        Allocation { name, tag, space: Space::Constant, array, extent }
    }

    fn allocate_argument(&mut self, index: u16, name: Symbol) -> Option<Allocation> {
        let (ArgVariant::Buffer(placement) | ArgVariant::Image { placement, .. }) =
            self.variant.args[usize::from(index)]
        else {
            return None;
        };
        let (slot, extent) = match placement {
            Placement::Whole(slot) => (slot, Extent::Whole(index)),
            Placement::Window(slot) => (slot, Extent::Window(index)),
            Placement::Alias(_) => return None,
        };
        let array = self.binding(ArraySpace::Slot(slot), &name);
        Some(Allocation { name, tag: u32::from(index) + 1, space: Space::Global, array, extent })
    }

    fn allocate_scratch(&mut self, function: &Function, id: ObjectId) -> Allocation {
        let Object { name, size, .. } = function.objects[id.index()].clone();
        let (extent, array) =
            (Extent::Fixed { start: self.scratch_used, size }, self.binding(ArraySpace::Scratch, "scratch"));
        self.scratch_used += size.next_multiple_of(4);
        self.arrays[array as usize].bytes = self.scratch.map_or(0, |scratch| scratch.groups * scratch.group_bytes);
        Allocation { name, tag: self.tag(function, id), space: Space::Private, array, extent }
    }

    fn allocate(&mut self, function: &Function, id: ObjectId, constants: &Constants) -> Option<Allocation> {
        let Object { name, storage, size } = function.objects[id.index()].clone();
        let (space, array_space) = match storage {
            Storage::Constant => return Some(self.allocate_constant(&constants[&name])),
            Storage::Argument(index) => return self.allocate_argument(index, name),
            Storage::Scratch => return Some(self.allocate_scratch(function, id)),
            Storage::Private => (Space::Private, ArraySpace::Function),
            Storage::Local => (Space::Local, ArraySpace::Workgroup),
            Storage::Channels => (Space::Global, ArraySpace::Channels),
            Storage::Frames => (Space::Global, ArraySpace::Frames),
        };
        let array = self.push(Array::of_words(name.clone(), array_space, size));
        Some(Allocation { name, tag: self.tag(function, id), space, array, extent: Extent::Fixed { start: 0, size } })
    }

    /// Places a function's objects and shapes their arrays.
    pub(super) fn allocate_all(&mut self, function: &Function, constants: &Constants) -> Allocations {
        let flow = Flow::of(function);
        let mut objects = Allocations {
            points_to: PointsTo::of(&flow),
            allocations: vec![None; function.objects.len()],
            escaped: Vec::new(),
        };
        for id in function.live_objects() {
            objects.allocations[id.index()] = self.allocate(function, id, constants);
        }
        let accesses =
            || flow.effects.iter().filter_map(|&(effect, _)| Some((effect, memory_access(function, effect)?)));
        if accesses().any(|(effect, _)| objects.points_to.pointees(effect.args[0]).unknown) {
            objects.escaped =
                objects.points_to.escaped.iter().filter_map(|id| objects.allocations[id.index()].clone()).collect();
            for index in 0..self.variant.args.len() as u16 {
                objects.escaped.extend(self.allocate_argument(index, format!("argument_{index}").into()));
            }
            let pointed_at: BTreeSet<_> =
                constants.values().flat_map(|global| &global.pointers).map(|p| &p.1).collect();
            objects.escaped.extend(pointed_at.into_iter().map(|name| self.allocate_constant(&constants[name])));
        }

        let mut fenced = Fences { local: false, global: false };
        for (effect, _) in &flow.effects {
            if let Action::Fence(fences) = effect.action {
                fenced = Fences { local: fenced.local || fences.local, global: fenced.global || fences.global };
            }
        }
        // Without true fences, atomic accesses are the only ones that stay in order and out of private caches.
        let has_fences = self.target.features.memory_fences;
        let ordered = if has_fences { Fences { local: false, global: false } } else { fenced };
        // Groups can signal one another only through atomic or volatile accesses.
        let signals = accesses().any(|(effect, access)| {
            access.space != Space::Local && (access.volatile || matches!(effect.action, Action::Atomic(..)))
        });
        let mut usages = vec![Usage::default(); self.arrays.len()];
        for (effect, access) in accesses() {
            for allocation in objects.reached_by(effect.args[0], access.space) {
                let usage = &mut usages[allocation.array as usize];
                usage.record(function, effect, access);
                let writes = !matches!(effect.action, Action::Load(_));
                usage.atomic |= writes && if allocation.space == Space::Local { ordered.local } else { ordered.global };
                if let (true, Extent::Whole(index) | Extent::Window(index)) = (writes, allocation.extent) {
                    self.written_args.insert(index.into());
                }
            }
        }
        let [widened_local, widened_private] = [ArraySpace::Workgroup, ArraySpace::Function].map(|space| {
            let used = self
                .arrays
                .iter()
                .zip(&usages)
                .filter(|(array, usage)| array.space == space && !usage.types.is_empty());
            used.map(|(array, usage)| array.bytes.saturating_mul(usage.widening()).next_multiple_of(16)).sum::<u32>()
        });
        for (array, usage) in self.arrays.iter_mut().zip(&usages).filter(|(_, usage)| !usage.types.is_empty()) {
            let may_widen = match array.space {
                ArraySpace::Constants | ArraySpace::Report | ArraySpace::Scratch => continue,
                ArraySpace::Slot(_) | ArraySpace::Channels | ArraySpace::Frames => false,
                ArraySpace::Workgroup => widened_local <= MAX_WIDENED_LOCAL,
                ArraySpace::Function => {
                    widened_private <= self.target.limits.private_bytes
                        && array.bytes.saturating_mul(usage.widening()) <= MAX_WIDENED_PRIVATE
                }
            };
            usage.choose_cells(function, array, may_widen, self.target);
            let is_buffer = matches!(array.space, ArraySpace::Slot(_));
            array.waits_for_stores = ordered.global && signals && is_buffer;
            array.coherent = fenced.global && has_fences && array.written && is_buffer;
        }
        objects
    }
}

/// How an effect reaches memory through its first operand, if it does.
pub(super) fn memory_access(function: &Function, effect: &Effect) -> Option<MemoryAccess> {
    match effect.action {
        Action::Load(access) | Action::Store(access) => Some(access),
        Action::Atomic(_, space) => Some(MemoryAccess::new(space, function.ty(effect.args[1]).bytes())),
        _ => None,
    }
}

impl Usage {
    fn record(&mut self, function: &Function, effect: &Effect, access: MemoryAccess) {
        let lanes = if let Action::Store(_) = effect.action { &effect.args[1..] } else { &effect.results[..] };
        let ty = function.ty(lanes[0]);
        let granule = granule(alignment(function, effect.args[0], access), ty.bytes() * lanes.len() as u32);
        self.types.insert(ty);
        let Linear { terms, constant } = Linear::of(function, effect.args[0]);
        let offsets = (0..lanes.len() as u32).map(|lane| constant.wrapping_add_unsigned(lane * ty.bytes()));
        self.addresses.extend(offsets.map(|constant| Linear { terms: terms.clone(), constant }));
        self.coarsest = self.coarsest.max(granule);
        self.atomic |= access.volatile;
        if !matches!(effect.action, Action::Load(_)) {
            self.finest_store = Some(self.finest_store.map_or(granule, |finest| finest.min(granule)));
        }
        if let Action::Atomic(op, _) = effect.action {
            (self.atomic, self.updated) = (true, true);
            self.wide_atomic |= ty == Ty::I64;
            self.signed |= matches!(op, Atomic::SMin | Atomic::SMax);
            self.unsigned |= matches!(op, Atomic::UMin | Atomic::UMax);
        }
    }

    /// How many times larger the array is with a word for each byte or short.
    fn widening(&self) -> u32 {
        let narrow = !self.updated && self.types.iter().all(|ty| ty.bytes() < 4);
        self.finest_store.filter(|&finest| narrow && finest < 4).map_or(1, |finest| 4 / finest)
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
