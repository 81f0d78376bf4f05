//! Decides which variables can live in values, how their bytes divide into slots, and which constructs carry each slot.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::ir::{Action, Def, Effect, Function, Node, ObjectId, Op, Region, Storage, Symbol, Ty, Value};

/// Larger variables stay in memory.
const MAX_BYTES: u32 = 4096;

/// Some bytes of a variable that live in one value.
pub(super) struct Slot {
    pub offset: u32,
    pub ty: Ty,
    pub name: Symbol,
}

/// The slots that a construct changes.
#[derive(Clone, Default)]
pub(super) struct Carried {
    pub stored: Vec<usize>,
    /// Those that may be read after it.
    pub results: Vec<usize>,
}

pub(super) struct Slots {
    pub slots: Vec<Slot>,
    /// For each object its slots, which cover it in order; none if it stays in memory.
    of_object: Vec<Range<usize>>,
    /// By label.
    pub carried: Vec<Carried>,
}

/// Bytes of an object that an effect reads or writes.
struct Footprint {
    object: ObjectId,
    bytes: Range<i64>,
    writes: bool,
}

/// The object and the offset of a pointer, if both are fixed.
pub(super) fn fixed_address(function: &Function, pointer: Value) -> Option<(ObjectId, i64)> {
    match function.def(pointer) {
        Def::Address(object) => Some((object, 0)),
        Def::Op(Op::PtrAdd, [base, bytes, _]) => match function.def(base) {
            Def::Address(object) => Some((object, i64::from(function.constant(bytes)? as i32))),
            _ => None,
        },
        _ => None,
    }
}

/// The lanes that a load gives or a store takes.
fn lanes(effect: &Effect) -> &[Value] {
    match effect.action {
        Action::Load(_) => &effect.results,
        Action::Store(_) => &effect.args[1..],
        _ => &[],
    }
}

/// What an effect touches at fixed addresses, reads first.
fn footprints(function: &Function, effect: &Effect) -> SmallVec<[Footprint; 2]> {
    let lane_bytes = || lanes(effect).iter().map(|&lane| function.ty(lane).bytes()).sum();
    let (size, read, written) = match effect.action {
        Action::Load(_) => (lane_bytes(), Some(0), None),
        Action::Store(_) => (lane_bytes(), None, Some(0)),
        Action::Copy { size, .. } => (size, Some(1), Some(0)),
        Action::Zero { size, .. } => (size, None, Some(0)),
        _ => (0, None, None),
    };
    let footprint = |(operand, writes): (Option<usize>, bool)| {
        let (object, offset) = fixed_address(function, effect.args[operand?])?;
        Some(Footprint { object, bytes: offset..offset + i64::from(size), writes })
    };
    [(read, false), (written, true)].into_iter().filter_map(footprint).collect()
}

/// Which objects are only ever read and written at fixed places within them.
fn promotable(flow: &Flow) -> Vec<bool> {
    let function = flow.function;
    let mut fit = vec![false; function.objects.len()];
    for id in function.live_objects() {
        let object = &function.objects[id.index()];
        fit[id.index()] = object.storage == Storage::Private && (1..=MAX_BYTES).contains(&object.size);
    }
    let mut other_uses = Vec::new();
    for value in function.all_values().filter(|&value| fixed_address(function, value).is_none()) {
        other_uses.extend(flow.sources(value));
    }
    other_uses.extend(flow.place(Function::RETURN).exits.iter().flat_map(|(exit, _)| exit.values()));
    for (effect, _) in &flow.effects {
        let pointers = match effect.action {
            Action::Load(_) | Action::Store(_) | Action::Zero { .. } => 1,
            Action::Copy { .. } => 2,
            _ => 0,
        };
        other_uses.extend(&effect.args[pointers..]);
        for Footprint { object, bytes, .. } in footprints(function, effect) {
            fit[object.index()] &= bytes.start >= 0 && bytes.end <= function.objects[object.index()].size.into();
        }
    }
    for (object, _) in other_uses.into_iter().filter_map(|value| fixed_address(function, value)) {
        fit[object.index()] = false;
    }
    fit
}

/// For each object, the widest type that is used at each offset, directly or in a copy of it.
fn field_types(flow: &Flow, fit: &[bool]) -> Vec<BTreeMap<i64, Ty>> {
    let function = flow.function;
    let mut fields = vec![BTreeMap::<i64, Ty>::new(); function.objects.len()];
    let note = |fields: &mut BTreeMap<i64, Ty>, offset: i64, ty: Ty| {
        let wider = fields.get(&offset).is_none_or(|known| known.bytes() < ty.bytes());
        wider.then(|| fields.insert(offset, ty)).is_some()
    };
    let mut copies = Vec::new();
    for (effect, _) in &flow.effects {
        let mut footprints = footprints(function, effect);
        footprints.retain(|footprint| fit[footprint.object.index()]);
        if let [footprint] = &footprints[..] {
            for (position, ty) in (0..).zip(function.types(lanes(effect))) {
                note(
                    &mut fields[footprint.object.index()],
                    footprint.bytes.start + position * i64::from(ty.bytes()),
                    ty,
                );
            }
        } else if footprints.len() == 2 {
            copies.push(footprints);
        }
    }
    // Types are only a preference, so a few rounds will do.
    for _ in 0..4 {
        let mut changed = false;
        let forward = copies.iter().map(|copy| (&copy[0], &copy[1]));
        for (from, to) in forward.chain(copies.iter().rev().map(|copy| (&copy[1], &copy[0]))) {
            let known: Vec<_> =
                fields[from.object.index()].range(from.bytes.clone()).map(|(&at, &ty)| (at, ty)).collect();
            for (at, ty) in known.into_iter().filter(|&(at, ty)| at + i64::from(ty.bytes()) <= from.bytes.end) {
                changed |= note(&mut fields[to.object.index()], at - from.bytes.start + to.bytes.start, ty);
            }
        }
        if !changed {
            break;
        }
    }
    fields
}

/// When a slot is used, counted in nodes.
#[derive(Clone, Copy, Default)]
struct Lifetime {
    /// The first use, if it stores the whole slot and comes before every other on all paths; else 0.
    start: usize,
    /// The end of the region that holds the first use.
    scope_end: usize,
    last: usize,
}

impl Slots {
    pub fn of(flow: &Flow) -> Slots {
        let function = flow.function;
        let fit = promotable(flow);
        let mut slots = Slots { slots: Vec::new(), of_object: Vec::new(), carried: Vec::new() };
        for ((object, fields), fit) in function.objects.iter().zip(field_types(flow, &fit)).zip(fit) {
            let first = slots.slots.len();
            if fit {
                slots.divide(&object.name, object.size, &fields);
            }
            slots.of_object.push(first..slots.slots.len());
        }
        slots.carried = vec![Carried::default(); function.labels as usize];
        let mut lifetimes = vec![Lifetime::default(); slots.slots.len()];
        slots.time(function, &function.body, &mut 0, &mut lifetimes);
        lifetimes.iter_mut().filter(|life| life.last > life.scope_end).for_each(|life| life.start = 0);
        slots.carry(function, &function.body, &mut 0, 0, &lifetimes);
        slots
    }

    pub fn is_promoted(&self, object: ObjectId) -> bool {
        !self.of_object[object.index()].is_empty()
    }

    /// The slots that hold any of these bytes.
    pub fn covering(&self, object: ObjectId, offset: u32, size: u32) -> Range<usize> {
        let all = self.of_object[object.index()].clone();
        let slots = &self.slots[all.clone()];
        let first = slots.partition_point(|slot| slot.offset + slot.ty.bytes() <= offset);
        all.start + first..all.start + slots.partition_point(|slot| slot.offset < offset + size).max(first)
    }

    fn divide(&mut self, name: &Symbol, size: u32, fields: &BTreeMap<i64, Ty>) {
        let (first, mut offset) = (self.slots.len(), 0);
        while offset < size {
            let ty = match fields.range(i64::from(offset)..).next() {
                Some((&at, &ty)) if at == offset.into() => ty,
                next => {
                    let gap = next.map_or(size, |(&at, _)| at as u32) - offset;
                    Ty::int(1 << gap.ilog2().min(offset.trailing_zeros()).min(2))
                }
            };
            let alone = offset == 0 && ty.bytes() == size;
            let name = if alone { name.clone() } else { format!("{name}_{}", self.slots.len() - first).into() };
            self.slots.push(Slot { offset, ty, name });
            offset += ty.bytes();
        }
    }

    /// The slots that an effect uses, each with whether it is written and whether wholly.
    fn uses(&self, function: &Function, effect: &Effect) -> Vec<(usize, bool, bool)> {
        let mut uses = Vec::new();
        for Footprint { object, bytes, writes } in footprints(function, effect) {
            if self.is_promoted(object) {
                uses.extend(self.covering(object, bytes.start as u32, (bytes.end - bytes.start) as u32).map(|index| {
                    let Slot { offset, ty, .. } = self.slots[index];
                    (
                        index,
                        writes,
                        writes && bytes.start <= offset.into() && i64::from(offset + ty.bytes()) <= bytes.end,
                    )
                }));
            }
        }
        uses
    }

    fn time(&self, function: &Function, region: &Region, clock: &mut usize, lifetimes: &mut [Lifetime]) {
        let mut started = Vec::new();
        for node in &region.nodes {
            *clock += 1;
            match node {
                Node::Effect(effect) => {
                    for (slot, _, wholly) in self.uses(function, effect) {
                        if lifetimes[slot].last == 0 && wholly {
                            lifetimes[slot].start = *clock;
                            started.push(slot);
                        }
                        lifetimes[slot].last = *clock;
                    }
                }
                Node::Control(control) => {
                    control.arms.iter().for_each(|arm| self.time(function, arm, clock, lifetimes))
                }
                Node::Let(_) => {}
            }
        }
        started.into_iter().for_each(|slot| lifetimes[slot].scope_end = *clock);
    }

    /// Gives the slots that a region stores. `loop_start` is when the innermost loop around it began.
    fn carry(
        &mut self,
        function: &Function,
        region: &Region,
        clock: &mut usize,
        loop_start: usize,
        lifetimes: &[Lifetime],
    ) -> Vec<usize> {
        let mut all = Vec::new();
        for node in &region.nodes {
            *clock += 1;
            match node {
                Node::Effect(effect) => all.extend(self.uses(function, effect).iter().filter(|u| u.1).map(|u| u.0)),
                Node::Control(control) => {
                    let start = *clock;
                    let inner_loop = if control.is_loop() { start } else { loop_start };
                    let mut stored = Vec::new();
                    for arm in &control.arms {
                        stored.extend(self.carry(function, arm, clock, inner_loop, lifetimes));
                    }
                    stored.retain(|&slot| lifetimes[slot].start < start);
                    stored.sort_unstable();
                    stored.dedup();
                    let read_later =
                        |&slot: &usize| lifetimes[slot].last > *clock || lifetimes[slot].start < loop_start;
                    let results = stored.iter().copied().filter(read_later).collect();
                    all.extend(&stored);
                    self.carried[control.label.index()] = Carried { stored, results };
                }
                Node::Let(_) => {}
            }
        }
        all
    }
}
