//! Splits 64-bit integers into a low and a high word, for targets without them.

use super::integers::high_product_by_halves;
use crate::ir::*;
use Op::*;

type Pair = [Value; 2];

pub(crate) fn run(function: &Function) -> Function {
    rewrite(function, &mut Int64)
}

struct Int64;

fn each(b: &mut Builder, op: Op, x: Pair, y: Pair) -> Pair {
    [0, 1].map(|word| b.binary(op, x[word], y[word]))
}

fn choose(b: &mut Builder, condition: Value, x: Pair, y: Pair) -> Pair {
    [0, 1].map(|word| b.select(condition, x[word], y[word]))
}

fn add_or_subtract(b: &mut Builder, op: Op, x: Pair, y: Pair) -> Pair {
    let [low, high] = each(b, op, x, y);
    let wrapped = if op == Add { b.binary(ULt, low, y[0]) } else { b.binary(ULt, x[0], y[0]) };
    let carry = b.cast(ZExt, Ty::I32, wrapped);
    [low, b.binary(op, high, carry)]
}

fn multiply(b: &mut Builder, x: Pair, y: Pair) -> Pair {
    let mut high = high_product_by_halves(b, x[0], y[0]);
    for (x, y) in [(x[0], y[1]), (x[1], y[0])] {
        let cross = b.binary(Mul, x, y);
        high = b.binary(Add, high, cross);
    }
    [b.binary(Mul, x[0], y[0]), high]
}

/// `count` is below 64.
fn shift(b: &mut Builder, op: Op, [low, high]: Pair, count: Value) -> Pair {
    let (within, short) = (b.binary_with(And, count, 31), b.binary_with(ULt, count, 32));
    let (source, sink, along, against) = if op == Shl { (low, high, Shl, LShr) } else { (high, low, LShr, Shl) };
    // Two shifts, since one by the whole width would do nothing.
    let (rest, nudged) = (b.binary_with(Xor, within, 31), b.binary_with(against, source, 1));
    let (crossing, staying) = (b.binary(against, nudged, rest), b.binary(along, sink, within));
    let (merged, moved) = (b.binary(Or, staying, crossing), b.binary(op, source, within));
    let fill = if op == AShr { b.binary_with(AShr, high, 31) } else { b.word(0) };
    let [source, sink] = choose(b, short, [moved, merged], [fill, moved]);
    if op == Shl { [source, sink] } else { [sink, source] }
}

fn compare(b: &mut Builder, op: Op, x: Pair, y: Pair) -> Value {
    if let Eq | Ne = op {
        let [low, high] = each(b, op, x, y);
        return b.binary(if op == Eq { And } else { Or }, low, high);
    }
    let low = b.binary(if matches!(op, ULt | SLt) { ULt } else { ULe }, x[0], y[0]);
    let (high, tied) =
        (b.binary(if matches!(op, SLt | SLe) { SLt } else { ULt }, x[1], y[1]), b.binary(Eq, x[1], y[1]));
    b.select(tied, low, high)
}

impl Rewrite for Int64 {
    fn split(&self, ty: Ty) -> Types {
        if ty == Ty::I64 { Types::from_elem(Ty::I32, 2) } else { Types::from_elem(ty, 1) }
    }

    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        if ty == Ty::I64 {
            [bits, bits >> 32].map(|word| b.word(word as u32))[..].into()
        } else {
            one(b.constant(ty, bits))
        }
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let operands = cx.from.operands(value);
        let args = cx.all(operands);
        if cx.from.ty(value) != Ty::I64 && args.len() == operands.len() {
            return one(cx.copy_op(value, op));
        }
        let (b, pair) = (&mut *cx.b, |first: usize| [args[first], args[first + 1]]);
        let result = match op {
            Trunc => return one(args[0]),
            Eq | Ne | ULt | ULe | SLt | SLe => return one(compare(b, op, pair(0), pair(2))),
            ZExt => [b.cast(ZExt, Ty::I32, args[0]), b.word(0)],
            SExt => {
                let low = b.cast(SExt, Ty::I32, args[0]);
                [low, b.binary_with(AShr, low, 31)]
            }
            Add | Sub => add_or_subtract(b, op, pair(0), pair(2)),
            Mul => multiply(b, pair(0), pair(2)),
            And | Or | Xor => each(b, op, pair(0), pair(2)),
            Shl | LShr | AShr => shift(b, op, pair(0), args[2]),
            Select => choose(b, args[0], pair(1), pair(3)),
            UMin | UMax | SMin | SMax => {
                let less = compare(b, if matches!(op, SMin | SMax) { SLt } else { ULt }, pair(0), pair(2));
                if matches!(op, UMin | SMin) {
                    choose(b, less, pair(0), pair(2))
                } else {
                    choose(b, less, pair(2), pair(0))
                }
            }
            Opaque | Isolate(_) => pair(0).map(|word| b.unary(op, word)),
            _ => unreachable!("earlier passes remove {op:?} on 64 bits"),
        };
        result[..].into()
    }
}
