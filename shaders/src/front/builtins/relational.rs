//! Relational functions and selection.

use super::{Call, one};
use crate::ir::{Builder, Op, Ty, Value, Values};

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let scalar = call.params[0].width() == 1;
    match call.name {
        "any" | "all" => {
            let op = if call.name == "any" { Op::Or } else { Op::And };
            let merged = call.args[0][1..].iter().fold(call.arg(0), |merged, &lane| b.binary(op, merged, lane));
            let set = top_bit(b, merged);
            one(b.cast(Op::ZExt, Ty::I32, set))
        }
        "select" => call.map(|[x, y, mask]| {
            let second = if scalar { b.binary_with(Op::Ne, mask, 0) } else { top_bit(b, mask) };
            b.select(second, y, x)
        }),
        "bitselect" => call.map(|[x, y, mask]| bit_select(b, x, y, mask)),
        name => call.map(|[x, y, _]| {
            let holds = test(b, name, x, y);
            b.resize(holds, call.result.ty(), !scalar)
        }),
    }
}

fn test(b: &mut Builder, name: &str, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let infinity = infinity_bits(ty);
    match name {
        "isequal" => b.binary(Op::FEq, x, y),
        "isnotequal" => b.binary(Op::FNe, x, y),
        "isgreater" => b.binary(Op::FLt, y, x),
        "isgreaterequal" => b.binary(Op::FLe, y, x),
        "isless" => b.binary(Op::FLt, x, y),
        "islessequal" => b.binary(Op::FLe, x, y),
        "islessgreater" => {
            let (less, greater) = (b.binary(Op::FLt, x, y), b.binary(Op::FLt, y, x));
            b.binary(Op::Or, less, greater)
        }
        "isunordered" => either_nan(b, x, y),
        "isordered" => {
            let unordered = either_nan(b, x, y);
            b.not(unordered)
        }
        "isnan" => is_nan(b, x),
        "signbit" => top_bit(b, x),
        "isinf" | "isfinite" => {
            let magnitude = magnitude(b, x);
            b.binary_with(if name == "isinf" { Op::Eq } else { Op::ULt }, magnitude, infinity)
        }
        "isnormal" => {
            let (magnitude, least) = (magnitude(b, x), infinity & -infinity);
            let above = b.binary_with(Op::Sub, magnitude, least);
            b.binary_with(Op::ULt, above, infinity - least)
        }
        _ => unreachable!("relational function {name}"),
    }
}

pub(super) fn infinity_bits(ty: Ty) -> i64 {
    match ty {
        Ty::F16 => 0x7c00,
        Ty::F32 => 0x7f80_0000,
        _ => 0x7ff << 52,
    }
}

pub(super) fn bits_of(b: &mut Builder, x: Value) -> Value {
    b.reinterpret(x, Ty::int(b.ty(x).bytes()))
}

/// The bits of a float without its sign.
pub(super) fn magnitude(b: &mut Builder, x: Value) -> Value {
    let bits = bits_of(b, x);
    b.binary_with(Op::And, bits, (b.ty(x).mask() >> 1) as i64)
}

pub(super) fn top_bit(b: &mut Builder, x: Value) -> Value {
    let bits = bits_of(b, x);
    b.binary_with(Op::SLt, bits, 0)
}

pub(super) fn is_nan(b: &mut Builder, x: Value) -> Value {
    b.binary(Op::FNe, x, x)
}

pub(super) fn either_nan(b: &mut Builder, x: Value, y: Value) -> Value {
    let (x, y) = (is_nan(b, x), is_nan(b, y));
    b.binary(Op::Or, x, y)
}

/// The bits of `y` where `mask` is set, else those of `x`.
pub(super) fn bit_select(b: &mut Builder, x: Value, y: Value, mask: Value) -> Value {
    let ty = b.ty(x);
    let [x, y, mask] = [x, y, mask].map(|value| bits_of(b, value));
    let clear = b.not(mask);
    let (kept, taken) = (b.binary(Op::And, x, clear), b.binary(Op::And, y, mask));
    let merged = b.binary(Op::Or, kept, taken);
    b.reinterpret(merged, ty)
}

pub(super) fn copy_sign(b: &mut Builder, x: Value, sign: Value) -> Value {
    let mask = b.constant(b.ty(x), 1 << (b.ty(x).bits() - 1));
    bit_select(b, x, sign, mask)
}
