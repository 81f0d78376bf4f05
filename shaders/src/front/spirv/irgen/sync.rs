//! Barriers, atomics, and operations across a group.

use spirv::{GroupOperation, MemorySemantics, Op as Code, Scope};

use super::{Generator, UNSUPPORTED};
use crate::front::builtins::{self, Order};
use crate::front::spirv::Result;
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::types::Type;
use crate::ir::{Action, Atomic, Fences, Op, Space, Subgroup, Ty, Value, Values, one};

pub(super) fn is_atomic(op: Code) -> bool {
    (Code::AtomicLoad as u32..=Code::AtomicXor as u32).contains(&(op as u32)) || op == Code::AtomicFlagTestAndSet
}

pub(super) fn is_group_operation(op: Code) -> bool {
    (Code::GroupAll as u32..=Code::GroupSMax as u32).contains(&(op as u32))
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
    fn is_subgroup(&mut self, id: Id) -> Result<bool> {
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
        let space = place.access.space;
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

    pub(super) fn group(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let group = if self.is_subgroup(instruction.word(2)?)? { "sub_group" } else { "work_group" };
        let (operation, signed) = match instruction.op {
            Code::GroupAll | Code::GroupAny => {
                let holds = self.numbers(instruction.word(3)?, |ty| ty == Ty::Bool)?[0];
                let vote = one(self.b.cast(Op::ZExt, Ty::I32, holds));
                let name = format!("{group}_{}", if instruction.op == Code::GroupAll { "all" } else { "any" });
                let outcome = self.builtin(&name, [self.argument(vote, true)])?[0];
                return Ok(one(self.b.binary_with(Op::Ne, outcome, 0)));
            }
            Code::GroupBroadcast => {
                let index_type = if group == "sub_group" { Ty::I32 } else { Ty::I64 };
                let ids = self.numbers(instruction.word(4)?, Ty::is_int)?;
                let ids: Values = ids.into_iter().map(|id| self.b.resize(id, index_type, false)).collect();
                return self.each_lane(&format!("{group}_broadcast"), (instruction.word(3)?, ty, false), &ids);
            }
            Code::GroupIAdd | Code::GroupFAdd => ("add", false),
            Code::GroupFMin | Code::GroupUMin | Code::GroupSMin => ("min", instruction.op == Code::GroupSMin),
            _ => ("max", instruction.op == Code::GroupSMax),
        };
        let kind = match GroupOperation::from_u32(instruction.word(3)?) {
            Some(GroupOperation::Reduce) => "reduce",
            Some(GroupOperation::InclusiveScan) => "scan_inclusive",
            Some(GroupOperation::ExclusiveScan) => "scan_exclusive",
            _ => return Err(UNSUPPORTED.into()),
        };
        self.each_lane(&format!("{group}_{kind}_{operation}"), (instruction.word(4)?, ty, signed), &[])
    }

    /// Calls a function of scalars for each lane of an operand, which has its type and its sign.
    fn each_lane(&mut self, name: &str, (id, ty, signed): (Id, &Type, bool), more: &[Value]) -> Result<Values> {
        ty.numbers()?;
        let lanes = self.typed(id, ty)?;
        let call = |lane| {
            let more = more.iter().map(|&value| self.argument(one(value), false));
            let args: Vec<_> = std::iter::once(self.argument(one(lane), signed)).chain(more).collect();
            Ok(self.builtin(name, args)?[0])
        };
        lanes.into_iter().map(call).collect()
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
