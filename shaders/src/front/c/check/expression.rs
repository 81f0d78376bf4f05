//! Checks each kind of expression.

use super::record::smallest_integer;
use super::tree::{Bits, Expr, ExprKind};
use super::{Checked, Checker, Entity};
use crate::abi::Scalar;
use crate::front::c::literal::{self, Number};
use crate::front::c::operator::BinaryOp;
use crate::front::c::parse::ast::{self, Name, Suffix};
use crate::front::c::token::{Kind, Symbol, sym};
use crate::front::c::types::{Qualified, Type};
use crate::front::diagnostic::Reported;
use crate::front::source::Span;
use crate::ir::Space;

impl Checker<'_> {
    /// Checks an expression whose value is wanted.
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        self.expression(expr).and_then(|expr| self.read(expr))
    }

    /// Runs `inner` with calls of built-in functions on constants folded too.
    pub(super) fn needing_constant<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.needs_constant, true);
        let result = inner(self);
        self.needs_constant = outer;
        result
    }

    pub(super) fn constant_value(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        self.needing_constant(|checker| checker.value(expr))
    }

    pub(super) fn integer_constant(&mut self, expr: &ast::Expr) -> Checked<i128> {
        let value = self.constant_value(expr)?;
        let least = if value.ty.is_signed() { i64::MIN } else { 0 };
        match value.as_integer() {
            Some(value) if (least.into()..=u64::MAX.into()).contains(&value) => Ok(value),
            Some(_) => self.fail(expr.span, "this constant must fit in 64 bits"),
            None => self.fail(expr.span, "an integer constant is needed here"),
        }
    }

    /// Checks an expression that may stay an lvalue.
    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        use ast::ExprKind as Syntax;
        let span = expr.span;
        match &expr.kind {
            &Syntax::Name(symbol) => self.name(Name { symbol, span }),
            &Syntax::Literal(kind, symbol) => {
                self.literal(kind, symbol, span).or_else(|message| self.fail(span, message))
            }
            Syntax::String(bytes) => self.string(bytes, span),
            Syntax::Parentheses(parts) | Syntax::Comma(parts) => self.comma(parts, span),
            Syntax::Call(name, arguments) => self.call(*name, arguments, span),
            Syntax::Postfix(base, suffixes) => self.expression(base).and_then(|base| self.suffixes(base, suffixes)),
            Syntax::Prefix(operator, operand) => {
                self.expression(operand).and_then(|it| self.prefix(*operator, it, span))
            }
            Syntax::Binary(first, rest) => self.chain(first, rest, span),
            Syntax::Assign(op, sides) => self.assignment(*op, sides, span),
            Syntax::Conditional(condition, then, otherwise) => self.choice(condition, then.as_deref(), otherwise, span),
            Syntax::Cast(ty, operand) => self.cast_or_vector(ty, operand, span),
            Syntax::CompoundLiteral(ty, initializer) => self.compound_literal(ty, initializer, span),
            Syntax::Measure(keyword, operand) => self.measure(*keyword, operand, span),
            Syntax::Statements(statements) => self.statement_expression(statements, span),
            Syntax::Generic(subject, choices) => self.generic_selection(subject, choices),
            Syntax::Offsetof(record, path) => self.offset_of(record, path, span),
            Syntax::BuiltinCast(keyword, value, ty) => self.builtin_cast(*keyword, value, ty, span),
            Syntax::TypesCompatible(types) => {
                let (a, b) = (self.type_name(&types[0])?.ty, self.type_name(&types[1])?.ty);
                Ok(Expr::integer(self.program.types.compatible(a, b).into(), Type::INT, span))
            }
        }
    }

    fn name(&mut self, name: Name) -> Checked<Expr> {
        let (text, span) = (self.text(name.symbol), name.span);
        match self.entities.get(name.symbol).copied() {
            Some(Entity::Variable(index, ty)) => Ok(self.object(ExprKind::Variable(index), ty, span)),
            Some(Entity::Constant(index, ty)) => {
                self.places.entry(self.program.constants[index].global.name.clone()).or_insert(span);
                Ok(self.object(ExprKind::Constant(index), ty, span))
            }
            Some(Entity::Enumerator(value, ty)) => Ok(Expr::integer(value, ty, span)),
            Some(Entity::Function) => self.fail(span, format!("'{text}' is a function, which can only be called")),
            Some(Entity::Channel(..)) => {
                self.fail(span, format!("'{text}' is a channel, which can only be read or written"))
            }
            Some(Entity::Typedef(_) | Entity::FunctionType(_)) => {
                self.fail(span, format!("expected an expression, found the type '{text}'"))
            }
            Some(Entity::Invalid) => Err(Reported),
            None if matches!(text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                self.string(self.function.name.map_or("", |name| self.text(name)).as_bytes(), span)
            }
            None if Type::builtin(text).is_some() => {
                self.fail(span, format!("expected an expression, found the type '{text}'"))
            }
            None => self.unknown(name, "use of undeclared identifier"),
        }
    }

    fn literal(&mut self, kind: Kind, symbol: Symbol, span: Span) -> Result<Expr, String> {
        let (scalar, bits) = match kind {
            Kind::Word => (Scalar::Bool, (symbol == sym::TRUE).into()),
            Kind::Char => (Scalar::Int, (literal::character(self.text(symbol))? as u32).into()),
            _ => match literal::number(self.text(symbol))? {
                Number::Integer { value, unsigned, longs: 2, .. } if self.options.long_long_128 => {
                    return Ok(Expr::new(
                        ExprKind::Literal([value, 0].into()),
                        Type::Int128 { signed: !unsigned },
                        span,
                    ));
                }
                Number::Integer { value, unsigned, longs, decimal } => {
                    let candidates = [(4, true), (4, false), (8, true)].into_iter().filter(|&(bytes, signed)| {
                        (bytes == 8 || longs == 0) && if signed { !unsigned } else { unsigned || !decimal }
                    });
                    let candidates: smallvec::SmallVec<[_; 3]> = candidates.collect();
                    let ty = Type::Value(smallest_integer(0, value.into(), &candidates), 1);
                    return Ok(Expr::integer(value as i64, ty, span).long_long_if(longs == 2));
                }
                Number::Float { single, suffix, .. }
                    if suffix == Some('f') || (suffix.is_none() && self.options.single_precision_constants) =>
                {
                    (Scalar::Float, single.to_bits().into())
                }
                Number::Float { double, suffix, .. } => {
                    let ty = Type::Value(if suffix == Some('h') { Scalar::Half } else { Scalar::Double }, 1);
                    return Ok(
                        Expr::integer(double.to_bits() as i64, Type::Value(Scalar::Double, 1), span).converted(ty)
                    );
                }
            },
        };
        Ok(Expr::new(ExprKind::Literal(Bits::from_elem(bits, 1)), Type::Value(scalar, 1), span))
    }

    fn comma(&mut self, parts: &[ast::Expr], span: Span) -> Checked<Expr> {
        if let [only] = parts {
            return Ok(Expr { span, ..self.expression(only)? });
        }
        let mut parts = self.each(parts, Self::value)?;
        let last = parts.pop().ok_or(Reported)?;
        if parts.iter().all(|part| part.bits().is_some()) {
            self.log.warning(
                parts[0].span,
                "this operand of ',' has no effect; a vector needs its type, as in (int2)(1, 2)",
            );
            return Ok(last);
        }
        Ok(Expr::sequence(parts, last, span))
    }

    fn suffixes(&mut self, mut expr: Expr, suffixes: &[(Suffix, Span)]) -> Checked<Expr> {
        for (suffix, span) in suffixes {
            expr = match suffix {
                Suffix::Index(index) => self.value(index).and_then(|index| self.index(expr, index, *span))?,
                Suffix::Member(name) => self.member(expr, *name, *span)?,
                Suffix::Arrow(name) => {
                    let whole = self.read(expr).and_then(|pointer| self.dereference(pointer, *span))?;
                    self.member(whole, *name, *span)?
                }
                Suffix::Step(op) => self.step_by_one(*op, expr, true, *span)?,
            };
        }
        Ok(expr)
    }

    fn assignment(&mut self, op: Option<BinaryOp>, sides: &[ast::Expr; 2], span: Span) -> Checked<Expr> {
        let (target, value) = (self.expression(&sides[0]), self.value(&sides[1]));
        match op {
            Some(op) => self.update(op, target?, value?, false, span),
            None => self.assign(target?, value?, span),
        }
    }

    fn choice(
        &mut self,
        condition: &ast::Expr,
        then: Option<&ast::Expr>,
        otherwise: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (condition, then, otherwise) =
            (self.value(condition), then.map(|then| self.value(then)), self.value(otherwise));
        if let Some(then) = then {
            return self.conditional(condition?, then?, otherwise?, span);
        }
        let condition = condition?;
        let again = || condition.stand_in(condition.bits().cloned().map_or(ExprKind::Previous, ExprKind::Literal));
        let result = self.conditional(again(), again(), otherwise?, span)?;
        Ok(if condition.bits().is_some() { result } else { Expr::sequence(vec![condition], result, span) })
    }

    fn cast_or_vector(&mut self, ty: &ast::TypeName, operand: &ast::Expr, span: Span) -> Checked<Expr> {
        let Qualified { ty, qualifiers } = self.type_name(ty)?;
        // In `(float4)(a, b).x` the suffix applies to the vector, not to the parentheses.
        let (inner, suffixes) = match &operand.kind {
            ast::ExprKind::Postfix(base, suffixes) => (&**base, &suffixes[..]),
            _ => (operand, &[][..]),
        };
        let (ast::ExprKind::Parentheses(parts), true) = (&inner.kind, ty.is_vector()) else {
            let value = self.value(operand)?;
            return Ok(self.cast(Expr { span, ..value }, ty)?.long_long_if(qualifiers.is_long_long));
        };
        let mut parts = self.each(parts, Self::value)?;
        let vector = match &parts[..] {
            // Unlike a cast, a literal makes 1 of true.
            [only] if only.ty == Type::BOOL => Expr { span, ..parts.remove(0) }.converted(ty),
            [_] => self.assignable(Expr { span, ..parts.remove(0) }, ty)?,
            _ => self.compose(ty, parts, false, span)?,
        };
        self.suffixes(vector, suffixes)
    }

    fn compound_literal(&mut self, ty: &ast::TypeName, initializer: &ast::Initializer, span: Span) -> Checked<Expr> {
        let mut ty = self.type_name(ty)?;
        if self.needs_constant || self.function.name.is_none() || ty.qualifiers.space == Some(Space::Constant) {
            let index = self.new_constant("literal", ty.ty, true);
            let is_variable = ty.qualifiers.space == Some(Space::Global) && self.options.has_generic_space();
            let (space, global) =
                (if is_variable { Space::Global } else { Space::Constant }, &mut self.program.constants[index].global);
            (global.space, global.writable) = (space, is_variable && !ty.qualifiers.is_const);
            ty.ty = self.initialize_constant(index, ty.ty, initializer, span)?;
            return Ok(self.object(ExprKind::Constant(index), ty.in_space(space), span));
        }
        let variable = self.new_variable("literal", ty.in_space(Space::Private));
        let (action, ty) = self.initialize_variable(variable, ty.in_space(Space::Private), initializer, span)?;
        let address = Expr::new(ExprKind::Variable(variable), self.program.types.pointer_to(ty), span);
        Ok(self.object(ExprKind::Sequence(vec![action, address]), ty, span))
    }

    fn measure(&mut self, keyword: Symbol, operand: &ast::TypeOrExpr, span: Span) -> Checked<Expr> {
        let outer = std::mem::replace(&mut self.needs_constant, false);
        let ty = self.type_of(operand);
        self.needs_constant = outer;
        let ty = ty?;
        let value = match (keyword, ty.ty) {
            (sym::VEC_STEP, Type::Value(_, lanes)) => {
                return Ok(Expr::integer(lanes.next_power_of_two().into(), Type::INT, span));
            }
            (sym::VEC_STEP, other) => return self.wrong_type(span, "vec_step takes a scalar or a vector, not", other),
            (_, Type::Void) => 1,
            (sym::SIZEOF, other) => self.layout(other, span)?.size,
            _ => self.program.types.align(ty),
        };
        Ok(Expr::integer(value.into(), Type::SIZE, span))
    }

    fn generic_selection(
        &mut self,
        subject: &ast::Expr,
        choices: &[(Option<ast::TypeName>, ast::Expr)],
    ) -> Checked<Expr> {
        let wanted = self.value(subject)?.ty;
        for (ty, choice) in choices {
            if ty
                .as_ref()
                .map(|ty| self.type_name(ty))
                .transpose()?
                .is_some_and(|ty| self.program.types.same(ty.ty, wanted))
            {
                return self.expression(choice);
            }
        }
        match choices.iter().find(|choice| choice.0.is_none()) {
            Some((_, choice)) => self.expression(choice),
            None => self.wrong_type(subject.span, "_Generic has no association for", wanted),
        }
    }
}
