//! Builds the collective operations of work-groups and subgroups from what the target has.
//!
//! With the hardware's subgroups, a work-group combines within each of them, and then their totals through local
//! memory. Without them everything goes through local memory, and a subgroup is a run of work-items. Its operations
//! then hold barriers, which `uniform-barriers` lets only some of a work-group reach.

use crate::abi::{SpecializeError, Variant};
use crate::ir::*;
use crate::target::Target;

/// How many values a work-item combines between two barriers.
const RADIX: u32 = 4;

const LOCAL_BARRIER: Action = Action::Barrier(Fences { local: true, global: false });

/// Whether a kernel uses subgroups that the target must emulate.
pub(crate) fn emulates_subgroups(entry: &Function, target: &Target) -> bool {
    let asks = |op| matches!(op, Op::Input(input) if is_about_subgroups(input));
    !target.features.subgroups && (entry.has_op(asks) || entry.has_action(Action::is_of_subgroup))
}

fn is_about_subgroups(input: Input) -> bool {
    matches!(input, Input::SubgroupId | Input::SubgroupLocalId | Input::SubgroupSize)
}

/// Gives `None` if there is nothing to build.
pub(crate) fn run(entry: &Function, variant: &Variant, target: &Target) -> Result<Option<Function>, SpecializeError> {
    let emulates = emulates_subgroups(entry, target);
    if !emulates && !entry.has_action(|action| matches!(action, Action::Collective(..))) {
        return Ok(None);
    }
    let (size, width, is_native) = (variant.local_size, target.limits.subgroup_size, target.features.subgroups);
    let items: u32 = size.iter().product();
    let mut bytes = 0;
    entry.body.effects(&mut |effect| {
        let cells = match effect.action {
            Action::Collective(_, Scope::Subgroup) if is_native => 0,
            Action::Collective(Collective::Read, Scope::Workgroup) => 1,
            Action::Collective(..) if is_native => items.div_ceil(width),
            Action::Collective(..) => items,
            _ => return,
        };
        bytes = bytes.max(cells * entry.ty(effect.args[0]).bytes().max(4));
    });
    let objects = entry.live_objects().map(|id| &entry.objects[id.index()]);
    let used: u64 = objects.filter(|object| object.storage == Storage::Local).map(|it| u64::from(it.size)).sum();
    let room = target.limits.workgroup_bytes;
    if bytes > 0 && used + u64::from(bytes) > room.into() {
        return Err(SpecializeError::Unsupported(format!(
            "its work-group and subgroup functions need {bytes} bytes of local memory beside its own {used}, and the \
             device has {room}"
        )));
    }
    let mut b = Builder::replacing(entry);
    let exchange = b.variable("exchange".into(), Storage::Local, bytes);
    inline(&mut b, entry, &[], &mut Lower { size, items, width, is_native, emulates, exchange });
    Ok(Some(b.finish()))
}

struct Lower {
    size: [u32; 3],
    items: u32,
    /// The size of a subgroup, a power of two.
    width: u32,
    /// The target has subgroups. If not, whether the kernel uses any.
    is_native: bool,
    emulates: bool,
    exchange: Value,
}

/// How values are combined.
#[derive(Clone, Copy)]
struct Combiner {
    op: Op,
    identity: Value,
}

impl Lower {
    fn item(&self, b: &mut Builder) -> Value {
        b.local_index(self.size)
    }

    fn lane(&self, b: &mut Builder) -> Value {
        b.input(Input::SubgroupLocalId, self.width.min(self.items) - 1)
    }

    fn subgroup(&self, b: &mut Builder) -> Value {
        b.input(Input::SubgroupId, (self.items - 1) / self.width)
    }

    /// The last lane that this subgroup has.
    fn last_lane(&self, b: &mut Builder) -> Value {
        let (subgroup, last_item) = (self.subgroup(b), b.word(self.items - 1));
        let first_item = b.binary_with(Op::Mul, subgroup, self.width.into());
        let rest = b.binary(Op::Sub, last_item, first_item);
        b.binary_with(Op::UMin, rest, (self.width - 1).into())
    }

    fn cell(&self, b: &mut Builder, index: Value, ty: Ty) -> (Value, MemoryAccess) {
        let index = b.cast(Op::ZExt, Ty::I64, index);
        let offset = b.binary_with(Op::Mul, index, ty.bytes().into());
        (b.binary(Op::PtrAdd, self.exchange, offset), MemoryAccess::new(Space::Local, ty.bytes()))
    }

    fn put(&self, b: &mut Builder, index: Value, x: Value) {
        let (pointer, access) = self.cell(b, index, b.ty(x));
        b.store(pointer, access, &[x]);
    }

    fn put_if(&self, b: &mut Builder, condition: Value, index: Value, x: Value) {
        b.open_if(condition, &[]);
        self.put(b, index, x);
        b.close();
    }

    fn get(&self, b: &mut Builder, index: Value, ty: Ty) -> Value {
        let (pointer, access) = self.cell(b, index, ty);
        b.load(pointer, access, ty, 1)[0]
    }

    /// Combines a cell into `x`, if a condition holds.
    fn take_if(&self, b: &mut Builder, condition: Value, index: Value, op: Op, x: Value) -> Value {
        let ty = b.ty(x);
        let arm = |b: &mut Builder, holds: bool| {
            let other = holds.then(|| self.get(b, index, ty));
            one(other.map_or(x, |other| b.binary(op, other, x)))
        };
        b.if_else(condition, &[ty], arm)[0]
    }

    /// Reads a cell that has just been written, and frees the memory for the next operation.
    fn fetch(&self, b: &mut Builder, index: Value, ty: Ty) -> Value {
        b.act(LOCAL_BARRIER, &[], &[]);
        let x = self.get(b, index, ty);
        b.act(LOCAL_BARRIER, &[], &[]);
        x
    }

    fn read(&self, b: &mut Builder, scope: Scope, x: Value, source: Value) -> Value {
        if scope == Scope::Subgroup && self.is_native {
            return shuffle(b, x, source);
        }
        let item = self.item(b);
        if scope == Scope::Workgroup {
            let (is_source, first) = (b.binary(Op::Eq, item, source), b.word(0));
            self.put_if(b, is_source, first, x);
            return self.fetch(b, first, b.ty(x));
        }
        self.put(b, item, x);
        let lanes = i64::from(self.width - 1);
        let (first, lane) = (b.binary_with(Op::And, item, !lanes), b.binary_with(Op::And, source, lanes));
        let other = b.binary(Op::Add, first, lane);
        let other = b.binary_with(Op::UMin, other, (self.items - 1).into());
        self.fetch(b, other, b.ty(x))
    }

    /// Over the hardware's subgroup.
    fn in_subgroup(&self, b: &mut Builder, kind: Collective, Combiner { op, identity }: Combiner, x: Value) -> Value {
        let direct = match kind {
            Collective::Reduce(op) if !matches!(op, Op::Mul | Op::FMul) => Some(Subgroup::Reduce(op)),
            Collective::Inclusive(Op::Add | Op::FAdd) => Some(Subgroup::InclusiveAdd),
            Collective::Exclusive(Op::Add | Op::FAdd) => Some(Subgroup::ExclusiveAdd),
            _ => None,
        };
        if let Some(direct) = direct.filter(|_| b.ty(x).bits() == 32) {
            return b.act(Action::Subgroup(direct), &[x], &[b.ty(x)])[0];
        }
        let lane = self.lane(b);
        let earlier = |b: &mut Builder, x: Value, distance: u32| {
            let (is_early, source) =
                (b.binary_with(Op::ULt, lane, distance.into()), b.binary_with(Op::Sub, lane, distance.into()));
            let source = b.select(is_early, lane, source);
            (b.not(is_early), shuffle(b, x, source))
        };
        let scanned = (0..self.width.min(self.items).next_power_of_two().ilog2()).fold(x, |x, step| {
            let (exists, other) = earlier(b, x, 1 << step);
            let combined = b.binary(op, other, x);
            b.select(exists, combined, x)
        });
        match kind {
            Collective::Reduce(_) => {
                let last = self.last_lane(b);
                shuffle(b, scanned, last)
            }
            Collective::Exclusive(_) => {
                let (exists, other) = earlier(b, scanned, 1);
                b.select(exists, other, identity)
            }
            _ => scanned,
        }
    }

    /// Over a work-group, with the hardware's subgroups.
    fn across_subgroups(&self, b: &mut Builder, kind: Collective, with: Combiner, x: Value) -> Value {
        let (Combiner { op, identity }, subgroups) = (with, self.items.div_ceil(self.width));
        let within = self.in_subgroup(b, kind, with, x);
        if subgroups == 1 {
            return within;
        }
        let (lane, subgroup, last) = (self.lane(b), self.subgroup(b), self.last_lane(b));
        let total = if let Collective::Exclusive(_) = kind { b.binary(op, within, x) } else { within };
        let is_last = b.binary(Op::Eq, lane, last);
        self.put_if(b, is_last, subgroup, total);
        b.act(LOCAL_BARRIER, &[], &[]);
        // The lanes share the totals out, unless a subgroup has fewer than the others. All must add in one order.
        let (first, step) = if self.items.is_multiple_of(self.width) { (lane, self.width) } else { (b.word(0), 1) };
        let end = if let Collective::Reduce(_) = kind { b.word(subgroups) } else { subgroup };
        let mut others = (0..subgroups).step_by(step as usize).fold(identity, |others, skipped| {
            let index = b.binary_with(Op::Add, first, skipped.into());
            let counts = b.binary(Op::ULt, index, end);
            self.take_if(b, counts, index, op, others)
        });
        b.act(LOCAL_BARRIER, &[], &[]);
        if step > 1 {
            others = self.in_subgroup(b, Collective::Reduce(op), with, others);
        }
        if let Collective::Reduce(_) = kind { others } else { b.binary(op, others, within) }
    }

    /// Over runs of `span` work-items, through local memory alone.
    fn in_memory(&self, b: &mut Builder, span: u32, kind: Collective, with: Combiner, mut x: Value) -> Value {
        let (Combiner { op, identity }, item, length) = (with, self.item(b), span.min(self.items));
        let position = b.binary_with(Op::URem, item, span.into());
        let distances = std::iter::successors(Some(1), |distance| Some(distance * RADIX));
        let distances: Vec<u32> = distances.take_while(|&distance| distance < length).collect();
        if let Collective::Reduce(_) = kind {
            self.put(b, item, x);
            for &distance in distances.iter().rev() {
                b.act(LOCAL_BARRIER, &[], &[]);
                let gathers = b.binary_with(Op::ULt, position, distance.into());
                let label = b.open_if(gathers, &[b.ty(x)]);
                let gathered = (1..RADIX).map(|n| n * distance).filter(|&ahead| ahead < length).fold(x, |x, ahead| {
                    let (in_run, in_group) = (
                        b.binary_with(Op::ULt, position, (span - ahead).into()),
                        b.binary_with(Op::ULt, item, (self.items - ahead).into()),
                    );
                    let (exists, index) =
                        (b.binary(Op::And, in_run, in_group), b.binary_with(Op::Add, item, ahead.into()));
                    self.take_if(b, exists, index, op, x)
                });
                self.put(b, item, gathered);
                b.break_to(label, &[gathered]);
                x = b.close()[0];
            }
            let first = b.binary(Op::Sub, item, position);
            return self.fetch(b, first, b.ty(x));
        }
        let earlier = |b: &mut Builder, x: Value, into: Value, distances: &mut dyn Iterator<Item = u32>| {
            self.put(b, item, x);
            b.act(LOCAL_BARRIER, &[], &[]);
            let combined = distances.fold(into, |x, behind| {
                let (index, behind) = (b.binary_with(Op::Sub, item, behind.into()), b.word(behind));
                let exists = b.binary(Op::ULe, behind, position);
                self.take_if(b, exists, index, op, x)
            });
            b.act(LOCAL_BARRIER, &[], &[]);
            combined
        };
        for distance in distances {
            x = earlier(b, x, x, &mut (1..RADIX).map(|n| n * distance));
        }
        if let Collective::Exclusive(_) = kind { earlier(b, x, identity, &mut std::iter::once(1)) } else { x }
    }

    fn collective(&self, b: &mut Builder, kind: Collective, scope: Scope, args: &[Value]) -> Value {
        let ty = b.ty(args[0]);
        let (Collective::Reduce(op) | Collective::Inclusive(op) | Collective::Exclusive(op)) = kind else {
            let int = Ty::int(ty.bytes());
            let (bits, cell) = (b.reinterpret(args[0], int), Ty::int(ty.bytes().max(4)));
            let widened = b.resize(bits, cell, false);
            let read = self.read(b, scope, widened, args[1]);
            let bits = b.resize(read, int, false);
            return b.reinterpret(bits, ty);
        };
        // Subgroups and local memory work in words.
        let convert = |b: &mut Builder, x: Value, bytes: u32| match (ty.is_float(), bytes) {
            (true, 4) => b.cast(Op::FConvert, Ty::F32, x),
            (true, _) => b.cast(Op::FConvert, ty, x),
            _ => b.resize(x, Ty::int(bytes), matches!(op, Op::SMin | Op::SMax)),
        };
        let [x, identity] = [args[0], b.constant(ty, identity(op, ty))].map(|x| convert(b, x, ty.bytes().max(4)));
        let with = Combiner { op, identity };
        let result = match (self.is_native, scope) {
            (true, Scope::Subgroup) => self.in_subgroup(b, kind, with, x),
            (true, Scope::Workgroup) => self.across_subgroups(b, kind, with, x),
            (false, Scope::Subgroup) => self.in_memory(b, self.width, kind, with, x),
            (false, Scope::Workgroup) => self.in_memory(b, self.items, kind, with, x),
        };
        convert(b, result, ty.bytes())
    }
}

/// Reads a value of 32 or 64 bits from another lane of the hardware's subgroup.
fn shuffle(b: &mut Builder, x: Value, lane: Value) -> Value {
    let mut words = b.repack(&[x], Ty::I32);
    for word in &mut words {
        *word = b.act(Action::Subgroup(Subgroup::Shuffle), &[*word, lane], &[Ty::I32])[0];
    }
    b.repack(&words, b.ty(x))[0]
}

impl Rewrite for Lower {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let (Op::Input(input), false) = (op, self.is_native) else { return one(cx.copy_op(value, op)) };
        one(match input {
            Input::SubgroupId | Input::SubgroupLocalId => {
                let item = self.item(cx.b);
                cx.b.binary_with(if input == Input::SubgroupId { Op::UDiv } else { Op::URem }, item, self.width.into())
            }
            Input::SubgroupSize => cx.b.word(self.width),
            _ => cx.copy_op(value, op),
        })
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        match effect.action {
            Action::Collective(kind, scope) => {
                let args = cx.all(&effect.args);
                one(self.collective(cx.b, kind, scope, &args))
            }
            Action::Subgroup(Subgroup::Barrier) if !self.is_native => {
                cx.b.act(Action::Barrier(Fences { local: true, global: true }), &[], &[])
            }
            // Code that takes a subgroup to run in lockstep passes its values so.
            Action::Store(MemoryAccess { space: Space::Local, volatile: true, .. }) if self.emulates => {
                cx.b.act(LOCAL_BARRIER, &[], &[]);
                cx.copy_effect(self, effect);
                cx.b.act(LOCAL_BARRIER, &[], &[])
            }
            _ => cx.copy_effect(self, effect),
        }
    }
}
