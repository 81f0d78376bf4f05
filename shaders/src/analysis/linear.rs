//! Integers as sums of multiples of other values, which shows how far apart two addresses lie.

use smallvec::SmallVec;

use crate::ir::*;

/// The operations that are looked into. What lies beyond them is a term.
const MAX_STEPS: u32 = 48;

/// Values with their factors, in order. Two sums with equal terms differ by a constant.
pub(crate) type Terms = SmallVec<[(Value, i32); 4]>;

/// A sum, in arithmetic that wraps at 32 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub terms: Terms,
    pub constant: i32,
}

impl Linear {
    /// The low word of an integer or a pointer.
    pub fn of(function: &Function, value: Value) -> Linear {
        let (mut sum, mut steps) = (Linear::default(), MAX_STEPS);
        sum.add(function, value, 1, &mut steps);
        sum.terms.retain(|&mut (_, factor)| factor != 0);
        sum.terms.sort_unstable();
        sum
    }

    /// The low bits that are zero in the sum of the terms.
    pub fn zeros(&self, function: &Function) -> u32 {
        let zeros =
            |&(term, factor): &(Value, i32)| u32::from(function.values[term.index()].zeros) + factor.trailing_zeros();
        self.terms.iter().map(zeros).min().unwrap_or(32)
    }

    fn add(&mut self, function: &Function, value: Value, factor: i32, steps: &mut u32) {
        let is_word = |value: Value| function.ty(value).bits() >= 32 && !function.ty(value).is_float();
        let (op, [x, y, _]) = match function.def(value) {
            Def::Const(bits) => return self.constant = self.constant.wrapping_add(factor.wrapping_mul(bits as i32)),
            Def::Op(op, args) if *steps > 0 && is_word(value) => (op, args),
            _ => return self.add_term(value, factor),
        };
        *steps -= 1;
        match (op, function.constant(y)) {
            (Op::Add | Op::PtrAdd | Op::Sub, _) => {
                self.add(function, y, if op == Op::Sub { factor.wrapping_neg() } else { factor }, steps);
                self.add(function, x, factor, steps);
            }
            (Op::Mul, Some(by)) => self.add(function, x, factor.wrapping_mul(by as i32), steps),
            (Op::Shl, Some(count @ 0..32)) => self.add(function, x, factor << count, steps),
            (Op::ZExt | Op::SExt | Op::Trunc, _) if is_word(x) => self.add(function, x, factor, steps),
            _ => self.add_term(value, factor),
        }
    }

    fn add_term(&mut self, value: Value, factor: i32) {
        match self.terms.iter_mut().find(|(term, _)| *term == value) {
            Some((_, known)) => *known = known.wrapping_add(factor),
            None => self.terms.push((value, factor)),
        }
    }
}
