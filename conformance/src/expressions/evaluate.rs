//! The value of an expression on the host. `None` is a result that OpenCL leaves open.
//!
//! Signed integers wrap, as they do in wgcl.

use super::tree::{Expression, Op, Type};

/// The bits of an expression, given those of every variable.
pub(super) fn evaluate(expression: &Expression, inputs: &[u64]) -> Option<u64> {
    let Expression { ty, op, ref operands } = *expression;
    let bits = match op {
        Op::Variable(variable) => inputs[variable.index()],
        Op::Constant(bits) => bits,
        Op::Conditional => evaluate(&operands[if evaluate(&operands[0], inputs)? != 0 { 1 } else { 2 }], inputs)?,
        _ => {
            let mut args = [0; 3];
            for (arg, operand) in args.iter_mut().zip(operands) {
                *arg = evaluate(operand, inputs)?;
            }
            let from = operands[0].ty;
            match op {
                Op::Operator(name) | Op::Function(name) if from.is_float() => {
                    on_floats(name, from, operands.len(), args)?
                }
                Op::Operator(name) | Op::Function(name) => on_integers(name, from, operands.len(), args)?,
                Op::Reinterpret => Some(args[0]).filter(|&bits| !is_nan(from, bits) && !is_nan(ty, bits))?,
                _ => convert(args[0], from, ty, op == Op::Saturate)?,
            }
        }
    } & ty.mask();
    (!may_flush(ty, bits)).then_some(bits)
}

/// Whether a result is the expected one. Any NaN matches any other.
pub(super) fn matches(ty: Type, result: u64, expected: u64) -> bool {
    result == expected || (is_nan(ty, result) && is_nan(ty, expected))
}

fn is_nan(ty: Type, bits: u64) -> bool {
    ty.is_float() && ty.float(bits).is_nan()
}

/// Every device reports `CL_FP_DENORM` for `double`, and none for `float`. The least normal `float` may have been
/// denormal before it was rounded.
fn may_flush(ty: Type, bits: u64) -> bool {
    ty == Type::Float && ty.float(bits) != 0.0 && ty.float(bits).abs() <= f32::MIN_POSITIVE.into()
}

fn compare<T: PartialOrd>(name: &str, x: T, y: T) -> Option<u64> {
    let holds = match name {
        "==" => x == y,
        "!=" => x != y,
        "<" => x < y,
        "<=" => x <= y,
        ">" => x > y,
        ">=" => x >= y,
        _ => return None,
    };
    Some(holds.into())
}

/// Apart from `fma`, computing in `f64` and rounding again gives the correctly rounded `float`.
fn on_floats(name: &str, ty: Type, arity: usize, args: [u64; 3]) -> Option<u64> {
    let [x, y, z] = args.map(|bits| ty.float(bits));
    if let Some(truth) = compare(name, x, y) {
        return Some(truth);
    }
    Some(ty.round(match name {
        "isnan" => return Some(x.is_nan().into()),
        "isinf" => return Some(x.is_infinite().into()),
        "signbit" => return (!x.is_nan()).then_some(x.is_sign_negative().into()),
        "-" if arity == 1 => -x,
        "+" => x + y,
        "-" => x - y,
        "*" => x * y,
        "/" => x / y,
        "fma" if ty == Type::Float => (x as f32).mul_add(y as f32, z as f32).into(),
        "fma" => x.mul_add(y, z),
        "sqrt" => x.sqrt(),
        "fabs" => x.abs(),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "trunc" => x.trunc(),
        "rint" => x.round_ties_even(),
        "round" => x.round(),
        "fdim" if x <= y => 0.0,
        "fdim" => x - y,
        "copysign" => (!y.is_nan()).then_some(x.copysign(y))?,
        // Either of two zeros will do.
        "fmin" | "fmax" if x == y && args[0] != args[1] => return None,
        "fmin" => x.min(y),
        "fmax" => x.max(y),
        _ => unreachable!("the generator has no float operation {name}"),
    }))
}

fn on_integers(name: &str, ty: Type, arity: usize, args: [u64; 3]) -> Option<u64> {
    let [x, y, z] = args.map(|bits| ty.integer(bits));
    if let Some(truth) = compare(name, x, y) {
        return Some(truth);
    }
    // Operators work on promoted operands, and functions on their own width.
    let (shift, rotation) = (args[1] % u64::from(ty.bits().max(32)), args[1] % u64::from(ty.bits()));
    let value = match name {
        "-" if arity == 1 => -x,
        "~" => !x,
        "!" => (x == 0).into(),
        "&&" => (x != 0 && y != 0).into(),
        "||" => (x != 0 || y != 0).into(),
        "+" => x + y,
        "-" => x - y,
        "*" => x.wrapping_mul(y),
        "/" | "%" if y == 0 || x / y > ty.greatest() => return None,
        "/" => x / y,
        "%" => x % y,
        "&" => x & y,
        "|" => x | y,
        "^" => x ^ y,
        "<<" => x << shift,
        ">>" => x >> shift,
        "min" => x.min(y),
        "max" => x.max(y),
        "abs" => x.abs(),
        "clz" => (args[0].leading_zeros() - (64 - ty.bits())).into(),
        "popcount" => args[0].count_ones().into(),
        "mul_hi" => x.wrapping_mul(y) >> ty.bits(),
        "hadd" => (x + y) >> 1,
        "add_sat" => (x + y).clamp(ty.least(), ty.greatest()),
        "sub_sat" => (x - y).clamp(ty.least(), ty.greatest()),
        "rotate" => i128::from(args[0]) << rotation | i128::from(args[0]) >> (u64::from(ty.bits()) - rotation),
        "bitselect" => x & !z | y & z,
        _ => unreachable!("the generator has no integer operation {name}"),
    };
    Some(value as u64)
}

fn convert(bits: u64, from: Type, to: Type, saturate: bool) -> Option<u64> {
    let integer = if from.is_float() { from.float(bits) as i128 } else { from.integer(bits) };
    match (from.is_float(), to) {
        (true, Type::Float | Type::Double) => Some(to.round(from.float(bits))),
        (false, Type::Float) => Some((integer as f32).to_bits().into()),
        (false, Type::Double) => Some((integer as f64).to_bits()),
        _ if saturate => Some(integer.clamp(to.least(), to.greatest()) as u64),
        (true, _) if is_nan(from, bits) || !(to.least()..=to.greatest()).contains(&integer) => None,
        _ => Some(integer as u64),
    }
}
