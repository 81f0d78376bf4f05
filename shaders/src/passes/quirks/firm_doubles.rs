//! Hides a sum or a product of doubles at no cost, on a driver that leaves every `fma` as it is.
//!
//! `a * b` becomes `fma(a, b, -0.0)`, and `a + b` becomes `fma(a, 1.0, b)`, with constants that only the launch supplies.
//! The results are the same to the bit. An xor would take two more instructions, since it must copy the other word.

use rustc_hash::FxHashSet;

use crate::analysis::{Flow, Origin};
use crate::ir::*;

/// Those of the values to be hidden that can be spelled so.
pub(super) fn choose(function: &Function, arrays: &[Array], hidden: &FxHashSet<Value>) -> FxHashSet<Value> {
    let flow = Flow::of(function);
    // A driver may regroup an `fma` whose addend it finds to be a product.
    let is_no_product = |value: Value| match (flow.origin(value), function.def(value)) {
        (_, Def::Const(_) | Def::Op(Op::SToF | Op::UToF, _)) => true,
        (Origin::Effect(Effect { action: Action::Cell(cell), .. }, _), _) => !arrays[cell.array as usize].written,
        _ => false,
    };
    let would_fuse = |value: Value| matches!(function.def(value), Def::Op(Op::FMul, _)) && !hidden.contains(&value);
    let suits = |&value: &Value| match function.def(value) {
        Def::Op(Op::FMul, _) => true,
        Def::Op(Op::FAdd, [x, y, _]) => is_no_product(y) && !would_fuse(x),
        _ => false,
    };
    hidden.iter().copied().filter(|&value| function.ty(value) == Ty::F64).filter(suits).collect()
}

/// The sum or the product of two doubles.
pub(super) fn build(b: &mut Builder, op: Op, [x, y]: [Value; 2]) -> Value {
    let bits = if op == Op::FMul { -0.0f64 } else { 1.0 }.to_bits();
    let constant = b.long_param([false, true].map(|high| Param::Double { bits, high }));
    let constant = b.cast(Op::Bitcast, Ty::F64, constant);
    b.op(Op::Fma, Ty::F64, &if op == Op::FMul { [x, y, constant] } else { [x, constant, y] })
}

/// Whether a value is one of those constants.
pub(super) fn is_constant(b: &Builder, value: Value) -> bool {
    match b.def(value) {
        Def::Op(Op::Input(input), _) => matches!(input, Input::Param(Param::Double { .. })),
        Def::Op(Op::Bitcast | Op::Or | Op::ZExt | Op::Shl, [first, ..]) => is_constant(b, first),
        _ => false,
    }
}
