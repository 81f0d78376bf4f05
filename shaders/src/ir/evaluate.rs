//! Computes operations on constants.

use half::f16;

use super::{Op, Ty};

/// The number that a floating-point bit pattern stands for.
pub(crate) fn float_of(ty: Ty, bits: u64) -> f64 {
    match ty {
        Ty::F16 => f16::from_bits(bits as u16).to_f64(),
        Ty::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bit pattern nearest to a number.
pub(super) fn bits_of(ty: Ty, value: f64) -> u64 {
    match ty {
        Ty::F16 => {
            // Rounding to odd on the way through `f32` keeps the second rounding right.
            let near = value as f32;
            let inexact = f64::from(near) != value && near.is_finite();
            let toward_zero = near.to_bits() - u32::from(inexact && f64::from(near).abs() > value.abs());
            f16::from_f32(f32::from_bits(toward_zero | u32::from(inexact))).to_bits().into()
        }
        Ty::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// The result of `op` on operands whose first has type `from`, if it is defined exactly.
#[inline]
pub(crate) fn evaluate(op: Op, ty: Ty, from: Ty, [a, b, c]: [u64; 3]) -> Option<u64> {
    use Op::*;
    let (sa, sb) = (from.signed(a), from.signed(b));
    let width = from.bits();
    let count = b as u32 & (width - 1);
    let bits = match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        UMulHi => ((u128::from(a) * u128::from(b)) >> width) as u64,
        SMulHi => ((i128::from(sa) * i128::from(sb)) >> width) as u64,
        UDiv => a.checked_div(b).unwrap_or(a),
        SDiv => sa.checked_div(sb).unwrap_or(sa) as u64,
        URem => a.checked_rem(b).unwrap_or(0),
        SRem => sa.checked_rem(sb).unwrap_or(0) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        SMin => sa.min(sb) as u64,
        SMax => sa.max(sb) as u64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << count,
        LShr => a >> count,
        AShr => (sa >> count) as u64,
        Clz => (a.leading_zeros() - (64 - width)).into(),
        Ctz => a.trailing_zeros().min(width).into(),
        Popcount => a.count_ones().into(),
        UDot4 | SDot4 => {
            let byte = |word: u64, n: u32| {
                if op == SDot4 { Ty::I8.signed(word >> (8 * n)) } else { (word >> (8 * n) & 255) as i64 }
            };
            (0..4).map(|n| byte(a, n) * byte(b, n)).sum::<i64>() as u64
        }
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        ULt => (a < b).into(),
        ULe => (a <= b).into(),
        SLt => (sa < sb).into(),
        SLe => (sa <= sb).into(),
        Trunc | ZExt | Bitcast | PtrToInt | IntToPtr => a,
        SExt => sa as u64,
        PackHalf => return evaluate(FConvert, Ty::F16, from, [a, 0, 0]),
        UnpackHalf => return evaluate(FConvert, ty, Ty::F16, [a & 0xffff, 0, 0]),
        SToF if ty == Ty::F32 => (sa as f32).to_bits().into(),
        UToF if ty == Ty::F32 => (a as f32).to_bits().into(),
        SToF => bits_of(ty, sa as f64),
        UToF => bits_of(ty, a as f64),
        PtrAdd => a.wrapping_add(b),
        Select => [c, b][a as usize],
        FNeg => a ^ 1 << (width - 1),
        FAbs => a & from.mask() >> 1,
        _ if from.is_float() => return evaluate_float(op, ty, from, [a, b, c].map(|bits| float_of(from, bits))),
        _ => return None,
    };
    Some(bits & ty.mask())
}

/// One operation in `f64`, then rounded, is correctly rounded for the narrower types too.
fn evaluate_float(op: Op, ty: Ty, from: Ty, [a, b, c]: [f64; 3]) -> Option<u64> {
    use Op::*;
    let half_range = 2f64.powi(ty.bits() as i32 - 1);
    let value = match op {
        FAdd => a + b,
        FSub => a - b,
        FMul => a * b,
        FDiv => a / b,
        Fma | Mad if from == Ty::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
        Fma | Mad => a.mul_add(b, c),
        Floor => a.floor(),
        Ceil => a.ceil(),
        FTrunc => a.trunc(),
        Rint => a.round_ties_even(),
        Sqrt => a.sqrt(),
        Rsqrt => a.sqrt().recip(),
        Exp2 => a.exp2(),
        Log2 => a.log2(),
        Sin => a.sin(),
        Cos => a.cos(),
        FMin => a.min(b),
        FMax => a.max(b),
        FConvert => a,
        FEq => return Some((a == b).into()),
        FNe => return Some((a != b).into()),
        FLt => return Some((a < b).into()),
        FLe => return Some((a <= b).into()),
        FToS => return Some((a as i64).clamp(-half_range as i64, (ty.mask() >> 1) as i64) as u64 & ty.mask()),
        FToU => return Some((a as u64).min(ty.mask())),
        _ => return None,
    };
    // Hosts disagree on the sign of a new NaN.
    Some(bits_of(ty, if value.is_nan() { f64::NAN } else { value }))
}

/// The number that up to eight bytes spell, the lowest first.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
