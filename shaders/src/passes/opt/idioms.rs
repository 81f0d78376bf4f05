//! Spells 64-bit idioms so that drivers find the one instruction that does each.

use crate::ir::*;
use Op::*;

/// Any later pass would simplify these spellings away.
pub(crate) fn run(function: &Function) -> Function {
    rewrite(function, &mut Idioms)
}

struct Idioms;

/// The operand and the count, if a value is a rotation to the left by a constant.
pub(crate) fn rotation(function: &Function, value: Value) -> Option<(Value, u64)> {
    let Def::Op(Or | Xor | Add, [x, y, _]) = function.def(value) else { return None };
    let shifted = |half: Value, wanted: Op| match function.def(half) {
        Def::Op(op, [operand, count, _]) if op == wanted => Some((operand, function.constant(count)?)),
        _ => None,
    };
    [[x, y], [y, x]].into_iter().find_map(|[high, low]| {
        let ((operand, left), (other, right)) = (shifted(high, Shl)?, shifted(low, LShr)?);
        (operand == other && left + right == function.ty(value).bits().into()).then_some((operand, left))
    })
}

/// Each word of a rotation is one shift of a pair of words.
fn rotate(b: &mut Builder, operand: Value, count: u64) -> Value {
    let words = b.repack(&[operand], Ty::I32);
    let swapped = b.repack(&[words[1], words[0]], Ty::I64)[0];
    let pairs = if count <= 32 { [swapped, operand] } else { [operand, swapped] };
    let words = pairs.map(|pair| {
        let shifted = b.binary_with(LShr, pair, (count.wrapping_neg() % 32) as i64);
        b.cast(Trunc, Ty::I32, shifted)
    });
    b.repack(&words, Ty::I64)[0]
}

/// The whole product of two words, if it has been computed.
fn whole_product(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let [x, y] = [x, y].map(|word| match b.as_constant(word) {
        Some(bits) => Some(b.constant(Ty::I64, bits)),
        None => b.find(ZExt, Ty::I64, &[word]),
    });
    b.find(Mul, Ty::I64, &[x?, y?])
}

impl Rewrite for Idioms {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let respelled = match (op, cx.from.ty(value), &cx.all(cx.from.operands(value))[..]) {
            (_, Ty::I64, _) => rotation(cx.from, value).map(|(operand, count)| rotate(cx.b, cx.get(operand), count)),
            (Mul, Ty::I32, &[x, y]) => whole_product(cx.b, x, y).map(|whole| cx.b.literally(Trunc, Ty::I32, &[whole])),
            _ => None,
        };
        one(respelled.unwrap_or_else(|| cx.copy_op(value, op)))
    }
}
