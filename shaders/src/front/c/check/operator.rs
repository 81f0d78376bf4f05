//! Unary, binary, conditional and assignment operators.

use super::convert::{promoted, space_converts};
use super::tree::{Expr, ExprKind, UnaryOp};
use super::{Checked, Checker};
use crate::abi::Scalar;
use crate::front::c::operator::BinaryOp;
use crate::front::c::parse::ast;
use crate::front::c::token::{Symbol, sym};
use crate::front::c::types::{Qualified, Type};
use crate::front::options::LONG_LONG_128;
use crate::front::source::Span;

/// How many operators of a chain nest in the tree before it is cut.
const LINK_LENGTH: usize = 8;

/// The type of a comparison between vectors of type `ty`.
fn mask_type(ty: Type) -> Type {
    Type::Value(Scalar::integer(ty.element().bytes(), true), ty.lanes())
}

fn arithmetic(op: BinaryOp, left: Expr, right: Expr, ty: Type, span: Span) -> Expr {
    let is_long_long = left.is_long_long || (right.is_long_long && !op.is_shift());
    let kind = ExprKind::Binary(op, Box::new([left.converted(ty), right.converted(ty)]));
    match op.is_comparison() {
        true if ty.is_vector() => Expr::folded(kind, mask_type(ty), span),
        true => Expr::folded(kind, Type::BOOL, span).converted(Type::INT),
        false => Expr::folded(kind, ty, span).long_long_if(is_long_long),
    }
}

fn compare_with_zero(op: BinaryOp, value: Expr) -> Expr {
    let (ty, span) = (value.ty, value.span);
    arithmetic(op, value, Expr::integer(0, ty, span), ty, span)
}

impl Checker<'_> {
    pub(super) fn prefix(&mut self, operator: Symbol, operand: Expr, span: Span) -> Checked<Expr> {
        let value = match operator {
            sym::AMP => return self.address_of(operand, span),
            sym::INCREMENT => return self.step_by_one(BinaryOp::Add, operand, false, span),
            sym::DECREMENT => return self.step_by_one(BinaryOp::Sub, operand, false, span),
            _ => self.read(operand)?,
        };
        let (ty, is_long_long) = (promoted(value.ty), value.is_long_long);
        let op = match (operator, ty) {
            (sym::STAR, _) => return self.dereference(value, span),
            (sym::BANG, Type::Value(_, 2..)) => return Ok(compare_with_zero(BinaryOp::Eq, value)),
            (sym::BANG, _) => {
                let truth = Box::new(self.truth(value)?);
                return Ok(
                    Expr::folded(ExprKind::Unary(UnaryOp::Complement, truth), Type::BOOL, span).converted(Type::INT)
                );
            }
            (sym::PLUS, Type::Value(..) | Type::Int128 { .. }) => return Ok(value.converted(ty)),
            (sym::MINUS, Type::Value(..) | Type::Int128 { .. }) => UnaryOp::Negate,
            (sym::TILDE, Type::Value(..) | Type::Int128 { .. }) if !ty.element().is_float() => UnaryOp::Complement,
            _ => return self.wrong_type(span, &format!("'{}' cannot be applied to", self.text(operator)), ty),
        };
        Ok(Expr::folded(ExprKind::Unary(op, Box::new(value.converted(ty))), ty, span).long_long_if(is_long_long))
    }

    /// Applies operators from left to right, keeping the tree shallow however many there are.
    pub(super) fn chain(
        &mut self,
        first: &ast::Expr,
        rest: &[(BinaryOp, Span, ast::Expr)],
        span: Span,
    ) -> Checked<Expr> {
        let (mut left, mut links) = (self.value(first), Vec::new());
        for (count, (op, at, right)) in rest.iter().enumerate() {
            let right = self.value(right);
            left = left.and_then(|mut left| {
                if count % LINK_LENGTH == LINK_LENGTH - 1 && left.bits().is_none() {
                    let previous = left.stand_in(ExprKind::Previous);
                    links.push(std::mem::replace(&mut left, previous));
                }
                self.binary(*op, left, right?, *at)
            });
        }
        let last = Expr { span, ..left? };
        if links.is_empty() {
            return Ok(last);
        }
        Ok(Expr::sequence(links, last, span))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let (a, b) = (left.ty, right.ty);
        let is_float = a.element().is_float() || b.element().is_float();
        let needs_integers =
            op.is_shift() || matches!(op, BinaryOp::Rem | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        match (op, self.common_type(a, b)) {
            _ if needs_integers && is_float => {}
            _ if op.is_logical() && !a.is_vector() && !b.is_vector() => {
                let (left, right) = (self.truth(left)?, self.truth(right)?);
                let settled = Expr::integer((op == BinaryOp::LogicalOr).into(), Type::BOOL, span);
                let parts = if op == BinaryOp::LogicalOr { [left, settled, right] } else { [left, right, settled] };
                return Ok(Expr::folded(ExprKind::Conditional(Box::new(parts)), Type::BOOL, span).converted(Type::INT));
            }
            (_, Some(ty)) if op.is_logical() => {
                let [left, right] = [left, right].map(|side| compare_with_zero(BinaryOp::Ne, side.converted(ty)));
                let op = if op == BinaryOp::LogicalOr { BinaryOp::Or } else { BinaryOp::And };
                return Ok(arithmetic(op, left, right, mask_type(ty), span));
            }
            _ if op.is_shift() && left.is_long_long && right.as_integer().is_some_and(|count| count >= 64) => {
                let message = format!(
                    "'long long' has 64 bits here, too few for this shift; use '__int128', or build with {LONG_LONG_128}"
                );
                return self.fail(span, message);
            }
            _ if op.is_shift() && (a.is_integer() || a.is_vector()) && b.is_integer() => {
                return Ok(arithmetic(op, left, right, promoted(a), span));
            }
            _ if op.is_shift() => match (a, b) {
                (Type::Value(_, m), Type::Value(_, n)) if m == n => {
                    return Ok(arithmetic(op, left, right, promoted(a), span));
                }
                (Type::Value(_, 1), Type::Value(..)) => return Ok(arithmetic(op, left, right, b, span)),
                _ => {}
            },
            (_, Some(ty)) => {
                if matches!(op, BinaryOp::Div | BinaryOp::Rem) && !is_float && right.as_integer() == Some(0) {
                    self.log.warning(span, "division by zero");
                }
                return Ok(arithmetic(op, left, right, ty, span));
            }
            (BinaryOp::Add | BinaryOp::Sub, _) if a.is_pointer() && b.is_integer() => {
                return self.advance(op, left, right);
            }
            (BinaryOp::Add, _) if a.is_integer() && b.is_pointer() => return self.advance(op, right, left),
            (BinaryOp::Sub, _) if a.is_pointer() && b.is_pointer() => {
                let (stride, other) = (self.stride(&left)?, self.stride(&right)?);
                if stride == other && stride > 0 {
                    let bytes = arithmetic(op, left, right, Type::LONG, span);
                    // The division is exact, so a shift does it.
                    let (op, by) = match stride.is_power_of_two() {
                        true => (BinaryOp::Shr, stride.trailing_zeros()),
                        false => (BinaryOp::Div, stride),
                    };
                    return Ok(arithmetic(op, bytes, Expr::integer(by.into(), Type::LONG, span), Type::LONG, span));
                }
            }
            _ if op.is_comparison() && [a, b].iter().all(|ty| ty.is_pointer() || ty.is_integer()) => {
                return Ok(arithmetic(op, left, right, if a.is_pointer() { a } else { b }, span));
            }
            _ => {}
        }
        self.fail(span, format!("invalid operands to binary expression ('{}' and '{}')", self.spell(a), self.spell(b)))
    }

    /// The size of what a pointer points to; as in GNU C, that of `void` is 1.
    fn stride(&mut self, pointer: &Expr) -> Checked<u32> {
        match self.program.types.pointee(pointer.ty).map(|pointee| pointee.ty) {
            None | Some(Type::Void) => Ok(1),
            Some(ty) => Ok(self.layout(ty, pointer.span)?.size),
        }
    }

    fn advance(&mut self, op: BinaryOp, mut pointer: Expr, count: Expr) -> Checked<Expr> {
        let (stride, span) = (self.stride(&pointer)?, count.span);
        // Elements after the first are aligned only as far as their size allows.
        if let Some(mut pointee) = self.program.types.pointee(pointer.ty)
            && pointee.qualifiers.align.is_some_and(|align| !stride.is_multiple_of(align))
        {
            pointee.qualifiers.align = Some(1 << stride.trailing_zeros());
            pointer.ty = self.program.types.pointer_to(pointee);
        }
        let step = if op == BinaryOp::Sub { -i64::from(stride) } else { stride.into() };
        let bytes = arithmetic(BinaryOp::Mul, count, Expr::integer(step, Type::LONG, span), Type::LONG, span);
        Ok(self.offset(pointer, bytes))
    }

    pub(super) fn conditional(&mut self, condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Checked<Expr> {
        let (a, b) = (then.ty, otherwise.ty);
        let pointees = self.program.types.pointee(a).zip(self.program.types.pointee(b));
        let ty = match (condition.ty, self.common_type(a, b), pointees) {
            (Type::Value(mask, lanes @ 2..), Some(Type::Value(scalar, n)), _)
                if !mask.is_float() && (n == 1 || n == lanes) =>
            {
                let ty = Type::Value(if a == b { a.element() } else { scalar }, lanes);
                let parts = Box::new([condition, then.converted(ty), otherwise.converted(ty)]);
                return Ok(Expr::folded(ExprKind::Select(parts), ty, span));
            }
            (_, Some(ty), _) => Some(ty),
            _ if a == b => Some(a),
            _ if a == Type::Void || b == Type::Void => Some(Type::Void),
            _ if a.is_pointer() && (b.is_integer() || self.is_null(&otherwise)) => Some(a),
            _ if b.is_pointer() && (a.is_integer() || self.is_null(&then)) => Some(b),
            (_, _, Some((a, b))) => self.common_pointer(a, b),
            _ => None,
        };
        let Some(ty) = ty else {
            return self
                .fail(span, format!("incompatible operand types ('{}' and '{}')", self.spell(a), self.spell(b)));
        };
        let is_long_long = then.is_long_long || otherwise.is_long_long;
        let parts = Box::new([self.truth(condition)?, then.converted(ty), otherwise.converted(ty)]);
        Ok(Expr::folded(ExprKind::Conditional(parts), ty, span).long_long_if(is_long_long))
    }

    fn common_pointer(&mut self, a: Qualified, b: Qualified) -> Option<Type> {
        let (from, to) = (a.qualifiers.space(), b.qualifiers.space());
        let mut common =
            a.in_space([to, from].into_iter().find(|&space| space_converts(from, space) && space_converts(to, space))?);
        common.qualifiers.is_const |= b.qualifiers.is_const;
        common.qualifiers.is_volatile |= b.qualifiers.is_volatile;
        if !self.program.types.compatible(a.ty, b.ty) {
            common.ty = Type::Void;
        } else if a.qualifiers.align != b.qualifiers.align {
            common.qualifiers.align = Some(self.program.types.align(a).min(self.program.types.align(b)));
        }
        Some(self.program.types.pointer_to(common))
    }

    pub(super) fn assign(&mut self, target: Expr, value: Expr, span: Span) -> Checked<Expr> {
        self.check_writable(&target)?;
        let (ty, is_long_long, value) = (target.ty, target.is_long_long, self.assignable(value, target.ty)?);
        Ok(Expr::new(ExprKind::Assign(Box::new([target, value])), ty, span).long_long_if(is_long_long))
    }

    /// A compound assignment, or `++` or `--`.
    pub(super) fn update(
        &mut self,
        op: BinaryOp,
        target: Expr,
        operand: Expr,
        gives_old: bool,
        span: Span,
    ) -> Checked<Expr> {
        self.check_writable(&target)?;
        let (ty, is_long_long) = (target.ty, target.is_long_long);
        let right = operand.stand_in(operand.bits().cloned().map_or(ExprKind::Operand, ExprKind::Literal));
        let result = self.binary(op, target.stand_in(ExprKind::Previous), right, span)?;
        let result = self.assignable(result, ty)?;
        let parts = Box::new([target, operand, result]);
        Ok(Expr::new(ExprKind::Update { parts, gives_old }, ty, span).long_long_if(is_long_long))
    }

    pub(super) fn step_by_one(&mut self, op: BinaryOp, target: Expr, gives_old: bool, span: Span) -> Checked<Expr> {
        self.update(op, target, Expr::integer(1, Type::INT, span), gives_old, span)
    }
}
