//! Integer functions.

use super::Call;
use crate::ir::{Builder, Op, Ty, Value, Values};

/// The operations that depend on signedness, for one type.
#[derive(Clone, Copy)]
pub(super) struct Integers {
    ty: Ty,
    signed: bool,
    min: Op,
    max: Op,
    shift: Op,
    mul_hi: Op,
}

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let ints = Integers::new(call.params[0].ty(), call.params[0].element().is_signed());
    call.map(|[x, y, z]| match call.name {
        "abs" if ints.signed => {
            let negated = b.negate(x);
            b.binary(Op::SMax, x, negated)
        }
        "abs" => x,
        "abs_diff" => {
            let (large, small) = (b.binary(ints.max, x, y), b.binary(ints.min, x, y));
            b.binary(Op::Sub, large, small)
        }
        "clz" => b.unary(Op::Clz, x),
        "ctz" => b.unary(Op::Ctz, x),
        "popcount" => b.unary(Op::Popcount, x),
        "bit_reverse" | "__wgcl_bit_reverse" => reverse_bits(b, x),
        "add_sat" => ints.saturating(b, Op::Add, x, y),
        "sub_sat" => ints.saturating(b, Op::Sub, x, y),
        "hadd" => ints.mean(b, Op::And, Op::Add, x, y),
        "rhadd" => ints.mean(b, Op::Or, Op::Sub, x, y),
        "min" => b.binary(ints.min, x, y),
        "max" => b.binary(ints.max, x, y),
        "clamp" => {
            let raised = b.binary(ints.max, x, y);
            b.binary(ints.min, raised, z)
        }
        // The 24-bit forms are defined only where they agree with the full product.
        "mul24" => b.binary(Op::Mul, x, y),
        "mul_hi" => b.binary(ints.mul_hi, x, y),
        "mad24" | "mad_hi" => {
            let product = b.binary(if call.name == "mad24" { Op::Mul } else { ints.mul_hi }, x, y);
            b.binary(Op::Add, product, z)
        }
        "mad_sat" => ints.mad_sat(b, x, y, z),
        "rotate" => {
            let back = b.negate(y);
            let (high, low) = (b.binary(Op::Shl, x, y), b.binary(Op::LShr, x, back));
            b.binary(Op::Or, high, low)
        }
        "upsample" => b.repack(&[y, x], call.result.ty())[0],
        name => unreachable!("integer function {name}"),
    })
}

/// Swaps neighbouring bits, then pairs, and so on up to halves.
fn reverse_bits(b: &mut Builder, x: Value) -> Value {
    (0..b.ty(x).bits().ilog2()).fold(x, |x, step| {
        let width = 1i64 << step;
        let mask = (u64::MAX / ((1 << width) + 1)) as i64;
        let (low, shifted) = (b.binary_with(Op::And, x, mask), b.binary_with(Op::LShr, x, width));
        let (raised, lowered) = (b.binary_with(Op::Shl, low, width), b.binary_with(Op::And, shifted, mask));
        b.binary(Op::Or, raised, lowered)
    })
}

impl Integers {
    pub fn new(ty: Ty, signed: bool) -> Integers {
        match signed {
            true => Integers { ty, signed, min: Op::SMin, max: Op::SMax, shift: Op::AShr, mul_hi: Op::SMulHi },
            false => Integers { ty, signed, min: Op::UMin, max: Op::UMax, shift: Op::LShr, mul_hi: Op::UMulHi },
        }
    }

    /// The least and the greatest value.
    pub fn range(self) -> (i128, i128) {
        let greatest = i128::from(self.ty.mask() >> u32::from(self.signed));
        (if self.signed { !greatest } else { 0 }, greatest)
    }

    /// Converts to another integer type, clamping to its range.
    pub fn saturate(self, b: &mut Builder, mut x: Value, to: Integers) -> Value {
        let ((least, greatest), (floor, ceiling)) = (self.range(), to.range());
        if least < floor {
            x = b.binary_with(self.max, x, floor as i64);
        }
        if greatest > ceiling {
            x = b.binary_with(self.min, x, ceiling as i64);
        }
        b.resize(x, to.ty, self.signed)
    }

    /// The mean, from the bits that `common` keeps and half of those that differ.
    fn mean(self, b: &mut Builder, common: Op, combine: Op, x: Value, y: Value) -> Value {
        let (common, different) = (b.binary(common, x, y), b.binary(Op::Xor, x, y));
        let half = b.binary_with(self.shift, different, 1);
        b.binary(combine, common, half)
    }

    /// The limit on the side of the sign of `x`.
    fn limit_toward(self, b: &mut Builder, x: Value) -> Value {
        let sign = b.binary_with(Op::AShr, x, (self.ty.bits() - 1).into());
        b.binary_with(Op::Xor, sign, self.range().1 as i64)
    }

    pub fn saturating(self, b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
        if !self.signed {
            let room = if op == Op::Add { b.not(x) } else { x };
            let y = b.binary(Op::UMin, y, room);
            return b.binary(op, x, y);
        }
        let wrapped = b.binary(op, x, y);
        let other = if op == Op::Add { wrapped } else { x };
        let (changed, opposed) = (b.binary(Op::Xor, wrapped, x), b.binary(Op::Xor, other, y));
        let both = b.binary(Op::And, changed, opposed);
        let (overflowed, limit) = (b.binary_with(Op::SLt, both, 0), self.limit_toward(b, x));
        b.select(overflowed, limit, wrapped)
    }

    fn mad_sat(self, b: &mut Builder, x: Value, y: Value, z: Value) -> Value {
        if self.ty.bits() < 32 {
            let [x, y, z] = [x, y, z].map(|operand| b.resize(operand, Ty::I32, self.signed));
            let product = b.binary(Op::Mul, x, y);
            let sum = b.binary(Op::Add, product, z);
            return Integers::new(Ty::I32, self.signed).saturate(b, sum, self);
        }
        let extension = |b: &mut Builder, x: Value| match self.signed {
            true => b.binary_with(Op::AShr, x, (self.ty.bits() - 1).into()),
            false => b.int(self.ty, 0),
        };
        let (low, high) = (b.binary(Op::Mul, x, y), b.binary(self.mul_hi, x, y));
        let sum = b.binary(Op::Add, low, z);
        let carried = b.binary(Op::ULt, sum, low);
        let (carry, z_high) = (b.cast(Op::ZExt, self.ty, carried), extension(b, z));
        let high = [carry, z_high].into_iter().fold(high, |high, term| b.binary(Op::Add, high, term));
        let expected = extension(b, sum);
        let fits = b.binary(Op::Eq, high, expected);
        let limit = if self.signed { self.limit_toward(b, high) } else { b.int(self.ty, -1) };
        b.select(fits, sum, limit)
    }
}
