//! Atomic functions, in the spellings of OpenCL C 1.0, 1.1 and 3.0. Every one is relaxed and as wide as the device.

use super::relational::bits_of;
use super::{Call, Shape, one};
use crate::ir::{Action, Atomic, Builder, Fences, Op, Space, Ty, Value, Values};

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

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let name = call.name.split_once('_').map_or(call.name, |(_, name)| name);
    let name = name.trim_start_matches("fetch_").trim_end_matches("_explicit");
    let (ty, signed) = (call.params[0].ty(), call.params[0].element().is_signed());
    let word = Ty::int(ty.bytes());
    let update =
        |b: &mut Builder, atomic, operands: &[Value]| update(b, atomic, call.access(0).space, call.arg(0), operands);
    let (zero, unit) = (b.int(word, 0), b.int(word, 1));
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
