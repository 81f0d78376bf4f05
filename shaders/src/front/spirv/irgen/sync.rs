//! Barriers, atomics and asynchronous copies.

use spirv::{MemorySemantics, Op as Code, Scope};

use super::Generator;
use crate::front::builtins::{self, Order};
use crate::front::spirv::Result;
use crate::front::spirv::reader::{Id, Instruction};
use crate::ir::{Action, Atomic, Fences, Op, Space, Subgroup, Ty, Values, one};

pub(super) fn is_atomic(op: Code) -> bool {
    (Code::AtomicLoad as u32..=Code::AtomicXor as u32).contains(&(op as u32))
        || op == Code::AtomicFlagTestAndSet
        || float_update(op).is_some()
}

fn fences(semantics: MemorySemantics) -> Fences {
    let global = semantics.intersects(MemorySemantics::CROSS_WORKGROUP_MEMORY | MemorySemantics::IMAGE_MEMORY);
    Fences { local: semantics.contains(MemorySemantics::WORKGROUP_MEMORY), global }
}

fn order(semantics: MemorySemantics) -> Order {
    let both = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT;
    let [acquires, releases] =
        [MemorySemantics::ACQUIRE, MemorySemantics::RELEASE].map(|it| semantics.intersects(it | both));
    Order { acquires, releases, fences: fences(semantics) }
}

impl Generator<'_> {
    /// Semantics that are not known until the kernel runs count as the strongest.
    fn semantics(&mut self, id: Id) -> Result<MemorySemantics> {
        let value = self.integer(id, Ty::I32, false)?;
        Ok(MemorySemantics::from_bits_retain(self.b.as_constant(value).map_or(u32::MAX, |bits| bits as u32)))
    }

    /// Whether an execution scope is the subgroup, rather than the work-group.
    pub(super) fn is_subgroup(&mut self, id: Id) -> Result<bool> {
        let value = self.integer(id, Ty::I32, false)?;
        match self.b.as_constant(value).and_then(|bits| Scope::from_u32(bits as u32)) {
            Some(Scope::Subgroup) => Ok(true),
            Some(Scope::Workgroup) => Ok(false),
            _ => Err("its execution scope must be the work-group or the subgroup".into()),
        }
    }

    pub(super) fn barrier(&mut self, instruction: &Instruction) -> Result<()> {
        let action = match instruction.op {
            Code::GroupWaitEvents => Action::Barrier(Fences { local: true, global: true }),
            Code::MemoryBarrier => Action::Fence(fences(self.semantics(instruction.word(1)?)?)),
            _ if self.is_subgroup(instruction.word(0)?)? => Action::Subgroup(Subgroup::Barrier),
            _ => Action::Barrier(fences(self.semantics(instruction.word(2)?)?)),
        };
        self.b.act(action, &[], &[]);
        Ok(())
    }

    /// `operands` start at the pointer.
    pub(super) fn atomic(&mut self, code: Code, operands: &[Id]) -> Result<Values> {
        let &[pointer, _scope, semantics, ref rest @ ..] = operands else {
            return Err("it has too few operands".into());
        };
        let (place, order) = (self.place(pointer, &[])?, order(self.semantics(semantics)?));
        let (ty, lanes) = place.ty.numbers()?;
        ensure!(lanes == 1 && ty.bits() >= 32, "an atomic needs a scalar of 32 or 64 bits");
        ensure!(place.access.space != Space::Constant, "it writes to constant memory");
        let word = Ty::int(ty.bytes());
        let (zero, unit) = (self.b.int(word, 0), self.b.int(word, 1));
        let mut value = |id: Id| self.typed(id, place.ty).map(|lanes| lanes[0]);
        let space = place.access.space;
        if let (Some(op), &[operand], true) = (float_update(code), rest, ty.is_float()) {
            let operand = value(operand)?;
            let old =
                order.around(&mut self.b, space, |b| builtins::update_float(b, op, space, place.address, operand));
            return Ok(one(self.b.reinterpret(old, ty)));
        }
        let (atomic, operands) = match (code, rest) {
            (Code::AtomicLoad, _) => (Atomic::Or, vec![zero]),
            (Code::AtomicFlagClear, _) => (Atomic::Exchange, vec![zero]),
            (Code::AtomicFlagTestAndSet, _) => (Atomic::Exchange, vec![unit]),
            (Code::AtomicStore | Code::AtomicExchange, &[new]) => (Atomic::Exchange, vec![value(new)?]),
            (Code::AtomicCompareExchange | Code::AtomicCompareExchangeWeak, &[_, new, expected]) => {
                (Atomic::CompareExchange, vec![value(expected)?, value(new)?])
            }
            _ if ty.is_float() => return Err("it needs an integer".into()),
            (Code::AtomicIIncrement, _) => (Atomic::Add, vec![unit]),
            (Code::AtomicIDecrement, _) => (Atomic::Sub, vec![unit]),
            (_, &[operand]) => (update(code)?, vec![value(operand)?]),
            _ => return Err("its operands are wrong".into()),
        };
        let old = order.around(&mut self.b, space, |b| builtins::update(b, atomic, space, place.address, &operands));
        Ok(one(match code {
            Code::AtomicFlagTestAndSet => self.b.binary(Op::Ne, old, zero),
            _ => self.b.reinterpret(old, ty),
        }))
    }

    pub(super) fn async_copy(&mut self, instruction: &Instruction) -> Result<Values> {
        ensure!(!self.is_subgroup(instruction.word(2)?)?, "only a work-group can copy");
        let args = self.arguments(instruction.rest(3), |_| false)?;
        self.builtin("async_work_group_strided_copy", args)
    }
}

fn float_update(code: Code) -> Option<Op> {
    match code {
        Code::AtomicFAddEXT => Some(Op::FAdd),
        Code::AtomicFMinEXT => Some(Op::FMin),
        Code::AtomicFMaxEXT => Some(Op::FMax),
        _ => None,
    }
}

fn update(code: Code) -> Result<Atomic> {
    Ok(match code {
        Code::AtomicIAdd => Atomic::Add,
        Code::AtomicISub => Atomic::Sub,
        Code::AtomicSMin => Atomic::SMin,
        Code::AtomicUMin => Atomic::UMin,
        Code::AtomicSMax => Atomic::SMax,
        Code::AtomicUMax => Atomic::UMax,
        Code::AtomicAnd => Atomic::And,
        Code::AtomicOr => Atomic::Or,
        Code::AtomicXor => Atomic::Xor,
        _ => return Err("its operands are wrong".into()),
    })
}
