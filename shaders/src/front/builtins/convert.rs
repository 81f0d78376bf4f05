//! `convert_*` and `as_*`.

use super::Call;
use super::integer::Integers;
use super::relational::{bits_of, infinity_bits, is_nan, magnitude, top_bit};
use crate::ir::{Builder, Op, Ty, Value, Values};

/// A rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    Nearest,
    Zero,
    Up,
    Down,
}

pub(super) fn emit(b: &mut Builder, call: &Call, saturate: bool, rounding: Option<Rounding>) -> Values {
    let (from, to) = (call.params[0].ty(), call.result.ty());
    let (from_signed, to_signed) = (call.params[0].element().is_signed(), call.result.element().is_signed());
    call.map(|[x, ..]| match (from.is_float(), to.is_float()) {
        (true, true) => float_to_float(b, x, to, rounding.unwrap_or(Rounding::Nearest)),
        (false, true) => integer_to_float(b, x, from_signed, to, rounding.unwrap_or(Rounding::Nearest)),
        (true, false) => float_to_integer(b, x, to, to_signed, saturate, rounding.unwrap_or(Rounding::Zero)),
        _ if saturate => Integers::new(from, from_signed).saturate(b, x, Integers::new(to, to_signed)),
        _ => b.resize(x, to, from_signed),
    })
}

pub(super) fn reinterpret(b: &mut Builder, call: &Call) -> Values {
    let mut lanes = call.args[0].clone();
    lanes.resize(lanes.len().next_power_of_two(), b.constant(call.params[0].ty(), 0));
    let mut lanes = b.repack(&lanes, call.result.ty());
    lanes.truncate(call.result.width());
    lanes
}

/// The number of significant bits of a float type.
fn precision(ty: Ty) -> u32 {
    infinity_bits(ty).trailing_zeros() + 1
}

pub(super) fn float_to_float(b: &mut Builder, x: Value, to: Ty, rounding: Rounding) -> Value {
    let (from, nearest) = (b.ty(x), b.cast(Op::FConvert, to, x));
    if rounding == Rounding::Nearest || to.bits() >= from.bits() {
        return nearest;
    }
    let back = b.cast(Op::FConvert, from, nearest);
    let (exact, rounded) = (magnitude(b, x), magnitude(b, back));
    let negative = top_bit(b, x);
    let directed = round_directed(b, nearest, exact, rounded, negative, rounding);
    let nan = is_nan(b, x);
    b.select(nan, nearest, directed)
}

/// Steps a float that was rounded to nearest to its neighbour, if it went the wrong way. `exact` and `rounded` are
/// unsigned integers that compare as the magnitudes before and after do.
fn round_directed(
    b: &mut Builder,
    nearest: Value,
    exact: Value,
    rounded: Value,
    negative: Value,
    mode: Rounding,
) -> Value {
    let outward = match mode {
        Rounding::Up => b.not(negative),
        Rounding::Down => negative,
        _ => b.bool(false),
    };
    let bits = bits_of(b, nearest);
    let (short, past) = (b.binary(Op::ULt, rounded, exact), b.binary(Op::ULt, exact, rounded));
    let (grow, shrink) = (b.cast(Op::ZExt, b.ty(bits), short), b.cast(Op::SExt, b.ty(bits), past));
    let step = b.select(outward, grow, shrink);
    let stepped = b.binary(Op::Add, bits, step);
    b.reinterpret(stepped, b.ty(nearest))
}

fn integer_to_float(b: &mut Builder, x: Value, signed: bool, to: Ty, rounding: Rounding) -> Value {
    let (from, op) = (b.ty(x), if signed { Op::SToF } else { Op::UToF });
    if rounding == Rounding::Nearest || from.bits() <= precision(to) {
        return b.cast(op, to, x);
    }
    let negative = if signed { top_bit(b, x) } else { b.bool(false) };
    let negated = b.negate(x);
    let mut exact = b.select(negative, negated, x);
    if to == Ty::F16 && from.bits() > 16 {
        exact = b.binary_with(Op::UMin, exact, 0xffff);
    }
    // Without its excess bits the magnitude converts exactly, which is rounding toward zero.
    let (zeros, ones) = (b.unary(Op::Clz, exact), b.constant(from, from.mask() >> precision(to)));
    let excess = b.binary(Op::LShr, ones, zeros);
    let kept = b.not(excess);
    let rounded = b.binary(Op::And, exact, kept);
    let truncated = b.cast(Op::UToF, to, rounded);
    let flipped = b.unary(Op::FNeg, truncated);
    let truncated = b.select(negative, flipped, truncated);
    round_directed(b, truncated, exact, rounded, negative, rounding)
}

fn float_to_integer(b: &mut Builder, x: Value, to: Ty, signed: bool, saturate: bool, rounding: Rounding) -> Value {
    let x = if b.ty(x) == Ty::F16 { b.cast(Op::FConvert, Ty::F32, x) } else { x };
    let whole = match rounding {
        Rounding::Zero => x,
        Rounding::Nearest => b.unary(Op::Rint, x),
        Rounding::Up => b.unary(Op::Ceil, x),
        Rounding::Down => b.unary(Op::Floor, x),
    };
    let op = if signed { Op::FToS } else { Op::FToU };
    if !saturate {
        return b.cast(op, to, whole);
    }
    let (from, (least, greatest)) = (b.ty(x), Integers::new(to, signed).range());
    let floor = b.float(from, least as f64);
    let result = if to.bits() <= precision(from) {
        let (raised, ceiling) = (b.binary(Op::FMax, whole, floor), b.float(from, greatest as f64));
        let clamped = b.binary(Op::FMin, raised, ceiling);
        b.cast(op, to, clamped)
    } else {
        let (converted, beyond) = (b.cast(op, to, whole), b.float(from, (greatest + 1) as f64));
        let (below, above) = (b.binary(Op::FLe, whole, floor), b.binary(Op::FLe, beyond, whole));
        let (least, greatest) = (b.int(to, least as i64), b.int(to, greatest as i64));
        let raised = b.select(below, least, converted);
        b.select(above, greatest, raised)
    };
    let (nan, zero) = (is_nan(b, x), b.int(to, 0));
    b.select(nan, zero, result)
}
