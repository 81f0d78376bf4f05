//! Folds operators and conversions on constants of type `__int128`.

use super::tree::{Bits, Expr, ExprKind, UnaryOp};
use crate::abi::Scalar;
use crate::front::c::operator::BinaryOp;
use crate::front::c::types::Type;
use crate::ir::{self, Op, Ty};

/// Whether an expression of type `ty` computes with 128 bits.
pub(super) fn is_involved(kind: &ExprKind, ty: Type) -> bool {
    match kind {
        ExprKind::Convert(operand) | ExprKind::Unary(_, operand) => ty.is_int128() || operand.ty.is_int128(),
        ExprKind::Binary(_, operands) => operands[0].ty.is_int128(),
        _ => false,
    }
}

/// The value of such an expression, if its operands are constants.
pub(super) fn value_of(kind: &ExprKind, ty: Type) -> Option<Bits> {
    let value = match kind {
        ExprKind::Convert(operand) if !ty.is_int128() => return narrowed(operand, ty),
        ExprKind::Convert(operand) if operand.ty.element().is_float() => {
            let real = ir::float_of(operand.ty.element().into(), operand.bits()?[0]);
            if ty.is_signed() { real as i128 } else { real as u128 as i128 }
        }
        ExprKind::Convert(operand) => operand.as_integer().or_else(|| Some(operand.bits()?[0].into()))?,
        ExprKind::Unary(UnaryOp::Negate, operand) => operand.as_integer()?.wrapping_neg(),
        ExprKind::Unary(UnaryOp::Complement, operand) => !operand.as_integer()?,
        ExprKind::Binary(op, operands) => {
            binary(*op, operands[0].as_integer()?, operands[1].as_integer()?, operands[0].ty.is_signed())?
        }
        _ => return None,
    };
    Some([value as u64, (value >> 64) as u64][..ty.lanes().into()].into())
}

fn binary(op: BinaryOp, left: i128, right: i128, signed: bool) -> Option<i128> {
    let (unsigned_left, unsigned_right) = (left as u128, right as u128);
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Div if !signed => unsigned_left.checked_div(unsigned_right)? as i128,
        BinaryOp::Rem if !signed => unsigned_left.checked_rem(unsigned_right)? as i128,
        BinaryOp::Shr if !signed => unsigned_left.wrapping_shr(right as u32) as i128,
        _ if op.is_comparison() && !signed => op.on_ordered(unsigned_left, unsigned_right, 0).into(),
        _ => op.on_integers(left, right, 128)?,
    })
}

fn narrowed(operand: &Expr, to: Type) -> Option<Bits> {
    let (value, signed) = (operand.as_integer().filter(|_| to != Type::Void)?, operand.ty.is_signed());
    let single = u64::from(if signed { value as f32 } else { value as u128 as f32 }.to_bits());
    let bits = match to.element() {
        Scalar::Bool => (value != 0).into(),
        Scalar::Double => if signed { value as f64 } else { value as u128 as f64 }.to_bits(),
        Scalar::Float => single,
        // Whatever `float` rounds is far beyond the largest half.
        Scalar::Half => ir::evaluate(Op::FConvert, Ty::F16, Ty::F32, [single, 0, 0])?,
        integer => value as u64 & Ty::from(integer).mask(),
    };
    Some(Bits::from_elem(bits, to.lanes().into()))
}
