//! Expressions.

use super::ast::*;
use super::{Parsed, Parser};
use crate::front::c::operator::BinaryOp;
use crate::front::c::token::{Kind, sym};
use crate::front::source::Span;

impl Parser<'_> {
    fn finish(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.assignment()?;
        if !self.is(sym::COMMA) {
            return Ok(first);
        }
        let (start, mut parts) = (first.span, vec![first]);
        while self.eat(sym::COMMA) {
            parts.push(self.assignment()?);
        }
        Ok(self.finish(ExprKind::Comma(parts), start))
    }

    /// An expression with no comma operator at its top.
    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        let left = self.binary(1)?;
        let (start, symbol) = (left.span, self.peek().symbol);
        let op = BinaryOp::from_assignment(symbol);
        let kind = if self.eat(sym::QUESTION) {
            let then = if self.is(sym::COLON) { None } else { Some(Box::new(self.nested(Self::expression)?)) };
            self.expect(sym::COLON)?;
            ExprKind::Conditional(Box::new(left), then, Box::new(self.nested(Self::assignment)?))
        } else if op.is_some() || symbol == sym::ASSIGN {
            self.advance();
            ExprKind::Assign(op, Box::new([left, self.nested(Self::assignment)?]))
        } else {
            return Ok(left);
        };
        Ok(self.finish(kind, start))
    }

    fn binary(&mut self, least: u8) -> Parsed<Expr> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some((op, precedence)) = BinaryOp::from_symbol(self.peek().symbol)
            && precedence >= least
        {
            let span = self.advance().span;
            rest.push((op, span, self.nested(|parser| parser.binary(precedence + 1))?));
        }
        let start = first.span;
        Ok(if rest.is_empty() { first } else { self.finish(ExprKind::Binary(Box::new(first), rest), start) })
    }

    fn unary(&mut self) -> Parsed<Expr> {
        while self.eat(sym::EXTENSION) {}
        let token = self.peek();
        let kind = match token.symbol {
            sym::PLUS
            | sym::MINUS
            | sym::TILDE
            | sym::BANG
            | sym::STAR
            | sym::AMP
            | sym::INCREMENT
            | sym::DECREMENT => {
                self.advance();
                ExprKind::Prefix(token.symbol, Box::new(self.nested(Self::unary)?))
            }
            sym::SIZEOF | sym::ALIGNOF | sym::VEC_STEP => {
                self.advance();
                ExprKind::Measure(token.symbol, self.nested(Self::measured)?)
            }
            sym::LPAREN if self.starts_type(1) => {
                let type_name = Box::new(self.parenthesized(Self::type_name)?);
                if self.is(sym::LBRACE) {
                    return self.compound_literal(type_name, token.span);
                }
                ExprKind::Cast(type_name, Box::new(self.nested(Self::unary)?))
            }
            _ => {
                let primary = self.primary()?;
                let primary = self.finish(primary, token.span);
                return self.postfix(primary);
            }
        };
        Ok(self.finish(kind, token.span))
    }

    fn measured(&mut self) -> Parsed<TypeOrExpr> {
        let start = self.peek().span;
        if !(self.is(sym::LPAREN) && self.starts_type(1)) {
            return Ok(TypeOrExpr::Expr(Box::new(self.unary()?)));
        }
        let type_name = Box::new(self.parenthesized(Self::type_name)?);
        if self.is(sym::LBRACE) {
            return Ok(TypeOrExpr::Expr(Box::new(self.compound_literal(type_name, start)?)));
        }
        Ok(TypeOrExpr::Type(type_name))
    }

    fn compound_literal(&mut self, type_name: Box<TypeName>, start: Span) -> Parsed<Expr> {
        let kind = ExprKind::CompoundLiteral(type_name, Box::new(self.initializer()?));
        self.postfix(self.finish(kind, start))
    }

    fn postfix(&mut self, mut base: Expr) -> Parsed<Expr> {
        let start = base.span;
        if self.is(sym::LPAREN) {
            let Some(callee) = function_name(&base) else {
                return self.fail(start, "only a function's name can be called: OpenCL C has no function pointers");
            };
            self.advance();
            let arguments = self.nested(|parser| parser.list(sym::RPAREN, Self::assignment))?;
            base = self.finish(ExprKind::Call(callee, arguments), start);
        }
        let (depth, mut suffixes) = (self.depth, Vec::new());
        let result = self.suffixes(start, &mut suffixes);
        self.depth = depth;
        result?;
        Ok(if suffixes.is_empty() { base } else { self.finish(ExprKind::Postfix(Box::new(base), suffixes), start) })
    }

    fn suffixes(&mut self, start: Span, into: &mut Vec<(Suffix, Span)>) -> Parsed<()> {
        while matches!(self.peek().symbol, sym::LBRACKET | sym::DOT | sym::ARROW | sym::INCREMENT | sym::DECREMENT) {
            self.deepen()?;
            let suffix = match self.advance().symbol {
                sym::DOT => Suffix::Member(self.name()?),
                sym::ARROW => Suffix::Arrow(self.name()?),
                sym::INCREMENT => Suffix::Step(BinaryOp::Add),
                sym::DECREMENT => Suffix::Step(BinaryOp::Sub),
                _ => {
                    let index = self.expression()?;
                    self.expect(sym::RBRACKET)?;
                    Suffix::Index(index)
                }
            };
            into.push((suffix, self.span_from(start)));
        }
        Ok(())
    }

    fn primary(&mut self) -> Parsed<ExprKind> {
        let token = self.peek();
        match (token.kind, token.symbol) {
            (Kind::String, _) => self.strings().map(ExprKind::String),
            (Kind::Number | Kind::Char, _) | (_, sym::TRUE | sym::FALSE) => {
                Ok(ExprKind::Literal(token.kind, self.advance().symbol))
            }
            (_, sym::LPAREN) if self.peek_at(1).symbol == sym::LBRACE => {
                self.parenthesized(|parser| parser.scoped(Self::block)).map(ExprKind::Statements)
            }
            (_, sym::LPAREN) => match self.parenthesized(Self::expression)? {
                Expr { kind: ExprKind::Comma(parts), .. } => Ok(ExprKind::Parentheses(parts)),
                inner => Ok(ExprKind::Parentheses(vec![inner])),
            },
            (_, sym::GENERIC_SELECTION) => {
                let (subject, choices) = self.operands(Self::assignment, Self::associations)?;
                Ok(ExprKind::Generic(Box::new(subject), choices))
            }
            (_, sym::BUILTIN_OFFSETOF) => {
                let path = |parser: &mut Self| Ok((Designator::Member(parser.name()?), parser.designators()?));
                let (record, (first, rest)) = self.operands(Self::type_name, path)?;
                Ok(ExprKind::Offsetof(Box::new(record), [first].into_iter().chain(rest).collect()))
            }
            (_, sym::BUILTIN_ASTYPE | sym::BUILTIN_CONVERTVECTOR) => {
                let (value, target) = self.operands(Self::assignment, Self::type_name)?;
                Ok(ExprKind::BuiltinCast(token.symbol, Box::new(value), Box::new(target)))
            }
            (_, sym::BUILTIN_TYPES_COMPATIBLE) => {
                Ok(ExprKind::TypesCompatible(Box::new(self.operands(Self::type_name, Self::type_name)?.into())))
            }
            _ if Self::is_name(token) => Ok(ExprKind::Name(self.advance().symbol)),
            _ => self.expected("an expression"),
        }
    }

    /// A keyword and its two operands in parentheses.
    fn operands<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self) -> Parsed<A>,
        second: impl FnOnce(&mut Self) -> Parsed<B>,
    ) -> Parsed<(A, B)> {
        self.advance();
        self.parenthesized(|parser| {
            let first = first(parser)?;
            parser.expect(sym::COMMA)?;
            Ok((first, second(parser)?))
        })
    }

    fn associations(&mut self) -> Parsed<Vec<(Option<TypeName>, Expr)>> {
        let mut choices = Vec::new();
        while choices.is_empty() || self.eat(sym::COMMA) {
            let type_name = if self.eat(sym::DEFAULT) { None } else { Some(self.type_name()?) };
            self.expect(sym::COLON)?;
            choices.push((type_name, self.assignment()?));
        }
        Ok(choices)
    }
}

fn function_name(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        &ExprKind::Name(symbol) => Some(Name { symbol, span: expr.span }),
        ExprKind::Parentheses(parts) if parts.len() == 1 => function_name(&parts[0]),
        _ => None,
    }
}
