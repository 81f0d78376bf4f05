//! Maths and common functions. `half` computes in `float`, apart from the functions that depend on its format.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, PI};

use super::relational::{bits_of, copy_sign, either_nan, infinity_bits, is_nan, magnitude, top_bit};
use super::{Call, Flags, Shape};
use crate::ir::{Builder, Feature, Op, Ty, Value, Values};

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let ty = call.result.ty();
    if let Some(Shape::Pointer(..)) = call.params.last() {
        return with_second_result(b, call);
    }
    call.map(|lane| {
        if let Some(result) = in_own_format(b, call, lane) {
            return result;
        }
        let args: Values = lane[..call.args.len()].iter().map(|&arg| widen(b, arg)).collect();
        let result = scalar(b, call.name, &args, call.flags);
        b.cast(Op::FConvert, ty, result)
    })
}

/// Turns a `half` into a `float`, and leaves all else.
pub(super) fn widen(b: &mut Builder, x: Value) -> Value {
    if b.ty(x) == Ty::F16 { b.cast(Op::FConvert, Ty::F32, x) } else { x }
}

/// Calls the library's version of `name` for the type of the first argument.
pub(super) fn call_library(b: &mut Builder, name: &str, args: &[Value], results: &[Ty]) -> Values {
    b.call(format!("__{name}_f{}", b.ty(args[0]).bits()).into(), args, results)
}

/// The operator `/` on floating-point values.
pub fn divide(b: &mut Builder, x: Value, y: Value, flags: Flags) -> Value {
    if b.ty(x) == Ty::F32 && flags.exact_divide_sqrt {
        return call_library(b, "exact_divide", &[x, y], &[Ty::F32])[0];
    }
    let at_most_one = b.as_constant(x).is_some_and(|bits| f32::from_bits(bits as u32).abs() <= 1.0);
    if b.ty(x) != Ty::F32 || flags.fast_math || at_most_one {
        return b.binary(Op::FDiv, x, y);
    }
    // GPUs multiply by the reciprocal, which for a huge divisor is denormal and flushes to zero.
    let (size, limit) = (b.unary(Op::FAbs, y), b.float(Ty::F32, 2f64.powi(126)));
    let huge = b.binary(Op::FLt, limit, size);
    let [x, y] = [x, y].map(|operand| {
        let quarter = times(b, operand, 0.25);
        b.select(huge, quarter, operand)
    });
    b.binary(Op::FDiv, x, y)
}

pub(super) fn rsqrt(b: &mut Builder, x: Value) -> Value {
    if b.ty(x) == Ty::F32 {
        return b.unary(Op::Rsqrt, x);
    }
    call_library(b, "rsqrt", &[x], &[Ty::F64])[0]
}

fn times(b: &mut Builder, x: Value, factor: f64) -> Value {
    let factor = b.float(b.ty(x), factor);
    b.binary(Op::FMul, x, factor)
}

/// The functions that also store through their last argument.
fn with_second_result(b: &mut Builder, call: &Call) -> Values {
    let last = call.args.len() - 1;
    let (ty, second_ty) = (call.result.ty(), call.params[last].ty());
    let mut seconds = Values::new();
    let firsts = call.map(|lane| {
        let args: Values = lane[..last].iter().map(|&arg| widen(b, arg)).collect();
        let wide = b.ty(args[0]);
        let mut pair = match call.name {
            "sincos" if call.flags.fast_math && wide == Ty::F32 => {
                [Op::Sin, Op::Cos].into_iter().map(|op| b.unary(op, args[0])).collect()
            }
            name => call_library(b, name, &args, &[wide; 2]),
        };
        if call.name == "fract" && ty == Ty::F16 {
            let below_one = b.float(wide, 1.0 - 2f64.powi(-11));
            let over = b.binary(Op::FLt, below_one, pair[0]);
            pair[0] = b.select(over, below_one, pair[0]);
        }
        seconds.push(b.cast(if second_ty.is_float() { Op::FConvert } else { Op::FToS }, second_ty, pair[1]));
        b.cast(Op::FConvert, ty, pair[0])
    });
    b.store(call.arg(last), call.access(last), &seconds);
    firsts
}

/// The functions that need no wider type for `half`, or would be wrong in one.
fn in_own_format(b: &mut Builder, call: &Call, [x, y, z]: [Value; 3]) -> Option<Value> {
    let ty = call.result.ty();
    Some(match call.name {
        "fabs" => b.unary(Op::FAbs, x),
        "copysign" => copy_sign(b, x, y),
        "fma" if !call.flags.fast_math => b.ternary(Op::Fma, x, y, z),
        "fma" | "mad" => b.ternary(Op::Mad, x, y, z),
        "nextafter" => next_after(b, x, y),
        "nan" => {
            let payload = magnitude(b, x);
            let quiet = b.binary_with(Op::Or, payload, infinity_bits(ty) | infinity_bits(ty) >> 1);
            b.reinterpret(quiet, ty)
        }
        _ => return None,
    })
}

/// One lane of a function of `float` or `double`.
fn scalar(b: &mut Builder, name: &str, args: &[Value], flags: Flags) -> Value {
    let ty = b.ty(args[0]);
    let (name, coarse) = match name.split_once('_') {
        Some(("native", name)) => (name, true),
        // The hardware's errors in these are absolute, so even 8192 ulp are beyond it.
        Some(("half", "divide")) => return divide(b, args[0], args[1], flags),
        Some(("half", name)) => (name, !matches!(name, "sin" | "cos" | "tan" | "log" | "log2" | "log10" | "powr")),
        _ => (name, flags.fast_math),
    };
    if let Some(result) = small_power(b, name, args) {
        return result;
    }
    if let Some(result) = (coarse && ty == Ty::F32).then(|| hardware(b, name, args)).flatten() {
        return result;
    }
    let (zero, unit) = (b.float(ty, 0.0), b.float(ty, 1.0));
    match (name, args) {
        ("floor", &[x]) => b.unary(Op::Floor, x),
        ("ceil", &[x]) => b.unary(Op::Ceil, x),
        ("trunc", &[x]) => b.unary(Op::FTrunc, x),
        ("rint", &[x]) => b.unary(Op::Rint, x),
        ("sqrt", _) if flags.exact_divide_sqrt && ty == Ty::F32 => call_library(b, "exact_sqrt", args, &[ty])[0],
        ("sqrt", &[x]) if ty == Ty::F32 => b.unary(Op::Sqrt, x),
        ("rsqrt", &[x]) => rsqrt(b, x),
        ("degrees", &[x]) => times(b, x, 180.0 / PI),
        ("radians", &[x]) => times(b, x, PI / 180.0),
        ("min", &[x, y]) => b.binary(Op::FMin, x, y),
        ("max", &[x, y]) => b.binary(Op::FMax, x, y),
        ("fmin", &[x, y]) => skipping_nan(b, Op::FMin, x, y, flags),
        ("fmax", &[x, y]) => skipping_nan(b, Op::FMax, x, y, flags),
        ("minmag" | "maxmag", &[x, y]) => {
            let tie = skipping_nan(b, if name == "minmag" { Op::FMin } else { Op::FMax }, x, y, flags);
            let (x_size, y_size) = (b.unary(Op::FAbs, x), b.unary(Op::FAbs, y));
            let (less, more) = (b.binary(Op::FLt, x_size, y_size), b.binary(Op::FLt, y_size, x_size));
            let (first, second) = if name == "minmag" { (less, more) } else { (more, less) };
            let other = b.select(second, y, tie);
            b.select(first, x, other)
        }
        ("clamp", &[x, low, high]) => {
            let raised = skipping_nan(b, Op::FMax, x, low, flags);
            b.binary(Op::FMin, raised, high)
        }
        ("fdim", &[x, y]) => {
            let (below, difference) = (b.binary(Op::FLe, x, y), b.binary(Op::FSub, x, y));
            b.select(below, zero, difference)
        }
        ("mix", &[x, y, share]) => {
            let span = b.binary(Op::FSub, y, x);
            b.ternary(Op::Mad, span, share, x)
        }
        ("step", &[edge, x]) => {
            let below = b.binary(Op::FLt, x, edge);
            b.select(below, zero, unit)
        }
        ("smoothstep", &[start, end, x]) => {
            let (along, span) = (b.binary(Op::FSub, x, start), b.binary(Op::FSub, end, start));
            let t = b.binary(Op::FDiv, along, span);
            let t = scalar(b, "clamp", &[t, zero, unit], flags);
            let (square, minus_two, three) = (b.binary(Op::FMul, t, t), b.float(ty, -2.0), b.float(ty, 3.0));
            let slope = b.ternary(Op::Mad, t, minus_two, three);
            b.binary(Op::FMul, square, slope)
        }
        ("sign", &[x]) => {
            let (vanishes, signed_unit) = (b.binary(Op::FEq, x, zero), copy_sign(b, unit, x));
            let (nan, sign) = (is_nan(b, x), b.select(vanishes, x, signed_unit));
            b.select(nan, zero, sign)
        }
        ("ilogb", _) => call_library(b, name, args, &[Ty::I32])[0],
        _ => call_library(b, name, args, &[ty])[0],
    }
}

/// Powers with a small constant exponent, which multiplication gets within a few ulp.
fn small_power(b: &mut Builder, name: &str, args: &[Value]) -> Option<Value> {
    let ("pow" | "pown", &[x, y]) = (name, args) else { return None };
    let exponent = (1..=4).find(|&n| y == if name == "pow" { b.float(b.ty(x), n.into()) } else { b.word(n) })?;
    Some((1..exponent).fold(x, |power, _| b.binary(Op::FMul, power, x)))
}

/// The function on the hardware's own instructions, at whatever accuracy they have.
fn hardware(b: &mut Builder, name: &str, args: &[Value]) -> Option<Value> {
    let x = args[0];
    Some(match name {
        "sin" => b.unary(Op::Sin, x),
        "cos" => b.unary(Op::Cos, x),
        "tan" => {
            let (sine, cosine) = (b.unary(Op::Sin, x), b.unary(Op::Cos, x));
            b.binary(Op::FDiv, sine, cosine)
        }
        "exp2" => b.unary(Op::Exp2, x),
        "exp" | "exp10" => {
            let exponent = times(b, x, if name == "exp" { LOG2_E } else { LOG2_10 });
            b.unary(Op::Exp2, exponent)
        }
        "log2" => b.unary(Op::Log2, x),
        "log" | "log10" => {
            let binary = b.unary(Op::Log2, x);
            times(b, binary, if name == "log" { LN_2 } else { LOG10_2 })
        }
        "powr" => {
            let binary = b.unary(Op::Log2, x);
            let exponent = b.binary(Op::FMul, binary, args[1]);
            b.unary(Op::Exp2, exponent)
        }
        "pow" => call_library(b, "relaxed_pow", args, &[Ty::F32])[0],
        "sqrt" => b.unary(Op::Sqrt, x),
        "divide" => b.binary(Op::FDiv, x, args[1]),
        "recip" => {
            let unit = b.float(Ty::F32, 1.0);
            b.binary(Op::FDiv, unit, x)
        }
        _ => return None,
    })
}

/// The minimum or maximum, where a NaN counts as missing.
pub(super) fn skipping_nan(b: &mut Builder, op: Op, x: Value, y: Value, flags: Flags) -> Value {
    let plain = b.binary(op, x, y);
    if flags.fast_math {
        return plain;
    }
    let (x_missing, y_missing) = (is_nan(b, x), is_nan(b, y));
    let result = b.select(x_missing, y, plain);
    let result = b.select(y_missing, x, result);
    let skips = b.has(Feature::MinSkipsNan);
    b.select(skips, plain, result)
}

/// On the bits alone, so that denormals count even where arithmetic flushes them.
fn next_after(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let [from, toward] = [x, y].map(|value| {
        let (size, negative) = (magnitude(b, value), top_bit(b, value));
        let negated = b.negate(size);
        b.select(negative, negated, size)
    });
    let (up, arrived) = (b.binary(Op::SLt, from, toward), b.binary(Op::Eq, from, toward));
    let (negative, bits) = (top_bit(b, x), bits_of(b, x));
    let (outward, grown, shrunk) =
        (b.binary(Op::Xor, up, negative), b.binary_with(Op::Add, bits, 1), b.binary_with(Op::Sub, bits, 1));
    let stepped = b.select(outward, grown, shrunk);
    let (stepped, least) = (b.reinterpret(stepped, ty), b.constant(ty, 1));
    let (at_zero, least) = (b.binary_with(Op::Eq, from, 0), copy_sign(b, least, y));
    let next = b.select(at_zero, least, stepped);
    let next = b.select(arrived, y, next);
    let (unordered, nan) = (either_nan(b, x, y), b.float(ty, f64::NAN));
    b.select(unordered, nan, next)
}
