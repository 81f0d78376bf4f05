//! Scalar replacement of aggregates: keeps private variables in values, and reads constants at compile time, wherever
//! the address is fixed.

mod slots;

use self::slots::{Slot, Slots, fixed_address};
use crate::analysis::Flow;
use crate::ir::*;

/// Gives `None` if nothing can be promoted.
pub(crate) fn run(function: &Function, constants: &Constants) -> Option<Function> {
    let flow = Flow::of(function);
    let slots = Slots::of(&flow);
    let mut pass = Sroa { current: vec![None; slots.slots.len()], slots: &slots, constants };
    let reads_constant = |effect: &Effect| match effect.action {
        Action::Load(_) => pass.constant_at(function, effect.args[0], 1).is_some(),
        _ => false,
    };
    let worthwhile = !slots.slots.is_empty() || flow.effects.iter().any(|(effect, _)| reads_constant(effect));
    worthwhile.then(|| rewrite(function, &mut pass))
}

struct Sroa<'s> {
    slots: &'s Slots,
    constants: &'s Constants,
    /// What each slot holds now.
    current: Vec<Option<Value>>,
}

impl<'s> Sroa<'s> {
    fn promoted(&self, function: &Function, pointer: Value) -> Option<(ObjectId, u32)> {
        let (object, offset) = fixed_address(function, pointer)?;
        self.slots.is_promoted(object).then_some((object, offset as u32))
    }

    fn constant_at(&self, function: &Function, pointer: Value, size: u32) -> Option<(&'s Global, u32)> {
        let (object, offset) = fixed_address(function, pointer)?;
        let object = &function.objects[object.index()];
        let global = &self.constants.get(&object.name).filter(|_| object.storage == Storage::Constant)?.global;
        (offset >= 0 && offset as usize + size as usize <= global.bytes.len()).then_some((global, offset as u32))
    }

    fn held(&self, b: &mut Builder, slot: usize) -> Value {
        self.current[slot].unwrap_or_else(|| b.constant(self.slots.slots[slot].ty, 0))
    }

    fn all_held(&self, b: &mut Builder, slots: &[usize]) -> Values {
        slots.iter().map(|&slot| self.held(b, slot)).collect()
    }

    fn hold(&mut self, b: &mut Builder, slots: &[usize], values: &[Value]) {
        for (&slot, &value) in slots.iter().zip(values) {
            b.name(value, &self.slots.slots[slot].name);
            self.current[slot] = Some(value);
        }
    }

    fn read(&self, b: &mut Builder, object: ObjectId, offset: u32, ty: Ty) -> Value {
        let int = Ty::int(ty.bytes());
        let mut whole = b.int(int, 0);
        for index in self.slots.covering(object, offset, ty.bytes()) {
            let (slot, held) = (&self.slots.slots[index], self.held(b, index));
            if slot.offset == offset && slot.ty.bytes() == ty.bytes() {
                return b.reinterpret(held, ty);
            }
            let part = moved(b, held, slot.offset, int, offset);
            whole = b.binary(Op::Or, whole, part);
        }
        b.reinterpret(whole, ty)
    }

    fn write(&mut self, b: &mut Builder, object: ObjectId, offset: u32, value: Value) {
        let size = b.ty(value).bytes();
        for index in self.slots.covering(object, offset, size) {
            let Slot { offset: at, ty, .. } = self.slots.slots[index];
            let int = Ty::int(ty.bytes());
            let mut new = value;
            if at != offset || ty.bytes() != size {
                let ones = b.int(Ty::int(size), -1);
                let (mask, part) = (moved(b, ones, offset, int, at), moved(b, value, offset, int, at));
                let (old, keep) = (self.held(b, index), b.not(mask));
                let old = b.reinterpret(old, int);
                let kept = b.binary(Op::And, old, keep);
                new = b.binary(Op::Or, kept, part);
            }
            let new = b.reinterpret(new, ty);
            self.hold(b, &[index], &[new]);
        }
    }

    /// Divides a run of a promoted object along its slots: the offset within the run, and a type.
    fn pieces(&self, (object, offset): (ObjectId, u32), size: u32) -> Vec<(u32, Ty)> {
        let mut pieces = Vec::new();
        for slot in &self.slots.slots[self.slots.covering(object, offset, size)] {
            let bytes = slot.offset.max(offset)..(slot.offset + slot.ty.bytes()).min(offset + size);
            if bytes.len() == slot.ty.bytes() as usize {
                pieces.push((slot.offset - offset, slot.ty));
            } else {
                pieces.extend(bytes.map(|byte| (byte - offset, Ty::I8)));
            }
        }
        pieces
    }

    /// Reads one value at `skip` bytes past an old pointer.
    fn fetch(&self, cx: &mut Rewriter, pointer: Value, skip: u32, ty: Ty) -> Option<Value> {
        if let Some((object, offset)) = self.promoted(cx.from, pointer) {
            return Some(self.read(cx.b, object, offset + skip, ty));
        }
        let (global, start) = self.constant_at(cx.from, pointer, skip + ty.bytes())?;
        let offset = start + skip;
        let bits = little_endian(&global.bytes[offset as usize..][..ty.bytes() as usize]);
        match global.pointers.iter().find(|(at, _)| *at < offset + ty.bytes() && offset < at + 8) {
            Some((at, target)) if *at == offset && ty == Ty::Ptr => {
                let base = cx.b.global(target);
                Some(cx.b.binary_with(Op::PtrAdd, base, bits as i64))
            }
            Some(_) => None,
            None => Some(cx.b.constant(ty, bits)),
        }
    }

    fn copy(
        &mut self,
        cx: &mut Rewriter,
        effect: &Effect,
        size: u32,
        to: MemoryAccess,
        from: MemoryAccess,
    ) -> Option<()> {
        let [destination, source] = [effect.args[0], effect.args[1]];
        let promoted = self.promoted(cx.from, destination);
        let pieces = self.pieces(promoted.or(self.promoted(cx.from, source))?, size);
        let mut values = Vec::new();
        for &(skip, ty) in &pieces {
            values.push(self.fetch(cx, source, skip, ty).unwrap_or_else(|| {
                let pointer = cx.b.binary_with(Op::PtrAdd, cx.get(source), skip.into());
                cx.b.load(pointer, from.at(skip.into()), ty, 1)[0]
            }));
        }
        for (&(skip, _), value) in pieces.iter().zip(values) {
            if let Some((object, offset)) = promoted {
                self.write(cx.b, object, offset + skip, value);
            } else {
                let pointer = cx.b.binary_with(Op::PtrAdd, cx.get(destination), skip.into());
                cx.b.store(pointer, to.at(skip.into()), &[value]);
            }
        }
        Some(())
    }

    /// Does an effect on values, if it can.
    fn replace(&mut self, cx: &mut Rewriter, effect: &Effect) -> Option<Values> {
        match effect.action {
            Action::Load(_) => {
                let lanes = (0..).zip(cx.from.types(&effect.results));
                return lanes.map(|(lane, ty)| self.fetch(cx, effect.args[0], lane * ty.bytes(), ty)).collect();
            }
            Action::Store(_) => {
                let (object, offset) = self.promoted(cx.from, effect.args[0])?;
                for (lane, value) in (0..).zip(cx.all(&effect.args[1..])) {
                    self.write(cx.b, object, offset + lane * cx.b.ty(value).bytes(), value);
                }
            }
            Action::Zero { size, .. } => {
                let (object, offset) = self.promoted(cx.from, effect.args[0])?;
                for (skip, ty) in self.pieces((object, offset), size) {
                    let zero = cx.b.constant(ty, 0);
                    self.write(cx.b, object, offset + skip, zero);
                }
            }
            Action::Copy { size, to, from } => self.copy(cx, effect, size, to, from)?,
            _ => return None,
        }
        Some(Values::new())
    }
}

/// The bytes of a value that lies at `offset`, as seen by an integer that lies at `target`.
fn moved(b: &mut Builder, value: Value, offset: u32, int: Ty, target: u32) -> Value {
    let bits = b.reinterpret(value, Ty::int(b.ty(value).bytes()));
    let lowered = b.binary_with(Op::LShr, bits, (8 * target.saturating_sub(offset)).into());
    let resized = b.resize(lowered, int, false);
    b.binary_with(Op::Shl, resized, (8 * offset.saturating_sub(target)).into())
}

impl Rewrite for Sroa<'_> {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        self.replace(cx, effect).unwrap_or_else(|| cx.copy_effect(self, effect))
    }

    fn control<'a>(&mut self, cx: &mut Rewriter<'a, '_>, control: &'a Control) {
        let carried = &self.slots.carried[control.label.index()];
        let before = self.all_held(cx.b, &carried.stored);
        let types: Types = carried.results.iter().map(|&slot| self.slots.slots[slot].ty).collect();
        let params = cx.open(self, control, &types, &before);
        for (position, arm) in control.arms.iter().enumerate() {
            if position > 0 {
                cx.b.next_arm();
            }
            self.hold(cx.b, &carried.stored, if control.is_loop() { &params } else { &before });
            cx.region(self, arm);
        }
        let results = cx.b.close();
        let (own, more) = results.split_at(control.results.len());
        cx.bind(self, &control.results, own);
        self.hold(cx.b, &carried.stored, &before);
        self.hold(cx.b, &carried.results, more);
    }

    fn exit(&mut self, cx: &mut Rewriter, exit: &Exit) {
        let slots = match exit {
            Exit::Break(label, _) => &self.slots.carried[label.index()].results,
            Exit::Continue(label, _) => &self.slots.carried[label.index()].stored,
            Exit::Unreachable => return,
        };
        let more = self.all_held(cx.b, slots);
        cx.exit_with(self, exit, &more);
    }
}
