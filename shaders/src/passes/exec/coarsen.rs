//! Thread coarsening: runs four adjacent work-items in one invocation, so that their byte and short stores become whole
//! words.
//!
//! Such stores are deferred until all four have run. A test at run time, which mostly folds away, then finds whether
//! they adjoin; if not, they are made one by one.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::subgroups::asks_for_subgroup;
use crate::abi::Variant;
use crate::analysis::{Flow, Linear, PointsTo, Uniformity, alignment, granule};
use crate::ir::*;

/// The work-items in one invocation, and so the work-groups in one workgroup.
pub(crate) const ITEMS: u32 = 4;

/// In a longer kernel the stores hardly matter, and fewer invocations would.
const MAX_NODES: usize = 500;

const FIRST_GROUP: Param = Param::FirstGroup { dimension: 0, high: false };

/// One place in a work-item's sequence of stores to a buffer. Stores on different paths may share it.
#[derive(Clone, PartialEq)]
struct StoreSlot {
    types: Types,
    access: MemoryAccess,
    /// The address's growth from one work-item to the next, and its constant term.
    stride: i64,
    constant: i64,
}

impl StoreSlot {
    fn bytes(&self) -> i64 {
        self.types.iter().map(|ty| i64::from(ty.bytes())).sum()
    }
}

/// The stores that are deferred: by buffer, and each effect's place among them.
#[derive(Default)]
struct Deferral {
    slots: BTreeMap<ObjectId, Vec<StoreSlot>>,
    places: FxHashMap<EffectId, (ObjectId, usize)>,
}

/// Gives `None` where coarsening is impossible or gains nothing.
pub(crate) fn run(entry: &Function, variant: &Variant) -> Option<Function> {
    let size = variant.local_size[0];
    if !variant.plain_grid || variant.enqueued_size.is_some() || !size.is_multiple_of(ITEMS) {
        return None;
    }
    let deferral = Deferral::of(entry, variant)?;
    let mut b = Builder::replacing(entry);
    let max = i32::MAX as u32;
    let mut invocation = b.input(Input::GlobalId(0), max / ITEMS);
    if !variant.one_dispatch {
        let first_group = b.input(Input::Param(FIRST_GROUP), max / size);
        let earlier = b.binary_with(Op::Mul, first_group, (size / ITEMS).into());
        invocation = b.binary(Op::Add, invocation, earlier);
    }
    let groups = b.input(Input::Param(Param::Groups { dimension: 0, high: false }), max / size);
    let invocations = b.binary_with(Op::Mul, groups, (size / ITEMS).into());
    let surplus = b.binary(Op::ULe, invocations, invocation);
    b.break_if(surplus, Function::RETURN, &[]);
    let first = b.binary_with(Op::Mul, invocation, ITEMS.into());
    let mut item = WorkItem {
        deferral: &deferral,
        id: first,
        size,
        buffers: FxHashMap::default(),
        variables: BTreeMap::new(),
        number: 0,
    };
    for number in 0..ITEMS {
        (item.number, item.id) = (number, b.binary_with(Op::Add, first, number.into()));
        for (&object, slots) in &deferral.slots {
            for (slot, shape) in slots.iter().enumerate() {
                item.variables.insert((object, slot, number), StoreVariables::new(&mut b, shape));
            }
        }
        inline(&mut b, entry, &[], &mut item);
    }
    for (&object, slots) in &deferral.slots {
        item.flush(&mut b, object, slots);
    }
    Some(b.finish())
}

/// An address's growth with the work-item's x, and its constant term. It is only a guess.
fn stride_and_constant(function: &Function, pointer: Value) -> (i64, i64) {
    let Linear { terms, constant } = Linear::of(function, pointer);
    let is_x =
        |term: Value| matches!(function.def(term), Def::Op(Op::Input(Input::GlobalId(0) | Input::LocalId(0)), _));
    (terms.iter().filter(|(term, _)| is_x(*term)).map(|&(_, factor)| i64::from(factor)).sum(), constant.into())
}

impl Deferral {
    fn of(entry: &Function, variant: &Variant) -> Option<Deferral> {
        if entry.body.size() > MAX_NODES
            || asks_for_subgroup(entry)
            || entry
                .live_objects()
                .any(|id| matches!(entry.objects[id.index()].storage, Storage::Local | Storage::Scratch))
        {
            return None;
        }
        let flow = Flow::of(entry);
        let points_to = PointsTo::of(&flow);
        let argument = |id: &ObjectId| match entry.objects[id.index()].storage {
            Storage::Argument(index) => Some(index),
            _ => None,
        };
        // A deferred store keeps only the low word of its offset.
        let can_defer = |id: &ObjectId| argument(id).is_some_and(|index| !variant.is_paged(index));
        let share_binding =
            |one, other| argument(&one).zip(argument(&other)).is_some_and(|(a, b)| variant.share_binding(a, b));
        let mut deferral = Deferral::default();
        for &(effect, owner) in &flow.effects {
            let access = match effect.action {
                _ if effect.action.is_pure() => continue,
                Action::Load(access) | Action::Store(access) if !access.volatile => access,
                _ => return None,
            };
            let pointees = points_to.pointees(effect.args[0]);
            let types = entry.types(&effect.args[1..]);
            let bytes = types.iter().map(|ty| ty.bytes()).sum();
            let is_small = bytes > 0 && granule(alignment(entry, effect.args[0], access), bytes) < 4;
            let in_loop = flow.loops_around(owner).next().is_some();
            let deferred = match pointees.objects[..] {
                [object] if is_small && !in_loop && can_defer(&object) => Some(object),
                _ => None,
            };
            // Nothing else may touch a buffer once a store to it has been deferred.
            let pending =
                |&id: &ObjectId| deferral.slots.keys().any(|&to| share_binding(to, id) && Some(to) != deferred);
            if pointees.unknown || pointees.objects.iter().any(pending) {
                return None;
            }
            if let Some(object) = deferred {
                deferral.slots.entry(object).or_default();
                deferral.places.insert(effect.id, (object, 0));
            }
        }
        for object in deferral.slots.keys().copied().collect::<Vec<_>>() {
            deferral.number(&flow, &entry.body, object, 0, &mut vec![0; entry.labels as usize])?;
        }
        let adjoin =
            |slots: &Vec<StoreSlot>| interleaves(slots) || slots.iter().any(|slot| slot.stride == slot.bytes());
        (deferral.slots.values().any(adjoin) && Uniformity::of(&flow, variant).loops_are_uniform(&flow))
            .then_some(deferral)
    }

    /// Gives each store to an object the slot after the last that any path to it has taken.
    fn number(
        &mut self,
        flow: &Flow,
        region: &Region,
        object: ObjectId,
        mut taken: usize,
        at_end: &mut [usize],
    ) -> Option<()> {
        for node in &region.nodes {
            match node {
                Node::Effect(effect) => {
                    let place = self.places.get_mut(&effect.id).filter(|place| place.0 == object);
                    let (Some(place), Action::Store(access)) = (place, &effect.action) else { continue };
                    let (stride, constant) = stride_and_constant(flow.function, effect.args[0]);
                    let slot =
                        StoreSlot { types: flow.function.types(&effect.args[1..]), access: *access, stride, constant };
                    let slots = self.slots.get_mut(&object)?;
                    match slots.get(taken) {
                        Some(shared) if (&shared.types, shared.access) != (&slot.types, slot.access) => return None,
                        Some(_) => {}
                        None => slots.push(slot),
                    }
                    place.1 = taken;
                    taken += 1;
                }
                Node::Control(control) => {
                    for arm in &control.arms {
                        self.number(flow, arm, object, taken, at_end)?;
                    }
                    taken = at_end[control.label.index()];
                }
                Node::Let(_) => {}
            }
        }
        if let Exit::Break(label, _) = region.exit {
            at_end[label.index()] = at_end[label.index()].max(taken);
        }
        Some(())
    }
}

/// Whether the slots together seem to fill the distance to the next work-item's, as the channels of a pixel do.
fn interleaves(slots: &[StoreSlot]) -> bool {
    let total: i64 = slots.iter().map(StoreSlot::bytes).sum();
    slots.iter().all(|slot| slot.stride == total && slot.types[0] == slots[0].types[0])
}

const PRIVATE: MemoryAccess = MemoryAccess { space: Space::Private, align: 1, volatile: false };

/// The variables that hold a store until it is made.
#[derive(Clone, Copy)]
struct StoreVariables {
    wanted: Value,
    offset: Value,
    lanes: Value,
}

/// The contents of [`StoreVariables`].
struct DeferredStore {
    wanted: Value,
    offset: Value,
    lanes: Values,
    access: MemoryAccess,
}

impl StoreVariables {
    fn new(b: &mut Builder, slot: &StoreSlot) -> StoreVariables {
        let [wanted, offset, lanes] =
            [("stores", 4), ("offset", 4), ("stored", slot.bytes() as u32)].map(|(name, size)| {
                let variable = b.variable(name.into(), Storage::Private, size);
                b.act(Action::Zero { size, to: PRIVATE }, &[variable], &[]);
                variable
            });
        StoreVariables { wanted, offset, lanes }
    }

    fn read(self, b: &mut Builder, slot: &StoreSlot) -> DeferredStore {
        let [flag, offset] = [self.wanted, self.offset].map(|variable| b.load(variable, PRIVATE, Ty::I32, 1)[0]);
        let lanes = b.load(self.lanes, PRIVATE, slot.types[0], slot.types.len());
        DeferredStore { wanted: b.binary_with(Op::Ne, flag, 0), offset, lanes, access: slot.access }
    }
}

/// Copies the kernel for one of the work-items.
struct WorkItem<'p> {
    deferral: &'p Deferral,
    number: u32,
    /// Its global id along x, and the work-group's size there.
    id: Value,
    size: u32,
    buffers: FxHashMap<ObjectId, Value>,
    variables: BTreeMap<(ObjectId, usize, u32), StoreVariables>,
}

impl WorkItem<'_> {
    fn flush(&self, b: &mut Builder, object: ObjectId, slots: &[StoreSlot]) {
        let all: Vec<usize> = (0..slots.len()).collect();
        for group in all.chunks(if interleaves(slots) { slots.len().max(1) } else { 1 }) {
            let keys: Vec<(u32, usize)> =
                (0..ITEMS).flat_map(|item| group.iter().map(move |&slot| (item, slot))).collect();
            let stores: Vec<DeferredStore> =
                keys.iter().map(|&(item, slot)| self.variables[&(object, slot, item)].read(b, &slots[slot])).collect();
            let mut by_address: Vec<usize> = (0..keys.len()).collect();
            by_address.sort_by_key(|&position| (keys[position].0, slots[keys[position].1].constant));
            let start = stores[by_address[0]].offset;
            let misalignment = b.binary_with(Op::And, start, 3);
            let (mut adjoin, mut lanes) = (b.binary_with(Op::Eq, misalignment, 0), Values::new());
            for store in by_address.iter().map(|&position| &stores[position]) {
                let expected =
                    b.binary_with(Op::Add, start, lanes.len() as i64 * i64::from(b.ty(store.lanes[0]).bytes()));
                let in_place = b.binary(Op::Eq, store.offset, expected);
                let ready = b.binary(Op::And, store.wanted, in_place);
                adjoin = b.binary(Op::And, adjoin, ready);
                lanes.extend_from_slice(&store.lanes);
            }
            let store = |b: &mut Builder, offset: Value, access: MemoryAccess, lanes: &[Value]| {
                let offset = b.cast(Op::SExt, Ty::I64, offset);
                let pointer = b.binary(Op::PtrAdd, self.buffers[&object], offset);
                b.store(pointer, access, lanes);
            };
            b.open_if(adjoin, &[]);
            store(b, start, MemoryAccess { align: 4, ..stores[0].access }, &lanes);
            b.next_arm();
            for deferred in &stores {
                b.open_if(deferred.wanted, &[]);
                store(b, deferred.offset, deferred.access, &deferred.lanes);
                b.close();
            }
            b.close();
        }
    }
}

impl Rewrite for WorkItem<'_> {
    fn address(&mut self, cx: &mut Rewriter, object: ObjectId) -> Values {
        match cx.from.objects[object.index()].storage {
            Storage::Argument(_) => one(*self.buffers.entry(object).or_insert_with(|| cx.copy_address(object))),
            _ => one(cx.copy_address(object)),
        }
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        one(match op {
            Op::Input(Input::GlobalId(0)) => self.id,
            // The ids count from the start of the grid already.
            Op::Input(Input::Param(FIRST_GROUP)) => cx.b.word(0),
            Op::Input(Input::LocalId(0)) => cx.b.binary_with(Op::URem, self.id, self.size.into()),
            Op::Input(Input::WorkgroupId(0)) => cx.b.binary_with(Op::UDiv, self.id, self.size.into()),
            _ => cx.copy_op(value, op),
        })
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let Some(&(object, slot)) = self.deferral.places.get(&effect.id) else {
            return cx.copy_effect(self, effect);
        };
        let (variables, args) = (self.variables[&(object, slot, self.number)], cx.all(&effect.args));
        let buffer = self.buffers[&object];
        let distance = match cx.b.def(args[0]) {
            _ if args[0] == buffer => cx.b.int(Ty::I64, 0),
            Def::Op(Op::PtrAdd, [base, bytes, _]) if base == buffer => bytes,
            _ => {
                let [address, start] = [args[0], buffer].map(|pointer| cx.b.cast(Op::PtrToInt, Ty::I64, pointer));
                cx.b.binary(Op::Sub, address, start)
            }
        };
        let (wanted, offset) = (cx.b.word(1), cx.b.cast(Op::Trunc, Ty::I32, distance));
        cx.b.store(variables.wanted, PRIVATE, &[wanted]);
        cx.b.store(variables.offset, PRIVATE, &[offset]);
        cx.b.store(variables.lanes, PRIVATE, &args[1..]);
        Values::new()
    }
}
