//! Turns an offset in bytes into the index of a cell.
//!
//! Undoing the multiplication that made the offset keeps `a[i]` as `a[i]`. But 32-bit arithmetic wraps, often on
//! purpose, and undoing it brings back the top bits that it dropped. So the quotient is used as it stands only where its
//! range, or the offset's 64-bit form, shows it to be exact. Otherwise those bits are dropped again.

use crate::ir::*;

/// How deep sums are followed.
const MAX_DEPTH: u32 = 8;

/// An offset from the start of an object. That of a valid access lies in 0..2^31.
#[derive(Clone, Copy)]
pub(super) struct Offset {
    /// Its low word.
    pub word: Value,
    /// All 64 bits of it, where they are known.
    pub exact: Option<Value>,
}

impl Offset {
    pub fn plus(self, b: &mut Builder, bytes: u32) -> Offset {
        let mut add = |value: Value| b.binary_with(Op::Add, value, bytes.into());
        Offset { word: add(self.word), exact: self.exact.map(add) }
    }

    /// The index of the element of `size` bytes that holds the byte here.
    pub fn index(self, b: &mut Builder, size: u32) -> Value {
        let quotient = divide_word(b, self.word, size);
        self.index_from(b, quotient, size)
    }

    /// The same from a quotient that may be wrong in the bits that a product with `size` would drop.
    pub fn index_from(self, b: &mut Builder, quotient: Value, size: u32) -> Value {
        // Of all the numbers with the quotient's low bits, no other in this range is a valid index.
        let count = (1i64 << 32) / i64::from(size);
        if size == 1 || b.signed(quotient).within(Range::new(-count / 2, count - 1)) {
            return quotient;
        }
        match self.exact.and_then(|exact| divide(b, exact, size.ilog2(), 0)) {
            Some(exact) => b.cast(Op::Trunc, Ty::I32, exact),
            None => drop_top_bits(b, quotient, size),
        }
    }
}

/// A word divided by `size` and rounded down, but for the bits that a product with `size` would drop.
pub(super) fn divide_word(b: &mut Builder, word: Value, size: u32) -> Value {
    divide(b, word, size.ilog2(), 0).expect("a word can always be shifted")
}

/// The index of the element that holds a byte, whose offset is the user's own arithmetic and seldom provably exact.
pub(super) fn masked_index(b: &mut Builder, word: Value, size: u32) -> Value {
    let quotient = divide_word(b, word, size);
    b.binary_with(Op::And, quotient, (u32::MAX / size).into())
}

/// Divides by `2^shift`, rounding down, but for the top `shift` bits. Gives `None` for a long that would have to be
/// computed in full.
fn divide(b: &mut Builder, value: Value, shift: u32, depth: u32) -> Option<Value> {
    let ty = b.ty(value);
    let factor = b.with_constant(value, Op::Mul).or(b.with_constant(value, Op::Shl).map(|(x, count)| (x, 1 << count)));
    match (b.def(value), factor) {
        _ if shift == 0 => Some(value),
        (_, Some((x, factor))) if factor % 2 == 0 => {
            let taken = factor.trailing_zeros().min(shift);
            let product = b.binary_with(Op::Mul, x, ty.signed(factor) >> taken);
            divide(b, product, shift - taken, depth)
        }
        (Def::Op(op @ (Op::Add | Op::Sub), [x, y, _]), _)
            if depth < MAX_DEPTH && (b.zeros(y) >= shift || (op == Op::Add && b.zeros(x) >= shift)) =>
        {
            let (x, y) = (divide(b, x, shift, depth + 1)?, divide(b, y, shift, depth + 1)?);
            Some(b.binary(op, x, y))
        }
        (Def::Op(op @ (Op::ZExt | Op::SExt), [narrow, ..]), _) if ty == Ty::I64 => {
            let (signed, word) = (op == Op::SExt, b.cast(op, Ty::I32, narrow));
            let (quotient, all) = (divide(b, word, shift, depth + 1)?, Range::full(Ty::I32).read(Ty::I32, signed));
            let is_exact =
                b.range(quotient).read(Ty::I32, signed).within(Range::new(all.low >> shift, all.high >> shift));
            is_exact.then(|| b.cast(op, Ty::I64, quotient))
        }
        _ if ty == Ty::I64 && b.as_constant(value).is_none() => None,
        _ => Some(b.binary_with(Op::AShr, value, shift.into())),
    }
}

/// A constant term stays outside, so that neighbouring accesses share the rest.
fn drop_top_bits(b: &mut Builder, quotient: Value, size: u32) -> Value {
    let is_small = |&(_, term): &(Value, u64)| Ty::I32.signed(term).abs() < (1 << 30) / i64::from(size);
    let (rest, term) = b.with_constant(quotient, Op::Add).filter(is_small).unwrap_or((quotient, 0));
    let (term, shift) = (Ty::I32.signed(term), size.ilog2().into());
    let raised = b.binary_with(Op::Shl, rest, shift);
    // The index is not negative, but before a positive term it may be.
    let rest = b.binary_with(if term > 0 { Op::AShr } else { Op::LShr }, raised, shift);
    b.binary_with(Op::Add, rest, term)
}
