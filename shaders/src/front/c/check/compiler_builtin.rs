//! Clang's `__builtin_` functions, but for those that `predefined.h` defines as macros.

use super::access::swizzle;
use super::tree::{Expr, ExprKind};
use super::{Checked, Checker};
use crate::abi::Scalar;
use crate::front::builtins;
use crate::front::c::extensions::overflow_builtin;
use crate::front::c::operator::BinaryOp;
use crate::front::c::parse::ast::{self, Name};
use crate::front::c::token::{Symbol, sym};
use crate::front::c::types::Type;
use crate::front::source::Span;
use crate::ir::Space;

impl Checker<'_> {
    pub(super) fn builtin_cast(
        &mut self,
        keyword: Symbol,
        value: &ast::Expr,
        ty: &ast::TypeName,
        span: Span,
    ) -> Checked<Expr> {
        let (value, ty) = (self.value(value)?, self.type_name(ty)?.ty);
        let name = format!("{}_{}", if keyword == sym::BUILTIN_ASTYPE { "as" } else { "convert" }, self.spell(ty));
        if !builtins::is_builtin(&name) {
            return self.wrong_type(span, "a scalar or vector type is needed here, not", ty);
        }
        self.call_builtin(&name, vec![value], span)
    }

    /// A call of `name`, which is `bare` after its prefix.
    pub(super) fn compiler_builtin(
        &mut self,
        bare: &str,
        name: Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        match (bare, arguments) {
            ("constant_p", [value]) => Ok(Expr::integer(self.value(value)?.bits().is_some().into(), Type::INT, span)),
            ("choose_expr", [condition, then, otherwise]) => {
                let holds = self.integer_constant(condition)? != 0;
                self.expression(if holds { then } else { otherwise })
            }
            ("shufflevector", [first, second, picks @ ..]) => {
                let (parts, picks) =
                    (vec![self.value(first)?, self.value(second)?], self.each(picks, Self::integer_constant)?);
                let (ty, lanes) = (parts[0].ty, parts[0].ty.lanes() * 2);
                let in_range = picks.iter().all(|pick| (-1..lanes.into()).contains(pick));
                if !ty.is_vector() || parts[1].ty != ty || !in_range || !matches!(picks.len(), 1..=4 | 8 | 16) {
                    return self.fail(span, "__builtin_shufflevector takes two vectors of one type, and lanes of them");
                }
                let both = Expr::folded(ExprKind::Compose(parts), Type::Value(ty.element(), lanes), span);
                Ok(swizzle(both, picks.iter().map(|&pick| pick.max(0) as u8).collect(), span))
            }
            (_, _) if let Some((op, scalar)) = overflow_builtin(bare) => match arguments {
                [left, right, result] => self.overflow_check(op, scalar, [left, right], result, span),
                _ => {
                    self.fail(span, format!("'__builtin_{bare}' takes 3 arguments, but was given {}", arguments.len()))
                }
            },
            ("memcpy" | "memset", [to, from, size]) => self.block_operation(bare == "memcpy", to, from, size, span),
            _ => {
                // `__builtin_sqrtf` is `sqrt` on floats, and `__builtin_sqrt` is `sqrt` on doubles.
                let float = bare.strip_suffix('f').map(|name| (name, Scalar::Float));
                let candidates = [Some((bare, Scalar::Double)), float].into_iter().flatten();
                let Some((function, scalar)) =
                    candidates.into_iter().find(|candidate| builtins::is_builtin(candidate.0))
                else {
                    return self.unknown(name, "unknown built-in function");
                };
                // An integer after the first argument may be an exponent.
                let widen = |(index, value): (usize, Expr)| match value.ty {
                    Type::Value(from, 1) if from.is_float() || index == 0 => value.converted(Type::Value(scalar, 1)),
                    _ => value,
                };
                let arguments = self.each(arguments, Self::value)?.into_iter().enumerate().map(widen).collect();
                self.call_builtin(function, arguments, span)
            }
        }
    }

    /// Computes in a type so wide that the result is exact, stores it, and gives whether storing changed it.
    fn overflow_check(
        &mut self,
        op: BinaryOp,
        scalar: Option<Scalar>,
        operands: [&ast::Expr; 2],
        result: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let [left, right] = operands.map(|operand| {
            let value = self.value(operand)?;
            match scalar {
                Some(scalar) => self.assignable(value, Type::Value(scalar, 1)),
                None => Ok(value),
            }
        });
        let target = self.value(result).and_then(|pointer| self.dereference(pointer, result.span));
        let parts = [left?, right?, target?];
        if let Some(wrong) = parts.iter().find(|part| !part.ty.is_integer() || part.ty.is_int128()) {
            return self.wrong_type(wrong.span, "an overflow check takes integers of at most 64 bits, not", wrong.ty);
        }
        // Only a product of unsigned numbers can wrap here, and then to far below the range of the result.
        let is_short = parts.iter().all(|part| part.ty.element().bytes() <= 4);
        let wide = if is_short { Type::LONG } else { Type::Int128 { signed: true } };
        let [left, right, target] = parts;
        if target.ty == Type::BOOL || scalar.is_some_and(|scalar| scalar.bytes() != target.ty.element().bytes()) {
            return self.wrong_type(result.span, "this overflow check cannot store its result in", target.ty);
        }
        let exact = self.binary(op, left.converted(wide), right.converted(wide), span)?;
        let previous = || Expr::new(ExprKind::Previous, wide, span);
        let ty = scalar.map_or(target.ty, |scalar| Type::Value(scalar, 1));
        let stored = self.assign(target, previous(), span)?.converted(ty);
        let differs = self.binary(BinaryOp::Ne, stored, previous(), span)?;
        Ok(Expr::sequence(vec![exact], differs.converted(Type::BOOL), span))
    }

    /// `__builtin_memcpy` or `__builtin_memset`, as the assignment of an array of bytes.
    fn block_operation(
        &mut self,
        copies: bool,
        to: &ast::Expr,
        from: &ast::Expr,
        size: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let size = self.integer_constant(size)? as u64;
        let bytes = self.array_of(Type::CHAR, Some(size), span)?;
        let block = |checker: &mut Self, pointer: &ast::Expr| {
            let object = checker.value(pointer).and_then(|pointer| checker.dereference(pointer, span))?;
            Ok(Expr { ty: bytes, ..object })
        };
        let target = block(self, to)?;
        let source = match copies {
            true => block(self, from)?,
            false => {
                let (byte, index) = (self.integer_constant(from)?, self.new_constant("fill", bytes, true));
                self.fill_constant(index, &[], span)?;
                self.program.constants[index].global.bytes.fill(byte as u8);
                self.object(ExprKind::Constant(index), bytes.plain().in_space(Space::Constant), span)
            }
        };
        if target.place.is_some_and(|place| place.is_read_only()) {
            return self.fail(to.span, "cannot write to const or __constant memory");
        }
        Ok(Expr::new(ExprKind::Assign(Box::new([target, source])), bytes, span).converted(Type::Void))
    }
}
