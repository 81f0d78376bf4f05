//! Atomic functions, in the spellings of OpenCL C 1.0, 1.1 and 3.0. Every one is as wide as the device, and an order is
//! a fence before it, after it, or both.

use super::math::skipping_nan;
use super::relational::bits_of;
use super::{Call, Flags, Shape, one};
use crate::ir::{Action, Atomic, Builder, Fences, Op, Space, Ty, Unroll, Value, Values};

/// The values of `memory_order`.
const RELAXED: u64 = 0;
const ACQUIRE: u64 = 2;
const RELEASE: u64 = 3;

/// What an atomic operation orders besides itself.
#[derive(Clone, Copy)]
pub struct Order {
    pub acquires: bool,
    pub releases: bool,
    /// The memory that is ordered, beyond the operation's own address space.
    pub fences: Fences,
}

impl Order {
    /// Builds an operation in this address space between the fences that it needs.
    pub fn around<T>(self, b: &mut Builder, space: Space, operation: impl FnOnce(&mut Builder) -> T) -> T {
        let local = self.fences.local || space != Space::Global;
        let fence = Action::Fence(Fences { local, global: self.fences.global || space != Space::Local });
        self.releases.then(|| b.act(fence.clone(), &[], &[]));
        let result = operation(b);
        self.acquires.then(|| b.act(fence, &[], &[]));
        result
    }
}

/// An atomic update with operands of any one type. Gives the old bits.
pub fn update(b: &mut Builder, atomic: Atomic, space: Space, pointer: Value, operands: &[Value]) -> Value {
    let mut args = one(pointer);
    args.extend(operands.iter().map(|&operand| bits_of(b, operand)));
    b.act(Action::Atomic(atomic, space), &args, &[b.ty(args[1])])[0]
}

/// Applies `FAdd`, `FSub`, `FMin` or `FMax` atomically, by trying until no one else comes between. Gives the old bits.
pub fn update_float(b: &mut Builder, op: Op, space: Space, pointer: Value, operand: Value) -> Value {
    let (ty, word) = (b.ty(operand), Ty::int(b.ty(operand).bytes()));
    let zero = b.int(word, 0);
    let first = update(b, Atomic::Or, space, pointer, &[zero]);
    let (label, expected) = b.open_loop(&[first], &[word], Unroll::Never);
    let old = b.reinterpret(expected[0], ty);
    let new = match op {
        Op::FMin | Op::FMax => skipping_nan(b, op, old, operand, Flags::default()),
        _ => b.binary(op, old, operand),
    };
    let found = update(b, Atomic::CompareExchange, space, pointer, &[expected[0], new]);
    let is_done = b.binary(Op::Eq, found, expected[0]);
    b.break_if(is_done, label, &[found]);
    b.continue_to(label, &[found]);
    b.close()[0]
}

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let spelled = call.name.split_once('_').map_or(call.name, |(_, name)| name);
    let name = spelled.trim_start_matches("fetch_").trim_end_matches("_explicit");
    // Where the orders stand among the arguments, if OpenCL C 3.0 spells it so.
    let positions = match name {
        "load" | "flag_clear" | "flag_test_and_set" => Some(1..2),
        "compare_exchange_strong" | "compare_exchange_weak" => Some(3..5),
        _ => (spelled.starts_with("fetch_") || matches!(name, "store" | "exchange")).then_some(2..3),
    };
    // One that is left out, or not known, is sequentially consistent.
    let known = |position: usize| b.as_constant(call.args.get(position)?[0]);
    let orders: Vec<Option<u64>> = positions.into_iter().flatten().map(known).collect();
    let exceeds = |weaker: u64| orders.iter().any(|&order| order != Some(RELAXED) && order != Some(weaker));
    let fences = Fences { local: false, global: false };
    let order = Order { acquires: exceeds(RELEASE), releases: exceeds(ACQUIRE), fences };
    order.around(b, call.access(0).space, |b| relaxed(b, call, name))
}

fn relaxed(b: &mut Builder, call: &Call, name: &str) -> Values {
    let (ty, signed, space) = (call.params[0].ty(), call.params[0].element().is_signed(), call.access(0).space);
    let word = Ty::int(ty.bytes());
    let update = |b: &mut Builder, atomic, operands: &[Value]| update(b, atomic, space, call.arg(0), operands);
    let (zero, unit) = (b.int(word, 0), b.int(word, 1));
    let float_op = [("add", Op::FAdd), ("sub", Op::FSub), ("min", Op::FMin), ("max", Op::FMax)]
        .into_iter()
        .find_map(|(known, op)| (known == name && ty.is_float()).then_some(op));
    let old = match name {
        "inc" => update(b, Atomic::Add, &[unit]),
        "dec" => update(b, Atomic::Sub, &[unit]),
        "load" => update(b, Atomic::Or, &[zero]),
        "cmpxchg" => update(b, Atomic::CompareExchange, &[call.arg(1), call.arg(2)]),
        "flag_clear" => update(b, Atomic::Exchange, &[zero]),
        "flag_test_and_set" => {
            let old = update(b, Atomic::Exchange, &[unit]);
            return one(b.binary(Op::Ne, old, zero));
        }
        "compare_exchange_strong" | "compare_exchange_weak" => {
            let expected = b.load(call.arg(1), call.access(1), word, 1)[0];
            let old = update(b, Atomic::CompareExchange, &[expected, call.arg(2)]);
            let failed = b.binary(Op::Ne, old, expected);
            b.open_if(failed, &[]);
            b.store(call.arg(1), call.access(1), &[old]);
            b.close();
            return one(b.not(failed));
        }
        _ if let Some(op) = float_op => update_float(b, op, space, call.arg(0), call.arg(1)),
        _ => update(b, operation(name, signed), &[call.arg(1)]),
    };
    if call.result == Shape::Void { Values::new() } else { one(b.reinterpret(old, ty)) }
}

fn operation(name: &str, signed: bool) -> Atomic {
    match name {
        "add" => Atomic::Add,
        "sub" => Atomic::Sub,
        "min" if signed => Atomic::SMin,
        "max" if signed => Atomic::SMax,
        "min" => Atomic::UMin,
        "max" => Atomic::UMax,
        "and" => Atomic::And,
        "or" => Atomic::Or,
        "xor" => Atomic::Xor,
        "xchg" | "exchange" | "store" | "init" => Atomic::Exchange,
        _ => unreachable!("atomic function {name}"),
    }
}
