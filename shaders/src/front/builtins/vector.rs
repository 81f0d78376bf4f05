//! Functions that work across the lanes of vectors: geometry and shuffles.

use super::math::{call_library, rsqrt, widen};
use super::{Call, one};
use crate::ir::{Builder, Op, Value, Values};

pub(super) fn geometric(b: &mut Builder, call: &Call) -> Values {
    let args: Vec<Values> = call.args.iter().map(|arg| arg.iter().map(|&lane| widen(b, lane)).collect()).collect();
    let fast = call.flags.fast_math || call.name.starts_with("fast_");
    let result = match call.name.trim_start_matches("fast_") {
        "dot" => one(dot(b, &args[0], &args[1])),
        "cross" => cross(b, &args[0], &args[1]),
        "length" => one(length(b, &args[0], fast)),
        "distance" => {
            let difference: Values = args[0].iter().zip(&args[1]).map(|(&x, &y)| b.binary(Op::FSub, x, y)).collect();
            one(length(b, &difference, fast))
        }
        _ => normalize(b, &args[0], fast),
    };
    result.into_iter().map(|lane| b.cast(Op::FConvert, call.result.ty(), lane)).collect()
}

fn dot(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    let first = b.binary(Op::FMul, x[0], y[0]);
    x.iter().zip(y).skip(1).fold(first, |sum, (&x, &y)| b.ternary(Op::Mad, x, y, sum))
}

fn cross(b: &mut Builder, x: &[Value], y: &[Value]) -> Values {
    let mut lanes: Values = [(1, 2), (2, 0), (0, 1)]
        .into_iter()
        .map(|(i, j)| {
            let (forward, backward) = (b.binary(Op::FMul, x[i], y[j]), b.binary(Op::FMul, x[j], y[i]));
            b.binary(Op::FSub, forward, backward)
        })
        .collect();
    lanes.resize(x.len(), b.constant(b.ty(x[0]), 0));
    lanes
}

/// Calls the library with the sum of the squares and four lanes.
fn call_with_squares(b: &mut Builder, name: &str, squares: Value, x: &[Value], results: usize) -> Values {
    let mut args = one(squares);
    args.extend_from_slice(x);
    args.resize(5, b.constant(b.ty(squares), 0));
    call_library(b, name, &args, &[b.ty(squares); 4][..results])
}

fn length(b: &mut Builder, x: &[Value], fast: bool) -> Value {
    if let [only] = *x {
        return b.unary(Op::FAbs, only);
    }
    let squares = dot(b, x, x);
    if fast { b.unary(Op::Sqrt, squares) } else { call_with_squares(b, "length", squares, x, 1)[0] }
}

fn normalize(b: &mut Builder, x: &[Value], fast: bool) -> Values {
    let squares = dot(b, x, x);
    if !fast {
        return call_with_squares(b, "normalize", squares, x, 4)[..x.len()].into();
    }
    // The least normal float, so that a zero vector stays zero.
    let least = b.float(b.ty(squares), f32::MIN_POSITIVE.into());
    let squares = b.binary(Op::FMax, squares, least);
    let scale = rsqrt(b, squares);
    x.iter().map(|&lane| b.binary(Op::FMul, lane, scale)).collect()
}

pub(super) fn shuffle(b: &mut Builder, call: &Call) -> Values {
    let (sources, masks) = call.args.split_at(call.args.len() - 1);
    let lanes: Values = sources.iter().flatten().copied().collect();
    masks[0].iter().map(|&mask| pick(b, &lanes, mask)).collect()
}

/// The lane that the low bits of `index` name.
fn pick(b: &mut Builder, lanes: &[Value], index: Value) -> Value {
    if let [only] = *lanes {
        return only;
    }
    let (low, high) = lanes.split_at(lanes.len() / 2);
    let bit = b.binary_with(Op::And, index, low.len() as i64);
    let (upper, low, high) = (b.binary_with(Op::Ne, bit, 0), pick(b, low, index), pick(b, high, index));
    b.select(upper, high, low)
}
