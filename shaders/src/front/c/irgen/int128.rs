//! Arithmetic on `__int128`, as a low and a high `I64`. Division and conversions of floats are in the library.

use crate::front::c::operator::BinaryOp;
use crate::front::c::types::Type;
use crate::ir::{Builder, Op, Ty, Value, Values};

fn pair(low: Value, high: Value) -> Values {
    Values::from_slice(&[low, high])
}

fn each(b: &mut Builder, op: Op, x: &[Value], y: &[Value]) -> Values {
    (0..2).map(|half| b.binary(op, x[half], y[half])).collect()
}

/// `Add` or `Sub`.
fn with_carry(b: &mut Builder, op: Op, x: &[Value], y: &[Value]) -> Values {
    let halves = each(b, op, x, y);
    let wrapped = b.binary(Op::ULt, if op == Op::Add { halves[0] } else { x[0] }, y[0]);
    let carry = b.cast(Op::ZExt, Ty::I64, wrapped);
    pair(halves[0], b.binary(op, halves[1], carry))
}

pub(super) fn negate(b: &mut Builder, x: &[Value]) -> Values {
    let zero = b.int(Ty::I64, 0);
    with_carry(b, Op::Sub, &[zero; 2], x)
}

/// All ones if the number is negative, else zero.
fn sign_of(b: &mut Builder, high: Value, signed: bool) -> Value {
    if signed { b.binary_with(Op::AShr, high, 63) } else { b.int(Ty::I64, 0) }
}

/// Negates where `sign` is all ones.
fn with_sign(b: &mut Builder, x: &[Value], sign: Value) -> Values {
    let flipped = each(b, Op::Xor, x, &[sign; 2]);
    with_carry(b, Op::Sub, &flipped, &[sign; 2])
}

fn multiply(b: &mut Builder, x: &[Value], y: &[Value]) -> Values {
    let mut high = b.binary(Op::UMulHi, x[0], y[0]);
    for (x, y) in [(x[0], y[1]), (x[1], y[0])] {
        let cross = b.binary(Op::Mul, x, y);
        high = b.binary(Op::Add, high, cross);
    }
    pair(b.binary(Op::Mul, x[0], y[0]), high)
}

fn divide(b: &mut Builder, x: &[Value], y: &[Value], signed: bool) -> Values {
    let (x_sign, y_sign) = (sign_of(b, x[1], signed), sign_of(b, y[1], signed));
    let magnitudes = [with_sign(b, x, x_sign), with_sign(b, y, y_sign)].concat();
    let (quotient, sign) =
        (b.call("__soft_udiv_u128".into(), &magnitudes, &[Ty::I64; 2]), b.binary(Op::Xor, x_sign, y_sign));
    with_sign(b, &quotient, sign)
}

/// As for the other widths, the count is taken modulo 128.
fn shift(b: &mut Builder, left: bool, x: &[Value], count: Value, signed: bool) -> Values {
    let (within, halves) = (b.binary_with(Op::And, count, 63), b.binary_with(Op::And, count, 64));
    let (near, far) = if left {
        // Two shifts, since one by the whole width would do nothing.
        let (halved, rest) = (b.binary_with(Op::LShr, x[0], 1), b.binary_with(Op::Xor, within, 63));
        let (crossing, staying) = (b.binary(Op::LShr, halved, rest), b.binary(Op::Shl, x[1], within));
        let low = b.binary(Op::Shl, x[0], within);
        ([low, b.binary(Op::Or, staying, crossing)], [b.int(Ty::I64, 0), low])
    } else {
        let high = b.binary(if signed { Op::AShr } else { Op::LShr }, x[1], within);
        ([b.funnel_right(x[0], x[1], within), high], [high, sign_of(b, x[1], signed)])
    };
    let is_near = b.binary_with(Op::Eq, halves, 0);
    (0..2).map(|half| b.select(is_near, near[half], far[half])).collect()
}

fn is_less(b: &mut Builder, x: &[Value], y: &[Value], signed: bool) -> Value {
    let (low, high) = (b.binary(Op::ULt, x[0], y[0]), b.binary(if signed { Op::SLt } else { Op::ULt }, x[1], y[1]));
    let tied = b.binary(Op::Eq, x[1], y[1]);
    b.select(tied, low, high)
}

/// A comparison gives one `Bool`.
pub(super) fn binary(b: &mut Builder, op: BinaryOp, x: &[Value], y: &[Value], signed: bool) -> Values {
    use BinaryOp::*;
    let holds = match op {
        Add => return with_carry(b, Op::Add, x, y),
        Sub => return with_carry(b, Op::Sub, x, y),
        Mul => return multiply(b, x, y),
        Div => return divide(b, x, y, signed),
        Rem => {
            let quotient = divide(b, x, y, signed);
            let whole = multiply(b, &quotient, y);
            return with_carry(b, Op::Sub, x, &whole);
        }
        Shl | Shr => return shift(b, op == Shl, x, y[0], signed),
        And | LogicalAnd => return each(b, Op::And, x, y),
        Or | LogicalOr => return each(b, Op::Or, x, y),
        Xor => return each(b, Op::Xor, x, y),
        Lt | Ge => is_less(b, x, y, signed),
        Gt | Le => is_less(b, y, x, signed),
        Eq | Ne => {
            let equal = each(b, Op::Eq, x, y);
            b.binary(Op::And, equal[0], equal[1])
        }
    };
    Values::from_elem(if matches!(op, Ge | Le | Ne) { b.not(holds) } else { holds }, 1)
}

/// Converts a number or a pointer to 128 bits.
pub(super) fn widen(b: &mut Builder, x: &[Value], from: Type) -> Values {
    if from.is_int128() {
        return x.into();
    }
    if !from.element().is_float() {
        let number = b.cast(Op::PtrToInt, from.element().into(), x[0]);
        let low = b.resize(number, Ty::I64, from.is_signed());
        return pair(low, sign_of(b, low, from.is_signed()));
    }
    let ty = b.ty(x[0]).max(Ty::F32);
    let real = b.cast(Op::FConvert, ty, x[0]);
    let magnitude = b.call(format!("__magnitude_u128_f{}", ty.bits()).into(), &[real], &[Ty::I64; 2]);
    let bits = b.reinterpret(real, Ty::int(ty.bytes()));
    let extended = b.resize(bits, Ty::I64, true);
    let sign = sign_of(b, extended, true);
    with_sign(b, &magnitude, sign)
}

/// Converts 128 bits to any other number, a vector of it, or a pointer.
pub(super) fn narrow(b: &mut Builder, x: &[Value], signed: bool, to: Type) -> Values {
    let target = Ty::from(to.element());
    let lane = if target == Ty::Bool {
        let any = b.binary(Op::Or, x[0], x[1]);
        b.binary_with(Op::Ne, any, 0)
    } else if target.is_float() {
        let (ty, sign) = (target.max(Ty::F32), sign_of(b, x[1], signed));
        let mut args = with_sign(b, x, sign);
        args.push(sign);
        let real = b.call(format!("__from_u128_f{}", ty.bits()).into(), &args, &[ty])[0];
        b.cast(Op::FConvert, target, real)
    } else {
        let number = b.cast(Op::Trunc, target, x[0]);
        b.cast(Op::IntToPtr, to.lane_type(), number)
    };
    Values::from_elem(lane, to.lanes().into())
}
