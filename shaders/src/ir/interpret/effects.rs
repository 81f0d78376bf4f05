//! Runs effects: accesses, barriers, subgroup operations and calls.

use super::memory::{Place, Use};
use super::{Bits, Frame, Machine, Trap};
use crate::ir::*;

/// Reads values as others of the same words. A caller and its callee may be at different stages, where one has split
/// its longs or holds its doubles as integers.
fn retype(bits: &[u64], from: &[Ty], to: &[Ty]) -> Bits {
    let halves =
        |(&bits, ty): (&u64, &Ty)| [bits as u32, (bits >> 32) as u32].into_iter().take(ty.bits().div_ceil(32) as usize);
    let mut words = bits.iter().zip(from).flat_map(halves).map(u64::from);
    let mut next = || words.next().unwrap_or(0);
    to.iter().map(|ty| if ty.bits() == 64 { next() | next() << 32 } else { next() }).collect()
}

/// What an atomic leaves in memory.
fn updated(op: Atomic, ty: Ty, old: u64, operands: &[u64]) -> u64 {
    match op.arithmetic() {
        Some(op) => evaluate(op, ty, ty, [old, operands[0], 0]).unwrap_or(old),
        None if op == Atomic::Exchange => operands[0],
        None if old == operands[0] => operands[1],
        None => old,
    }
}

impl Machine<'_> {
    pub(super) fn effect(&mut self, frame: &mut Frame, effect: &Effect, active: &[usize]) -> Result<(), Trap> {
        match effect.action {
            Action::Barrier(fences) => self.barrier(frame, fences, active),
            Action::GroupOr => {
                self.barrier(frame, Fences { local: true, global: false }, active)?;
                let all = active.iter().fold(0, |all, &lane| all | frame.get(effect.args[0], lane));
                active.iter().try_for_each(|&lane| frame.set_all(&effect.results, lane, &[all]))
            }
            Action::Fence(_) | Action::Subgroup(Subgroup::Barrier) => Ok(()),
            Action::Subgroup(op) => active.iter().try_for_each(|&lane| {
                let results = self.subgroup(frame, effect, op, active, lane);
                frame.set_all(&effect.results, lane, &results)
            }),
            Action::Collective(_, scope) if scope != Scope::Subgroup && active.len() < frame.lanes => {
                Err(Trap::Unsupported("only a part of a work-group reaches a collective function".into()))
            }
            Action::Collective(kind, scope) => active.iter().try_for_each(|&lane| {
                let result = self.collective(frame, effect, (kind, scope), active, lane);
                frame.set_all(&effect.results, lane, &[result])
            }),
            Action::Call(ref name) => self.call_from(frame, effect, self.function(name)?, active),
            _ => active.iter().try_for_each(|&lane| {
                let results = self.access(frame, effect, lane)?;
                frame.set_all(&effect.results, lane, &results)
            }),
        }
    }

    fn barrier(&mut self, frame: &Frame, fences: Fences, active: &[usize]) -> Result<(), Trap> {
        if active.len() < frame.lanes && frame.group.needs_uniform_barriers() {
            return Err(Trap::DivergentBarrier);
        }
        self.memory.synchronize(fences);
        Ok(())
    }

    fn call_from(&mut self, frame: &mut Frame, call: &Effect, callee: &Function, active: &[usize]) -> Result<(), Trap> {
        let [given, wanted] = [&call.args, &call.results].map(|values| frame.function.types(values));
        let (params, count) = (callee.types(&callee.params), callee.results.len());
        let args = |lane| retype(&frame.get_all(&call.args, lane), &given, &params);
        let returned = self.call(callee, frame.group, active.to_vec(), &args)?;
        active.iter().try_for_each(|&lane| {
            frame.set_all(&call.results, lane, &retype(&returned[lane * count..][..count], &callee.results, &wanted))
        })
    }

    fn collective(
        &self,
        frame: &Frame,
        effect: &Effect,
        (kind, scope): (Collective, Scope),
        active: &[usize],
        lane: usize,
    ) -> u64 {
        let size = if scope == Scope::Subgroup { frame.group.subgroup_size() } else { frame.lanes };
        let (first, ty) = (lane - lane % size, frame.function.ty(effect.args[0]));
        let (op, peers) = match kind {
            Collective::Reduce(op) => (op, first..first + size),
            Collective::Inclusive(op) => (op, first..lane + 1),
            Collective::Exclusive(op) => (op, first..lane),
            Collective::Read => {
                let source = first + frame.get(effect.args[1], lane) as usize;
                let is_there = source < first + size && active.contains(&source);
                return if is_there { frame.get(effect.args[0], source) } else { self.choices.garbage & ty.mask() };
            }
        };
        let operands = active.iter().filter(|peer| peers.contains(peer)).map(|&peer| frame.get(effect.args[0], peer));
        operands.reduce(|all, next| self.compute(op, ty, ty, [all, next, 0])).unwrap_or(identity(op, ty))
    }

    fn subgroup(&self, frame: &Frame, effect: &Effect, op: Subgroup, active: &[usize], lane: usize) -> Bits {
        let (size, ty) = (frame.group.subgroup_size(), frame.function.ty(effect.args[0]));
        let first = lane - lane % size;
        let peers = (first..first + size).filter(|peer| active.contains(peer));
        let operand = |peer: usize| frame.get(effect.args[0], peer);
        let add = if ty.is_float() { Op::FAdd } else { Op::Add };
        let (combine, end) = match op {
            Subgroup::Reduce(combine) => (combine, usize::MAX),
            Subgroup::InclusiveAdd => (add, lane + 1),
            Subgroup::ExclusiveAdd => (add, lane),
            Subgroup::Shuffle => {
                let source = peers.into_iter().find(|peer| (peer - first) as u64 == frame.get(effect.args[1], lane));
                return [source.map_or(self.choices.garbage, operand)][..].into();
            }
            Subgroup::Ballot | Subgroup::Barrier => {
                let ballot: u128 = peers.map(|peer| u128::from(operand(peer)) << (peer - first)).sum();
                return (0..4).map(|word| (ballot >> (32 * word)) as u64).collect();
            }
        };
        let operands = peers.filter(|&peer| peer < end).map(operand);
        [operands.reduce(|all, next| self.compute(combine, ty, ty, [all, next, 0])).unwrap_or(0)][..].into()
    }

    fn access(&mut self, frame: &Frame, effect: &Effect, lane: usize) -> Result<Bits, Trap> {
        let (args, memory) = (frame.get_all(&effect.args, lane), &mut self.memory);
        let lanes = if effect.results.is_empty() { &effect.args[1..] } else { &effect.results[..] };
        let ty = lanes.first().map_or(Ty::I8, |&first| frame.function.ty(first));
        let bytes = ty.bytes() * lanes.len() as u32;
        match effect.action {
            Action::Load(access) => {
                let place = memory.locate(args[0], bytes, access.align, lane)?;
                memory.load(place, ty, Use::of(access))
            }
            Action::Store(access) => {
                let place = memory.locate(args[0], bytes, access.align, lane)?;
                memory.store(place, ty, &args[1..], Use::of(access))
            }
            Action::Copy { size, to, from } => {
                let source = memory.locate(args[1], size, from.align, lane)?;
                let contents = memory.load(source, Ty::I8, Use::of(from))?;
                memory.store(memory.locate(args[0], size, to.align, lane)?, Ty::I8, &contents, Use::of(to))
            }
            Action::Zero { size, to } => {
                let place = memory.locate(args[0], size, to.align, lane)?;
                memory.store(place, Ty::I8, &vec![0; size as usize], Use::of(to))
            }
            Action::Atomic(op, _) => {
                let place = memory.locate(args[0], bytes, bytes, lane)?;
                self.update(place, op, ty, &args[1..])
            }
            Action::Sample(sampling) => {
                let (texture, repeats, at) = match sampling {
                    Some(Sampling { arg, repeats, .. }) => (Sampling::texture_number(arg), repeats, &args[..]),
                    None => (args[0] as u32, args[1] != 0, &args[2..]),
                };
                let at = std::array::from_fn(|axis| at.get(axis).map_or(0.0, |&bits| f32::from_bits(bits as u32)));
                let colour = frame.group.sample(texture, repeats, at).unwrap_or_default();
                Ok(colour.iter().map(|channel| channel.to_bits().into()).collect())
            }
            Action::Cell(access) => self.cell(access, &args, ty, lane),
            Action::Printf(_) => Ok([0][..].into()),
            _ => Err(Trap::Unsupported("it uses channels".into())),
        }
    }

    /// Gives the old value, and whether that was the first operand.
    fn update(&mut self, place: Place, op: Atomic, ty: Ty, operands: &[u64]) -> Result<Bits, Trap> {
        let old = self.memory.load(place, ty, Use::Atomic)?[0];
        self.memory.store(place, ty, &[updated(op, ty, old, operands)], Use::Atomic)?;
        Ok([old, (old == operands[0]).into()][..].into())
    }

    fn cell(&mut self, access: CellAccess, args: &[u64], result: Ty, lane: usize) -> Result<Bits, Trap> {
        let array = &self.code.arrays[access.array as usize];
        let (cell_bytes, lane_bytes) = (u64::from(array.cell_bytes()), u64::from(array.ty.bytes()));
        let (offset, bytes, ty) = match access.op {
            // A part is taken from within its word, whatever the offset's lowest bits say.
            CellOp::LoadPart => (args[0] & !u64::from(result.bytes() - 1), result.bytes().into(), result),
            CellOp::LoadLane if args[1] >= array.lanes.into() => return Err(Trap::OutOfBounds(array.name.clone())),
            CellOp::LoadLane => (args[0] * cell_bytes + args[1] * lane_bytes, lane_bytes, array.ty),
            _ => (args[0] * cell_bytes, cell_bytes, array.ty),
        };
        let writes = matches!(access.op, CellOp::Store | CellOp::Atomic(_));
        let (space, args) = match (array.space, args.split_last()) {
            (ArraySpace::Slots, Some((&number, args))) => {
                let slot = array.slots.get(number as usize).ok_or_else(|| Trap::OutOfBounds(array.name.clone()))?;
                (ArraySpace::Slot(*slot), args)
            }
            (space, _) => (space, args),
        };
        let bytes = offset..offset + bytes;
        let Some(place) = self.memory.locate_cell((access.array, array), space, bytes, writes, lane)? else {
            if !writes && self.memory.loads_zero_outside() {
                return Ok(Bits::from_elem(0, 4));
            }
            // A compare-exchange that the back end drops must still end its loop.
            return Ok(Bits::from_elem(self.choices.garbage | 1, 4));
        };
        let using = if array.atomic { Use::Atomic } else { Use::Plain };
        match access.op {
            CellOp::Store => self.memory.store(place, ty, &args[1..], using),
            CellOp::Atomic(op) => self.update(place, op, ty, &args[1..]),
            _ => self.memory.load(place, ty, using),
        }
    }
}
