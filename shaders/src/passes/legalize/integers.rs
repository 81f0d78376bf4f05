//! Makes integer operations total and expressible: bytes and shorts become words with zeros above them, divisions and
//! shifts get their guards, and what WGSL lacks is spelled out.

use rustc_hash::FxHashSet;

use super::soft_float::Routines;
use crate::abi::SpecializeError;
use crate::ir::*;
use crate::link::Importer;
use crate::target::Target;
use Op::*;

pub(crate) fn run<'a>(
    function: &Function,
    target: &Target,
    importer: &mut dyn Importer<'a>,
) -> Result<Function, SpecializeError> {
    let high_factors = function.all_values().filter_map(|value| match function.def(value) {
        Def::Op(UMulHi, [x, y, _]) if target.features.int64 && function.ty(value) == Ty::I32 => {
            Some([x.min(y), x.max(y)])
        }
        _ => None,
    });
    let mut pass = Integers {
        int64: target.features.int64,
        high_factors: high_factors.collect(),
        routines: Routines { importer, error: None },
    };
    let lowered = rewrite(function, &mut pass);
    pass.routines.error.map_or(Ok(lowered), Err)
}

struct Integers<'l, 'a> {
    int64: bool,
    /// The pairs of words whose high product is wanted.
    high_factors: FxHashSet<[Value; 2]>,
    routines: Routines<'l, 'a>,
}

fn carrier(ty: Ty) -> Ty {
    if matches!(ty, Ty::I8 | Ty::I16) { Ty::I32 } else { ty }
}

/// Clears the bits of a word above a narrower type.
fn cut(b: &mut Builder, value: Value, ty: Ty) -> Value {
    if carrier(ty) == ty { value } else { b.binary_with(And, value, ty.mask() as i64) }
}

/// Fills the bits of a word above a narrower type with its sign.
fn sign_extend(b: &mut Builder, value: Value, ty: Ty) -> Value {
    if carrier(ty) == ty || b.unsigned(value).high <= (ty.mask() >> 1).into() {
        return value;
    }
    let raised = b.binary_with(Shl, value, (32 - ty.bits()).into());
    b.binary_with(AShr, raised, (32 - ty.bits()).into())
}

/// The high word of the product of two words, without 64-bit arithmetic.
pub(super) fn high_product_by_halves(b: &mut Builder, x: Value, y: Value) -> Value {
    let half = i64::from(b.ty(x).bits() / 2);
    let halves = |b: &mut Builder, v: Value| [b.binary_with(And, v, (1 << half) - 1), b.binary_with(LShr, v, half)];
    let ([x_low, x_high], [y_low, y_high]) = (halves(b, x), halves(b, y));
    let multiply_add = |b: &mut Builder, x: Value, y: Value, carry: Value| {
        let product = b.binary(Mul, x, y);
        b.binary(Add, product, carry)
    };
    let lowest = b.binary(Mul, x_low, y_low);
    let carry = halves(b, lowest)[1];
    let first = multiply_add(b, x_high, y_low, carry);
    let [first_low, first_high] = halves(b, first);
    let second = multiply_add(b, x_low, y_high, first_low);
    let (top, carry) = (multiply_add(b, x_high, y_high, first_high), halves(b, second)[1]);
    b.binary(Add, top, carry)
}

impl Integers<'_, '_> {
    fn high_product(&mut self, b: &mut Builder, x: Value, y: Value, signed: bool) -> Value {
        if b.ty(x) == Ty::I32 && self.int64 {
            let [x, y] = [x, y].map(|word| b.resize(word, Ty::I64, signed));
            let product = b.binary(Mul, x, y);
            return b.repack(&[product], Ty::I32)[1];
        }
        let mut high = high_product_by_halves(b, x, y);
        for (factor, other) in [(x, y), (y, x)].into_iter().filter(|_| signed) {
            let negative = b.binary_with(AShr, factor, (b.ty(x).bits() - 1).into());
            let excess = b.binary(And, negative, other);
            high = b.binary(Sub, high, excess);
        }
        high
    }

    /// Divides, by one where the true quotient does not exist.
    fn divide(&mut self, b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
        let (ty, signed) = (b.ty(x), matches!(op, SDiv | SRem));
        if b.as_constant(y).is_some_and(|bits| bits == 0 || (signed && bits == ty.mask())) {
            return b.binary(op, x, y);
        }
        let divisor = if signed && b.signed(y).low < 0 {
            let (zero, lowest) = (b.binary_with(Eq, y, 0), b.binary_with(Eq, x, 1 << (ty.bits() - 1)));
            let minus_one = b.binary_with(Eq, y, -1);
            let overflows = b.binary(And, lowest, minus_one);
            let (undefined, unit) = (b.binary(Or, zero, overflows), b.int(ty, 1));
            b.select(undefined, unit, y)
        } else {
            b.binary_with(UMax, y, 1)
        };
        let quotient = match (op, ty == Ty::I64 && !self.int64) {
            (URem, false) => return b.binary(URem, x, divisor),
            (_, false) => b.binary(if signed { SDiv } else { UDiv }, x, divisor),
            (_, true) => self.divide_in_software(b, x, divisor, signed),
        };
        if matches!(op, UDiv | SDiv) {
            return quotient;
        }
        // Vulkan leaves the remainder of negative numbers undefined.
        let whole = b.binary(Mul, quotient, divisor);
        b.binary(Sub, x, whole)
    }

    fn divide_in_software(&mut self, b: &mut Builder, x: Value, y: Value, signed: bool) -> Value {
        let signs = [x, y].map(|value| if signed { b.binary_with(AShr, value, 63) } else { b.int(Ty::I64, 0) });
        let with_sign = |b: &mut Builder, value: Value, sign: Value| {
            let flipped = b.binary(Xor, value, sign);
            b.binary(Sub, flipped, sign)
        };
        let magnitudes = [with_sign(b, x, signs[0]), with_sign(b, y, signs[1])];
        let quotient = self.routines.call(b, "udiv_u64", &magnitudes, Ty::I64);
        let sign = b.binary(Xor, signs[0], signs[1]);
        with_sign(b, quotient, sign)
    }
}

fn count_bits(b: &mut Builder, op: Op, value: Value, ty: Ty) -> Value {
    if ty == Ty::I64 {
        let words = b.repack(&[value], Ty::I32);
        let (near, far) = if op == Clz { (words[1], words[0]) } else { (words[0], words[1]) };
        let [near_count, mut far_count] = [near, far].map(|word| b.unary(op, word));
        if op != Popcount {
            let (empty, zero) = (b.binary_with(Eq, near, 0), b.word(0));
            far_count = b.select(empty, far_count, zero);
        }
        let count = b.binary(Add, near_count, far_count);
        return b.cast(ZExt, ty, count);
    }
    let count = b.unary(op, value);
    match op {
        Clz => b.binary_with(Sub, count, (32 - ty.bits()).into()),
        Ctz => b.binary_with(UMin, count, ty.bits().into()),
        _ => count,
    }
}

impl Rewrite for Integers<'_, '_> {
    fn split(&self, ty: Ty) -> Types {
        Types::from_elem(carrier(ty), 1)
    }

    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        one(b.constant(carrier(ty), bits))
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let (operands, to) = (cx.from.operands(value), cx.from.ty(value));
        let Some(from) = operands.first().map(|&first| cx.from.ty(first)) else { return one(cx.copy_op(value, op)) };
        let (mut args, b) = (cx.all(operands), &mut *cx.b);
        let signed_operands = match op {
            SDiv | SRem | SMin | SMax | SMulHi | SLt | SLe => 2,
            AShr | SExt | SToF => 1,
            _ => 0,
        };
        args[..signed_operands].iter_mut().for_each(|arg| *arg = sign_extend(b, *arg, from));
        let result = match op {
            Trunc | ZExt | SExt => b.resize(args[0], carrier(to), op == SExt),
            Shl | LShr | AShr => {
                let count = b.binary_with(And, args[1], (to.bits() - 1).into());
                b.binary(op, args[0], count)
            }
            UDiv | SDiv | URem | SRem => self.divide(b, op, args[0], args[1]),
            UMulHi | SMulHi if carrier(to) == to => self.high_product(b, args[0], args[1], op == SMulHi),
            UMulHi | SMulHi => {
                let product = b.binary(Mul, args[0], args[1]);
                b.binary_with(LShr, product, to.bits().into())
            }
            // The whole product comes first, where `idioms` can take the low word from it.
            Mul if self.high_factors.contains(&[operands[0].min(operands[1]), operands[0].max(operands[1])]) => {
                self.high_product(b, args[0], args[1], false);
                b.binary(Mul, args[0], args[1])
            }
            Clz | Ctz | Popcount => count_bits(b, op, args[0], to),
            // As hardware does, through `int`: `(uchar)-1.0f` is undefined, but programs expect 255.
            FToU if carrier(to) != to => b.cast(FToS, Ty::I32, args[0]),
            _ => b.op(op, carrier(to), &args),
        };
        one(cut(b, result, to))
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        // Memory that nobody wrote may hold anything, and guards have been dropped on the strength of these types.
        let results = cx.copy_effect(self, effect);
        results.into_iter().zip(&effect.results).map(|(new, &old)| cut(cx.b, new, cx.from.ty(old))).collect()
    }
}
