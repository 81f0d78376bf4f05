//! Which IR operation each operator and conversion is, and their values on constants.

use super::Checker;
use super::tree::{Bits, Expr, ExprKind, UnaryOp};
use crate::abi::Scalar;
use crate::front::builtins::{self, Flags, Overload};
use crate::front::c::operator::BinaryOp;
use crate::front::c::types::Type;
use crate::front::source::Span;
use crate::ir::{self, Builder, Op, Ty, Values, little_endian};

/// The operation for `op` on lanes of `scalar`, and whether it takes its operands the other way round.
pub fn operation(op: BinaryOp, scalar: Scalar) -> (Op, bool) {
    let [unsigned, signed, float] = match op {
        BinaryOp::Mul => [Op::Mul, Op::Mul, Op::FMul],
        BinaryOp::Div => [Op::UDiv, Op::SDiv, Op::FDiv],
        BinaryOp::Rem => [Op::URem, Op::SRem, Op::SRem],
        BinaryOp::Add => [Op::Add, Op::Add, Op::FAdd],
        BinaryOp::Sub => [Op::Sub, Op::Sub, Op::FSub],
        BinaryOp::Shl => [Op::Shl; 3],
        BinaryOp::Shr => [Op::LShr, Op::AShr, Op::AShr],
        BinaryOp::Lt | BinaryOp::Gt => [Op::ULt, Op::SLt, Op::FLt],
        BinaryOp::Le | BinaryOp::Ge => [Op::ULe, Op::SLe, Op::FLe],
        BinaryOp::Eq => [Op::Eq, Op::Eq, Op::FEq],
        BinaryOp::Ne => [Op::Ne, Op::Ne, Op::FNe],
        BinaryOp::And | BinaryOp::LogicalAnd => [Op::And; 3],
        BinaryOp::Xor => [Op::Xor; 3],
        BinaryOp::Or | BinaryOp::LogicalOr => [Op::Or; 3],
    };
    let chosen = if scalar.is_float() { float } else { [unsigned, signed][usize::from(scalar.is_signed())] };
    (chosen, matches!(op, BinaryOp::Gt | BinaryOp::Ge))
}

/// The operation that converts between two scalar types. To `bool`, it is a comparison with zero.
pub fn conversion(from: Scalar, to: Scalar) -> Op {
    match (from.is_float(), to.is_float()) {
        _ if to == Scalar::Bool => operation(BinaryOp::Ne, from).0,
        (true, true) => Op::FConvert,
        (true, false) if to.is_signed() => Op::FToS,
        (true, false) => Op::FToU,
        (false, true) if from.is_signed() => Op::SToF,
        (false, true) => Op::UToF,
        (false, false) if to.bytes() < from.bytes() => Op::Trunc,
        (false, false) if from.is_signed() => Op::SExt,
        (false, false) => Op::ZExt,
    }
}

/// The result of a built-in function on constants, if building the call folds to one.
pub(super) fn fold_builtin(overload: &Overload, arguments: &[Expr]) -> Option<Bits> {
    let mut b = Builder::new("".into(), &[], &[]);
    let mut lanes = |argument: &Expr| {
        Some(argument.bits()?.iter().map(|&bits| b.constant(argument.ty.lane_type(), bits)).collect())
    };
    let arguments: Vec<Values> = arguments.iter().map(&mut lanes).collect::<Option<_>>()?;
    builtins::emit(&mut b, overload, &arguments, Flags::default()).iter().map(|&lane| b.as_constant(lane)).collect()
}

fn value_of(kind: &ExprKind, ty: Type) -> Option<Bits> {
    if super::int128::is_involved(kind, ty) {
        return super::int128::value_of(kind, ty);
    }
    let to = Ty::from(ty.element());
    let lanes = 0..usize::from(ty.lanes());
    match kind {
        ExprKind::Convert(operand) if ty != Type::Void => {
            let (bits, from) = (operand.bits()?, operand.ty.element());
            let op = conversion(from, ty.element());
            lanes.map(|lane| ir::evaluate(op, to, from.into(), [bits[lane % bits.len()], 0, 0])).collect()
        }
        ExprKind::Swizzle(vector, picks) => {
            let bits = vector.bits()?;
            Some(picks.iter().map(|&pick| bits.get(usize::from(pick)).copied().unwrap_or(0)).collect())
        }
        ExprKind::Compose(parts) => {
            parts.iter().try_fold(Bits::new(), |all, part| Some(all.iter().chain(part.bits()?).copied().collect()))
        }
        ExprKind::Unary(op, operand) => {
            let apply = |&bits: &u64| match op {
                UnaryOp::Negate if to.is_float() => bits ^ 1 << (to.bits() - 1),
                UnaryOp::Negate => bits.wrapping_neg() & to.mask(),
                UnaryOp::Complement => !bits & to.mask(),
            };
            Some(operand.bits()?.iter().map(apply).collect())
        }
        ExprKind::Binary(op, operands) => {
            let (left, right, from) = (operands[0].bits()?, operands[1].bits()?, operands[0].ty.element());
            if matches!(op, BinaryOp::Div | BinaryOp::Rem) && !from.is_float() && right.contains(&0) {
                return None;
            }
            let (operation, swapped) = operation(*op, from);
            let (left, right) = if swapped { (right, left) } else { (left, right) };
            let lane = |lane: usize| {
                let bits = ir::evaluate(operation, to, from.into(), [left[lane], right[lane], 0])?;
                Some(if op.is_comparison() { bits * to.mask() } else { bits })
            };
            lanes.map(lane).collect()
        }
        ExprKind::Select(parts) => {
            let (mask, set, clear) = (parts[0].bits()?, parts[1].bits()?, parts[2].bits()?);
            let is_set = |lane: usize| Ty::from(parts[0].ty.element()).signed(mask[lane]) < 0;
            Some(lanes.map(|lane| if is_set(lane) { set[lane] } else { clear[lane] }).collect())
        }
        _ => None,
    }
}

impl Expr {
    /// An expression that is not an lvalue, reduced to a literal if its operands are.
    pub(super) fn folded(kind: ExprKind, ty: Type, span: Span) -> Expr {
        match kind {
            ExprKind::Conditional(parts) if parts[0].bits().is_some() => {
                let [condition, then, otherwise] = *parts;
                Expr { place: None, span, ..if condition.as_integer() == Some(0) { otherwise } else { then } }
            }
            _ => Expr::new(value_of(&kind, ty).map_or(kind, ExprKind::Literal), ty, span),
        }
    }
}

impl Checker<'_> {
    /// What reading an lvalue gives, if its object is a constant that this unit defines.
    pub(super) fn constant_contents(&self, lvalue: &Expr) -> Option<Bits> {
        match &lvalue.kind {
            ExprKind::Deref(pointer, reach) if !reach.volatile && !lvalue.ty.is_aggregate() => {
                let width = lvalue.ty.element().bytes() as usize;
                let bytes = self.program.bytes_at(pointer, &self.function.body.variables)?;
                let lanes = bytes.get(..width * usize::from(lvalue.ty.lanes()))?.chunks(width);
                let mask = Ty::from(lvalue.ty.element()).mask();
                Some(lanes.map(|lane| little_endian(lane) & mask).collect())
            }
            ExprKind::Swizzle(vector, picks) => {
                let vector = Expr::new(ExprKind::Literal(self.constant_contents(vector)?), vector.ty, vector.span);
                value_of(&ExprKind::Swizzle(Box::new(vector), picks.clone()), lvalue.ty)
            }
            _ => None,
        }
    }
}
