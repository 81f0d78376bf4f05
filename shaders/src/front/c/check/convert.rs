//! Implicit and explicit conversions.

use super::tree::{Expr, ExprKind, UnaryOp};
use super::{Checked, Checker};
use crate::abi::Scalar;
use crate::front::c::types::{Qualified, Type};
use crate::front::source::Span;
use crate::ir::Space;

/// C's integer promotion, which leaves vectors alone.
pub(super) fn promoted(ty: Type) -> Type {
    if ty.is_integer() && ty.element().bytes() < 4 { Type::INT } else { ty }
}

/// C's usual arithmetic conversions, on two scalars.
pub(super) fn common_scalar(a: Scalar, b: Scalar) -> Scalar {
    let promote = |scalar| promoted(Type::Value(scalar, 1)).element();
    let rank = |scalar: &Scalar| (scalar.is_float(), scalar.bytes(), !scalar.is_signed());
    std::cmp::max_by_key(promote(a), promote(b), rank)
}

/// Whether a pointer into `from` may be used as one into `to`.
pub(super) fn space_converts(from: Space, to: Space) -> bool {
    from == to || (to == Space::Generic && from != Space::Constant)
}

fn is_pointer_and_integer(a: Type, b: Type) -> bool {
    (a.is_pointer() && b.is_integer()) || (a.is_integer() && b.is_pointer())
}

impl Expr {
    /// Converts between types that allow it.
    pub(super) fn converted(self, ty: Type) -> Expr {
        let span = self.span;
        if self.ty == ty || (self.ty.is_pointer() && ty.is_pointer()) {
            return Expr { ty, place: None, ..self };
        }
        match self.kind {
            // Testing a truth that was widened to an integer gives the truth back.
            ExprKind::Convert(inner) if ty == Type::BOOL && inner.ty == Type::BOOL => *inner,
            _ => Expr::folded(ExprKind::Convert(Box::new(self)), ty, span),
        }
    }
}

impl Checker<'_> {
    /// Whether `value` is 0 or `(void *)0`.
    pub(super) fn is_null(&self, value: &Expr) -> bool {
        let spaces = [Space::Private, self.options.default_pointer_space()];
        let is_untyped = |to: Qualified| to.ty == Type::Void && spaces.contains(&to.qualifiers.space());
        value.bits().is_some_and(|bits| bits[..] == [0])
            && (value.ty.is_integer() || self.program.types.pointee(value.ty).is_some_and(is_untyped))
    }

    /// Converts as assignment does.
    pub(super) fn assignable(&mut self, value: Expr, to: Type) -> Checked<Expr> {
        let (from, span) = (value.ty, value.span);
        let describe = |checker: &Self| format!("'{}' to '{}'", checker.spell(from), checker.spell(to));
        let problem = match (from, to) {
            _ if from == to => None,
            // As a vector, true has every bit set.
            (Type::BOOL, Type::Value(_, 2..)) => {
                let one = Box::new(value.converted(Type::INT));
                return Ok(Expr::folded(ExprKind::Unary(UnaryOp::Negate, one), Type::INT, span).converted(to));
            }
            (_, Type::Value(..) | Type::Int128 { .. }) if from.is_arithmetic() => None,
            (Type::Pointer(_), Type::BOOL) => None,
            (Type::Value(_, m), Type::Value(_, n)) if m == n => Some("; use convert_ or as_"),
            (_, Type::Pointer(_) | Type::Event) if self.is_null(&value) => None,
            (_, Type::Sampler) if from.is_integer() => None,
            (Type::Image(a, crate::abi::Access::ReadWrite), Type::Image(b, _)) if a == b => {
                return Ok(Expr { ty: to, ..value });
            }
            (Type::Pointer(_), Type::Pointer(_)) => {
                let types = &self.program.types;
                let [a, b] = [from, to].map(|ty| types.pointee(ty).unwrap_or(Type::Void.plain()));
                let converts = space_converts(a.qualifiers.space(), b.qualifiers.space());
                if converts && a.ty != Type::Void && b.ty != Type::Void && !types.compatible(a.ty, b.ty) {
                    self.log.warning(span, format!("converting between incompatible pointers: {}", describe(self)));
                } else if converts && a.qualifiers.is_const && !b.qualifiers.is_read_only() {
                    self.log.warning(span, format!("converting {} discards 'const'", describe(self)));
                }
                if converts { None } else { self.change_of_space(a, b.qualifiers.space(), span) }
            }
            _ if is_pointer_and_integer(from, to) => {
                self.log.warning(span, format!("converting {} without a cast", describe(self)));
                None
            }
            _ => Some(""),
        };
        match problem {
            None => Ok(value.converted(to)),
            Some(reason) => self.fail(span, format!("cannot convert {}{reason}", describe(self))),
        }
    }

    /// Why a pointer cannot become one into another address space, unless that deserves only a warning.
    fn change_of_space(&mut self, from: Qualified, to: Space, span: Span) -> Option<&'static str> {
        let warning = match (from.qualifiers.space(), to) {
            // These two suit a driver without the generic address space, and do no harm here.
            (Space::Generic, Space::Private) if self.options.version >= 300 => {
                "a generic pointer is taken for a __private one"
            }
            (Space::Global, Space::Constant) if from.qualifiers.is_const && self.options.has_generic_space() => {
                "a pointer to const __global memory is taken for a __constant one"
            }
            (Space::Global | Space::Local, Space::Private) | (Space::Private, Space::Global | Space::Local)
                if !self.options.has_generic_space() =>
            {
                return Some(
                    ": that changes the address space; under -cl-std=CL2.0 or -cl-std=CL3.0, a pointer that names none \
                     is generic",
                );
            }
            _ => return Some(": that changes the address space"),
        };
        self.log.warning(span, warning);
        None
    }

    pub(super) fn cast(&mut self, value: Expr, to: Type) -> Checked<Expr> {
        let from = value.ty;
        if let (Some(a), Some(b)) = (self.program.types.pointee(from), self.program.types.pointee(to)) {
            let (a, b) = (a.qualifiers.space(), b.qualifiers.space());
            if space_converts(a, b) || space_converts(b, a) {
                return Ok(value.converted(to));
            }
        }
        if to == Type::Void || is_pointer_and_integer(from, to) {
            return Ok(value.converted(to));
        }
        self.assignable(value, to)
    }

    /// Tests a scalar against zero.
    pub(super) fn truth(&mut self, value: Expr) -> Checked<Expr> {
        match value.ty {
            Type::Value(_, 1) | Type::Int128 { .. } | Type::Pointer(_) => Ok(value.converted(Type::BOOL)),
            Type::Value(..) => {
                self.wrong_type(value.span, "use any() or all() to make a condition of the vector", value.ty)
            }
            _ => self.wrong_type(value.span, "a condition must be a scalar, not", value.ty),
        }
    }

    /// The type in which arithmetic on two operands is done, if there is one.
    pub(super) fn common_type(&self, a: Type, b: Type) -> Option<Type> {
        match (a, b) {
            (Type::Value(a, 1), Type::Value(b, 1)) => Some(Type::Value(common_scalar(a, b), 1)),
            (Type::Value(scalar, 1), vector @ Type::Value(element, _))
            | (vector @ Type::Value(element, _), Type::Value(scalar, 1)) => {
                (element.is_float() || !scalar.is_float()).then_some(vector)
            }
            (Type::Int128 { signed: a }, Type::Int128 { signed: b }) => Some(Type::Int128 { signed: a && b }),
            (wide @ Type::Int128 { .. }, other @ Type::Value(..))
            | (other @ Type::Value(..), wide @ Type::Int128 { .. }) => {
                Some(if other.is_integer() { wide } else { other })
            }
            _ => (a == b && a.is_vector()).then_some(a),
        }
    }
}
