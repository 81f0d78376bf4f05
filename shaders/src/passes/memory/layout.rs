//! Gives every object a place in a WGSL array, or in several if it is a buffer of several pages.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::abi::report::ReportFormat;
use crate::abi::{ArgVariant, Placement, Scratch, TYPICAL_VARIABLES_ADDRESS, Variant};
use crate::analysis::{Flow, PointsTo, stored_by};
use crate::ir::*;
use crate::target::Target;

/// The part of its arrays that an object takes, in bytes.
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
    /// All or a part of the argument's bindings, of `2^shift` bytes each. Whoever picks the page guards the access.
    Paged {
        index: u16,
        shift: u8,
        whole: bool,
    },
}

/// An object as memory lowering sees it.
#[derive(Clone, Debug)]
pub(super) struct Allocation {
    pub name: Symbol,
    /// Tells it from the function's other objects. It is the high word of its address, unless it lies in a buffer.
    pub tag: u32,
    /// The argument in whose buffer it lies.
    pub buffer: Option<u16>,
    pub space: Space,
    /// One for each page.
    pub arrays: SmallVec<[u32; 1]>,
    pub extent: Extent,
}

impl Allocation {
    pub fn is_paged(&self) -> bool {
        self.arrays.len() > 1
    }

    /// Its address, as an integer.
    pub fn address(&self, b: &mut Builder, layout: &Layout) -> Value {
        let buffer = match self.buffer {
            None => return b.constant(Ty::I64, u64::from(self.tag) << 32),
            Some(index) if layout.variant.has_addresses => b.address_param(index),
            Some(_) if self.buffer == layout.variables => b.constant(Ty::I64, TYPICAL_VARIABLES_ADDRESS),
            Some(index) => b.constant(Ty::I64, u64::from(index + 1) << 32),
        };
        match self.extent {
            Extent::Fixed { start, .. } => b.binary_with(Op::Add, buffer, start.into()),
            _ => buffer,
        }
    }

    /// Its size in bytes, as a long.
    pub fn size(&self, b: &mut Builder) -> Value {
        let word = match self.extent {
            Extent::Fixed { size, .. } => b.word(size),
            Extent::Whole(index) | Extent::Window(index) => b.param(Param::Size(index)),
            Extent::Paged { index, .. } => return b.long_param([Param::Size(index), Param::SizeHigh(index)]),
        };
        b.cast(Op::ZExt, Ty::I64, word)
    }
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
    /// The argument that holds the program's variables.
    variables: Option<u16>,
    pub arrays: Vec<Array>,
    pub constant_bytes: Vec<u8>,
    pub written_args: BTreeSet<u32>,
    pub exposed_args: BTreeSet<u32>,
    pub report_format: ReportFormat,
    constant_starts: FxHashMap<Symbol, u32>,
    /// The arrays that are only stored to, and each time as one of the same set.
    stored_together: FxHashSet<u32>,
}

/// The memory of one function.
pub(super) struct Allocations {
    points_to: PointsTo,
    /// By object.
    allocations: Vec<Option<Allocation>>,
    /// What a pointer of unknown origin may point into.
    escaped: Vec<Allocation>,
    /// Such a pointer is followed, and may lead into a buffer.
    pub follows_pointers: bool,
    /// The list of [`crate::Arg::Gaps`].
    pub gaps: Option<Allocation>,
}

/// The objects that a pointer may point into.
pub(super) type Candidates<'a> = SmallVec<[&'a Allocation; 2]>;

impl Allocations {
    pub fn of(&self, object: ObjectId) -> Option<&Allocation> {
        self.allocations[object.index()].as_ref()
    }

    pub fn all(&self) -> impl Iterator<Item = &Allocation> {
        self.allocations.iter().flatten()
    }

    pub fn is_unknown(&self, pointer: Value) -> bool {
        self.points_to.pointees(pointer).unknown
    }

    /// The objects from whose addresses a value is derived.
    pub fn sources(&self, value: Value) -> impl Iterator<Item = &Allocation> {
        self.points_to.pointees(value).objects.iter().filter_map(|&object| self.of(object))
    }

    /// The objects that an access may reach.
    pub fn accessed_by(&self, effect: &Effect, access: MemoryAccess) -> Candidates<'_> {
        let mut candidates: Candidates = self.sources(effect.args[0]).collect();
        let may_be = |allocation: &&Allocation| match (access.space, allocation.space) {
            (Space::Generic, _) | (Space::Constant, Space::Global) => true,
            (wanted, actual) => wanted == actual,
        };
        for allocation in self.escaped.iter().filter(|_| self.is_unknown(effect.args[0])).filter(may_be) {
            if candidates.iter().all(|known| known.tag != allocation.tag) {
                candidates.push(allocation);
            }
        }
        if !matches!(effect.action, Action::Load(_)) {
            candidates.retain(|allocation| allocation.tag < FIRST_CONSTANT_TAG);
        }
        candidates
    }
}

impl<'a> Layout<'a> {
    pub fn new(variant: Variant, variables: Option<u16>, target: &'a Target) -> Layout<'a> {
        let (arrays, constant_bytes, written_args, exposed_args, report_format, constant_starts) = Default::default();
        Layout {
            target,
            packs_stores: target.features.subgroups && variant.local_size[0] >= 4,
            variant,
            scratch: None,
            scratch_used: 0,
            variables,
            arrays,
            constant_bytes,
            written_args,
            exposed_args,
            report_format,
            constant_starts,
            stored_together: FxHashSet::default(),
        }
    }

    /// The format of the report, with the constants that `printf` may be given.
    pub fn report_format(&self, constants: &Constants) -> ReportFormat {
        let strings = constants.values().filter(|_| self.report_format.prints());
        self.report_format.with_strings(strings.map(|constant| (constant.tag, constant.global.bytes.clone())).collect())
    }

    /// The array of a slot, the constants or the report.
    pub fn binding(&mut self, space: ArraySpace, name: &str) -> u32 {
        let known = self.arrays.iter().position(|array| array.space == space);
        known.map_or_else(|| self.push(Array::of_words(name.into(), space, 0)), |index| index as u32)
    }

    /// One binding array for all the pages of these buffers, if the target has such arrays and the pages are alike.
    pub(super) fn binding_array(&mut self, buffers: &[&Allocation]) -> Option<u32> {
        let first = &self.arrays[buffers.first().filter(|_| self.target.features.binding_arrays)?.arrays[0] as usize];
        let slot = |page: &u32| match self.arrays[*page as usize] {
            Array { space: ArraySpace::Slot(slot), written, ty, lanes, atomic: false, coherent: false, .. } => {
                let is_alike = (written, ty, lanes) == (first.written, first.ty, first.lanes);
                (is_alike && (!written || self.stored_together.contains(page))).then_some(slot)
            }
            _ => None,
        };
        // Any other object needs a guard of its own.
        let is_binding = |buffer: &&Allocation| matches!(buffer.extent, Extent::Whole(_) | Extent::Paged { .. });
        let slots = buffers.iter().flat_map(|buffer| &buffer.arrays).map(slot).collect::<Option<Vec<u16>>>();
        let slots = slots.filter(|slots| slots.len() > 1 && buffers.iter().all(is_binding))?;
        let array = Array { space: ArraySpace::Slots, slots, ..first.clone() };
        let known = self.arrays.iter().position(|known| known.slots == array.slots);
        Some(known.map_or_else(|| self.push(array), |index| index as u32))
    }

    pub fn has_binding_array(&self) -> bool {
        self.arrays.iter().any(|array| array.space == ArraySpace::Slots)
    }

    fn push(&mut self, array: Array) -> u32 {
        self.arrays.push(array);
        self.arrays.len() as u32 - 1
    }

    fn allocate_constant(&mut self, name: &Symbol, constants: &Constants) -> Allocation {
        let Constant { global, tag } = &constants[name];
        let start = *self.constant_starts.entry(name.clone()).or_insert_with(|| {
            let start = self.constant_bytes.len();
            self.constant_bytes.extend(global.relocated(|target| constants[target].address()));
            self.constant_bytes.resize((start + global.bytes.len().max(1)).next_multiple_of(16), 0);
            start as u32
        });
        let extent = Extent::Fixed { start, size: global.bytes.len() as u32 };
        let arrays = smallvec![self.binding(ArraySpace::Constants, "constants")];
        Allocation { name: name.clone(), tag: *tag, buffer: None, space: global.space, arrays, extent }
    }

    fn allocate_argument(&mut self, index: u16, name: Symbol) -> Option<Allocation> {
        let extent = match self.variant.args[usize::from(index)].placement()? {
            Placement::Whole(_) => Extent::Whole(index),
            Placement::Window(_) => Extent::Window(index),
            Placement::Paged { shift, whole, .. } => Extent::Paged { index, shift, whole },
            Placement::Alias(_) => return None,
        };
        let arrays = self.variant.slots(index).map(|slot| self.binding(ArraySpace::Slot(slot), &name)).collect();
        Some(Allocation { name, tag: u32::from(index) + 1, buffer: Some(index), space: Space::Global, arrays, extent })
    }

    fn allocate(&mut self, function: &Function, id: ObjectId, constants: &Constants) -> Option<Allocation> {
        let Object { name, storage, size } = function.objects[id.index()].clone();
        // Counting from 1 keeps a pointer just before the first object within the range of its kind.
        let tag = if storage == Storage::Local { FIRST_LOCAL_TAG } else { FIRST_PRIVATE_TAG } + 1 + id.0;
        let mut own = |array_space| self.push(Array::of_words(name.clone(), array_space, size));
        let (space, array, start) = match storage {
            Storage::Private => (Space::Private, own(ArraySpace::Function), 0),
            Storage::Local => (Space::Local, own(ArraySpace::Workgroup), 0),
            Storage::Channels => (Space::Global, own(ArraySpace::Channels), 0),
            Storage::Frames => (Space::Global, own(ArraySpace::Frames), 0),
            Storage::Constant => return Some(self.allocate_constant(&name, constants)),
            Storage::Argument(index) => return self.allocate_argument(index, name),
            Storage::Variable(start) => {
                let buffer = self.allocate_argument(self.variables?, "variables".into())?;
                return Some(Allocation { name, tag, extent: Extent::Fixed { start, size }, ..buffer });
            }
            Storage::Scratch => {
                let (start, array) = (self.scratch_used, self.binding(ArraySpace::Scratch, "scratch"));
                self.scratch_used += size.next_multiple_of(4);
                self.arrays[array as usize].bytes = self.scratch.map_or(0, |it| it.groups * it.group_bytes);
                (Space::Private, array, start)
            }
        };
        let extent = Extent::Fixed { start, size };
        Some(Allocation { name, tag, buffer: None, space, arrays: smallvec![array], extent })
    }

    /// Places all that a pointer of unknown origin may reach, for accesses to these spaces.
    fn allocate_escaped(&mut self, objects: &mut Allocations, spaces: &[Space], constants: &Constants) {
        objects.escaped = objects.points_to.escaped.iter().filter_map(|&id| objects.of(id).cloned()).collect();
        for index in 0..self.variant.args.len() as u16 {
            if self.variant.is_unexposed(index) {
                continue;
            }
            let allocation = self.allocate_argument(index, format!("argument_{index}").into());
            match self.variant.args[usize::from(index)] {
                ArgVariant::Gaps(_) => objects.gaps = allocation,
                _ => objects.escaped.extend(allocation),
            }
        }
        let pointers = constants.values().flat_map(|constant| &constant.global.pointers);
        let mut names: BTreeSet<&Symbol> = pointers.map(|(_, target)| target).collect();
        // Another kernel may have left any constant's address in a variable.
        let is_reached =
            |space| spaces.contains(&space) || (space == Space::Global && spaces.contains(&Space::Generic));
        let stored = constants.iter().filter(|(_, it)| self.variables.is_some() && is_reached(it.global.space));
        names.extend(stored.map(|(name, _)| name));
        objects.escaped.extend(names.into_iter().map(|name| self.allocate_constant(name, constants)));
    }

    /// Notes the arguments that a write may change, and those whose address it may leave in a buffer.
    fn note_write(&mut self, objects: &Allocations, effect: &Effect, access: MemoryAccess) {
        let buffers = objects.accessed_by(effect, access).into_iter().filter_map(|allocation| allocation.buffer);
        let buffers: SmallVec<[u32; 2]> = buffers.map(u32::from).collect();
        for &value in stored_by(effect).iter().filter(|_| !buffers.is_empty()) {
            let escaped = objects.points_to.escaped.iter().filter(|_| objects.is_unknown(value));
            let exposed = objects.sources(value).chain(escaped.filter_map(|&id| objects.of(id)));
            self.exposed_args.extend(exposed.filter_map(|allocation| allocation.buffer).map(u32::from));
        }
        self.written_args.extend(buffers);
    }

    /// Places a function's objects and shapes their arrays.
    pub(super) fn allocate_all(&mut self, flow: &Flow, constants: &Constants) -> Allocations {
        let function = flow.function;
        let mut objects = Allocations {
            points_to: PointsTo::of(flow),
            allocations: vec![None; function.objects.len()],
            escaped: Vec::new(),
            follows_pointers: false,
            gaps: None,
        };
        for id in function.live_objects() {
            objects.allocations[id.index()] = self.allocate(function, id, constants);
        }
        let accesses =
            || flow.effects.iter().filter_map(|&(effect, _)| Some((effect, memory_access(function, effect)?)));
        let unknown = accesses().filter(|(effect, _)| objects.is_unknown(effect.args[0]));
        let spaces: Vec<Space> = unknown.map(|(_, access)| access.space).collect();
        if !spaces.is_empty() {
            objects.follows_pointers = spaces.iter().any(|space| !matches!(space, Space::Private | Space::Local));
            self.allocate_escaped(&mut objects, &spaces, constants);
        }
        for (effect, access) in accesses().filter(|(effect, _)| !matches!(effect.action, Action::Load(_))) {
            self.note_write(&objects, effect, access);
        }
        super::cells::choose(flow, &objects, &mut self.arrays, self.target);
        if self.target.features.binding_arrays && self.target.features.drops_outside_stores {
            self.stored_together = stored_together(&objects, accesses());
        }
        objects
    }
}

/// The arrays that a binding array can replace altogether. A driver may reorder what goes through two bindings of one
/// buffer.
fn stored_together<'e>(
    objects: &Allocations,
    accesses: impl Iterator<Item = (&'e Effect, MemoryAccess)>,
) -> FxHashSet<u32> {
    let mut sets = FxHashSet::default();
    for (effect, access) in accesses {
        let arrays: Vec<u32> = objects.accessed_by(effect, access).iter().flat_map(|it| it.arrays.clone()).collect();
        sets.insert((arrays, matches!(effect.action, Action::Store(access) if !access.volatile)));
    }
    let mut uses = FxHashMap::<u32, u32>::default();
    sets.iter().flat_map(|(arrays, _)| arrays).for_each(|&array| *uses.entry(array).or_default() += 1);
    let stored = sets.into_iter().filter(|(arrays, is_store)| *is_store && arrays.iter().all(|array| uses[array] == 1));
    stored.flat_map(|(arrays, _)| arrays).collect()
}

/// How an effect reaches memory through its first operand, if it does.
pub(super) fn memory_access(function: &Function, effect: &Effect) -> Option<MemoryAccess> {
    match effect.action {
        Action::Load(access) | Action::Store(access) => Some(access),
        Action::Atomic(_, space) => Some(MemoryAccess::new(space, function.ty(effect.args[1]).bytes())),
        _ => None,
    }
}

/// The values that an access gives or, if it is a store, takes.
pub(super) fn lanes(access: &Effect) -> &[Value] {
    if access.results.is_empty() { &access.args[1..] } else { &access.results }
}
