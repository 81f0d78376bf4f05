//! Runs four adjacent work-items in one invocation, so that their byte and short stores become whole words.
//!
//! Such stores are put off until all four have run. A test at run time, which mostly folds away, then finds whether
//! they adjoin; if not, they are made one by one.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::subgroups::asks_for_subgroup;
use crate::abi::Variant;
use crate::analysis::{Flow, Linear, Targets, Uniformity, alignment, granule};
use crate::ir::*;

/// The work-items in one invocation, and so the work-groups in one workgroup.
pub(crate) const ITEMS: u32 = 4;

/// In a longer kernel the stores hardly matter, and fewer invocations would.
const MOST_NODES: usize = 500;

const FIRST_GROUP: Param = Param::FirstGroup { dimension: 0, high: false };

/// One place in a work-item's sequence of stores to a buffer. Stores on different paths may share it.
#[derive(Clone, PartialEq)]
struct Step {
    types: Types,
    reach: Reach,
    /// The address's growth from one work-item to the next, and its constant term.
    stride: i64,
    constant: i64,
}

impl Step {
    fn bytes(&self) -> i64 {
        self.types.iter().map(|ty| i64::from(ty.bytes())).sum()
    }
}

/// The stores that are put off: by buffer, and each effect's place among them.
#[derive(Default)]
struct Plan {
    steps: BTreeMap<ObjectId, Vec<Step>>,
    places: FxHashMap<EffectId, (ObjectId, usize)>,
}

/// Gives `None` where merging is impossible or gains nothing.
pub(crate) fn run(entry: &Function, variant: &Variant) -> Option<Function> {
    let size = variant.local_size[0];
    if !variant.plain_grid || !size.is_multiple_of(ITEMS) {
        return None;
    }
    let plan = Plan::of(entry, variant)?;
    let mut b = Builder::replacing(entry);
    let most = i32::MAX as u32;
    let mut invocation = b.input(Input::GlobalId(0), most / ITEMS);
    if !variant.one_dispatch {
        let first_group = b.input(Input::Param(FIRST_GROUP), most / size);
        let earlier = b.binary_with(Op::Mul, first_group, (size / ITEMS).into());
        invocation = b.binary(Op::Add, invocation, earlier);
    }
    let groups = b.input(Input::Param(Param::Groups { dimension: 0, high: false }), most / size);
    let invocations = b.binary_with(Op::Mul, groups, (size / ITEMS).into());
    let surplus = b.binary(Op::ULe, invocations, invocation);
    b.break_if(surplus, Function::RETURN, &[]);
    let first = b.binary_with(Op::Mul, invocation, ITEMS.into());
    let mut item =
        Item { plan: &plan, id: first, size, buffers: FxHashMap::default(), notes: BTreeMap::new(), number: 0 };
    for number in 0..ITEMS {
        (item.number, item.id) = (number, b.binary_with(Op::Add, first, number.into()));
        for (&object, steps) in &plan.steps {
            for (step, shape) in steps.iter().enumerate() {
                item.notes.insert((object, step, number), Note::new(&mut b, shape));
            }
        }
        inline(&mut b, entry, &[], &mut item);
    }
    for (&object, steps) in &plan.steps {
        item.flush(&mut b, object, steps);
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

impl Plan {
    fn of(entry: &Function, variant: &Variant) -> Option<Plan> {
        if entry.body.size() > MOST_NODES
            || asks_for_subgroup(entry)
            || entry.live_objects().any(|id| entry.objects[id.index()].storage == Storage::Local)
        {
            return None;
        }
        let flow = Flow::of(entry);
        let targets = Targets::of(&flow);
        let slot = |id: &ObjectId| match entry.objects[id.index()].storage {
            Storage::Argument(index) => variant.slot(index),
            _ => None,
        };
        let mut plan = Plan::default();
        for &(effect, owner) in &flow.effects {
            let reach = match effect.action {
                Action::Call(_) => continue,
                Action::Load(reach) | Action::Store(reach) if !reach.volatile => reach,
                _ => return None,
            };
            let pointees = targets.pointees(effect.args[0]);
            let types = entry.types(&effect.args[1..]);
            let bytes = types.iter().map(|ty| ty.bytes()).sum();
            let is_small = bytes > 0 && granule(alignment(entry, effect.args[0], reach), bytes) < 4;
            let in_loop = flow.loops_around(owner).next().is_some();
            let deferred = match pointees.objects[..] {
                [object] if is_small && !in_loop && slot(&object).is_some() => Some(object),
                _ => None,
            };
            // Nothing else may touch a buffer once a store to it has been put off.
            let pending = |id: &ObjectId| {
                plan.steps.keys().any(|put_off| slot(put_off) == slot(id) && Some(*put_off) != deferred)
            };
            if pointees.unknown || pointees.objects.iter().any(pending) {
                return None;
            }
            if let Some(object) = deferred {
                plan.steps.entry(object).or_default();
                plan.places.insert(effect.id, (object, 0));
            }
        }
        for object in plan.steps.keys().copied().collect::<Vec<_>>() {
            plan.number(&flow, &entry.body, object, 0, &mut vec![0; entry.labels as usize])?;
        }
        let adjoin = |steps: &Vec<Step>| interleaves(steps) || steps.iter().any(|step| step.stride == step.bytes());
        (plan.steps.values().any(adjoin) && Uniformity::of(&flow, variant).loops_agree(&flow)).then_some(plan)
    }

    /// Gives each store to an object the step after the last that any path to it has taken.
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
                    let (Some(place), Action::Store(reach)) = (place, &effect.action) else { continue };
                    let (stride, constant) = stride_and_constant(flow.function, effect.args[0]);
                    let step = Step { types: flow.function.types(&effect.args[1..]), reach: *reach, stride, constant };
                    let steps = self.steps.get_mut(&object)?;
                    match steps.get(taken) {
                        Some(shared) if (&shared.types, shared.reach) != (&step.types, step.reach) => return None,
                        Some(_) => {}
                        None => steps.push(step),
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

/// Whether the steps together seem to fill the distance to the next work-item's, as the channels of a pixel do.
fn interleaves(steps: &[Step]) -> bool {
    let total: i64 = steps.iter().map(Step::bytes).sum();
    steps.iter().all(|step| step.stride == total && step.types[0] == steps[0].types[0])
}

const PRIVATE: Reach = Reach { space: Space::Private, align: 1, volatile: false };

/// The variables that hold a store until it is made.
#[derive(Clone, Copy)]
struct Note {
    wanted: Value,
    offset: Value,
    lanes: Value,
}

/// A note's contents.
struct Noted {
    wanted: Value,
    offset: Value,
    lanes: Values,
    reach: Reach,
}

impl Note {
    fn new(b: &mut Builder, step: &Step) -> Note {
        let [wanted, offset, lanes] =
            [("stores", 4), ("offset", 4), ("stored", step.bytes() as u32)].map(|(name, size)| {
                let variable = b.variable(name.into(), Storage::Private, size);
                b.act(Action::Zero { size, to: PRIVATE }, &[variable], &[]);
                variable
            });
        Note { wanted, offset, lanes }
    }

    fn read(self, b: &mut Builder, step: &Step) -> Noted {
        let [flag, offset] = [self.wanted, self.offset].map(|variable| b.load(variable, PRIVATE, Ty::I32, 1)[0]);
        let lanes = b.load(self.lanes, PRIVATE, step.types[0], step.types.len());
        Noted { wanted: b.binary_with(Op::Ne, flag, 0), offset, lanes, reach: step.reach }
    }
}

/// Copies the kernel for one of the work-items.
struct Item<'p> {
    plan: &'p Plan,
    number: u32,
    /// Its global id along x, and the work-group's size there.
    id: Value,
    size: u32,
    buffers: FxHashMap<ObjectId, Value>,
    notes: BTreeMap<(ObjectId, usize, u32), Note>,
}

impl Item<'_> {
    fn flush(&self, b: &mut Builder, object: ObjectId, steps: &[Step]) {
        let all: Vec<usize> = (0..steps.len()).collect();
        for group in all.chunks(if interleaves(steps) { steps.len().max(1) } else { 1 }) {
            let keys: Vec<(u32, usize)> =
                (0..ITEMS).flat_map(|item| group.iter().map(move |&step| (item, step))).collect();
            let stores: Vec<Noted> =
                keys.iter().map(|&(item, step)| self.notes[&(object, step, item)].read(b, &steps[step])).collect();
            let mut by_address: Vec<usize> = (0..keys.len()).collect();
            by_address.sort_by_key(|&position| (keys[position].0, steps[keys[position].1].constant));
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
            let store = |b: &mut Builder, offset: Value, reach: Reach, lanes: &[Value]| {
                let offset = b.cast(Op::SExt, Ty::I64, offset);
                let pointer = b.binary(Op::PtrAdd, self.buffers[&object], offset);
                b.store(pointer, reach, lanes);
            };
            b.open_if(adjoin, &[]);
            store(b, start, Reach { align: 4, ..stores[0].reach }, &lanes);
            b.next_arm();
            for noted in &stores {
                b.open_if(noted.wanted, &[]);
                store(b, noted.offset, noted.reach, &noted.lanes);
                b.close();
            }
            b.close();
        }
    }
}

impl Pass for Item<'_> {
    fn address(&mut self, cx: &mut Copier, object: ObjectId) -> Values {
        match cx.from.objects[object.index()].storage {
            Storage::Argument(_) => one(*self.buffers.entry(object).or_insert_with(|| cx.copy_address(object))),
            _ => one(cx.copy_address(object)),
        }
    }

    fn op(&mut self, cx: &mut Copier, value: Value, op: Op) -> Values {
        one(match op {
            Op::Input(Input::GlobalId(0)) => self.id,
            // The ids count from the start of the grid already.
            Op::Input(Input::Param(FIRST_GROUP)) => cx.b.word(0),
            Op::Input(Input::LocalId(0)) => cx.b.binary_with(Op::URem, self.id, self.size.into()),
            Op::Input(Input::WorkgroupId(0)) => cx.b.binary_with(Op::UDiv, self.id, self.size.into()),
            _ => cx.copy_op(value, op),
        })
    }

    fn effect(&mut self, cx: &mut Copier, effect: &Effect) -> Values {
        let Some(&(object, step)) = self.plan.places.get(&effect.id) else {
            return cx.copy_effect(self, effect);
        };
        let (note, args) = (self.notes[&(object, step, self.number)], cx.all(&effect.args));
        // Objects start at multiples of 2^32.
        let address = match cx.b.def(args[0]) {
            Def::Op(Op::PtrAdd, [base, bytes, _]) if base == self.buffers[&object] => bytes,
            _ => cx.b.cast(Op::PtrToInt, Ty::I64, args[0]),
        };
        let (wanted, offset) = (cx.b.word(1), cx.b.cast(Op::Trunc, Ty::I32, address));
        cx.b.store(note.wanted, PRIVATE, &[wanted]);
        cx.b.store(note.offset, PRIVATE, &[offset]);
        cx.b.store(note.lanes, PRIVATE, &args[1..]);
        Values::new()
    }
}
