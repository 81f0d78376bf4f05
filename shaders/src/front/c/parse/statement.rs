//! Statements.

use super::ast::*;
use super::{Parsed, Parser};
use crate::front::c::token::{Kind, Symbol, sym};

impl Parser<'_> {
    /// Statements in braces. The caller opens the scope.
    pub(super) fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.expect(sym::LBRACE)?;
        self.until_closing_brace(|parser| parser.nested(Self::statement))
    }

    /// The body of an `if`, a loop or a `switch`, with the labels before it.
    fn substatement(&mut self) -> Parsed<Statement> {
        let span = self.peek().span;
        let mut statements = Vec::new();
        loop {
            let statement = self.scoped(|parser| parser.nested(Self::statement))?;
            match statement.kind {
                StatementKind::Label(_) | StatementKind::Case(..) | StatementKind::Default => {
                    statements.push(statement)
                }
                StatementKind::Declaration(_) => return self.fail(span, "a declaration here needs braces around it"),
                _ if statements.is_empty() => return Ok(statement),
                _ => {
                    statements.push(statement);
                    return Ok(Statement { kind: StatementKind::Block(statements), span });
                }
            }
        }
    }

    fn statement(&mut self) -> Parsed<Statement> {
        while self.eat(sym::EXTENSION) {}
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let token = self.peek();
        let kind = match token.symbol {
            sym::LBRACE => StatementKind::Block(self.scoped(Self::block)?),
            sym::RBRACE if !attributes.is_empty() => StatementKind::Block(Vec::new()),
            sym::IF => self.if_chain()?,
            sym::FOR | sym::WHILE | sym::DO => {
                StatementKind::Loop(Box::new(Loop { attributes, ..self.scoped(Self::any_loop)? }))
            }
            sym::SWITCH => {
                self.advance();
                StatementKind::Switch(self.parenthesized(Self::expression)?, Box::new(self.substatement()?))
            }
            sym::CASE | sym::DEFAULT => {
                self.advance();
                let values = if token.symbol == sym::CASE { Some(self.range()?) } else { None };
                self.expect(sym::COLON)?;
                values.map_or(StatementKind::Default, |(first, last)| StatementKind::Case(first, last))
            }
            sym::GOTO | sym::BREAK | sym::CONTINUE | sym::RETURN => self.jump()?,
            sym::ASM | sym::PLAIN_ASM if matches!(self.peek_at(1).symbol, sym::LPAREN | sym::VOLATILE) => {
                StatementKind::EmptyAsm(Box::new(self.empty_asm()?))
            }
            _ if Self::is_name(token) && self.peek_at(1).symbol == sym::COLON => {
                self.at += 2;
                StatementKind::Label(token.into())
            }
            _ if self.starts_declaration() => {
                let mut declaration = self.declaration(false)?;
                if let Declaration::List(specifiers, _) = &mut declaration {
                    specifiers.attributes.extend(attributes);
                }
                StatementKind::Declaration(Box::new(declaration))
            }
            _ => {
                let expr = self.optional_expression(sym::SEMICOLON)?;
                self.expect_semicolon()?;
                expr.map_or(StatementKind::Block(Vec::new()), StatementKind::Expr)
            }
        };
        Ok(Statement { kind, span: token.span })
    }

    fn empty_asm(&mut self) -> Parsed<EmptyAsm> {
        let keyword = self.advance();
        while self.eat(sym::VOLATILE) || self.eat(sym::INLINE) {}
        let statement = self.parenthesized(|parser| {
            if parser.peek().kind != Kind::String || !parser.strings()?.trim_ascii().is_empty() {
                return parser.fail(keyword.span, "inline assembly is not supported");
            }
            let (outputs, inputs) = (parser.asm_section(Self::asm_operand)?, parser.asm_section(Self::asm_operand)?);
            let clobbers_memory = parser.asm_section(Self::strings)?.iter().any(|clobber| clobber == b"memory");
            Ok(EmptyAsm { outputs, inputs, clobbers_memory })
        })?;
        self.expect_semicolon().map(|()| statement)
    }

    /// A `:` and the items after it, if there is one.
    fn asm_section<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let mut has_more = self.eat(sym::COLON) && !self.is(sym::COLON) && !self.is(sym::RPAREN);
        while has_more {
            items.push(item(self)?);
            has_more = self.eat(sym::COMMA);
        }
        Ok(items)
    }

    fn asm_operand(&mut self) -> Parsed<AsmOperand> {
        let mut name = None;
        if self.eat(sym::LBRACKET) {
            name = Some(self.name()?);
            self.expect(sym::RBRACKET)?;
        }
        if self.peek().kind != Kind::String {
            return self.expected("a constraint");
        }
        let constraint = String::from_utf8_lossy(&self.strings()?).into_owned();
        Ok(AsmOperand { name, constraint, value: self.parenthesized(Self::expression)? })
    }

    fn optional_expression(&mut self, end: Symbol) -> Parsed<Option<Expr>> {
        if self.is(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn jump(&mut self) -> Parsed<StatementKind> {
        let kind = match self.advance().symbol {
            sym::GOTO => StatementKind::Goto(self.name()?),
            sym::BREAK => StatementKind::Break,
            sym::CONTINUE => StatementKind::Continue,
            _ => StatementKind::Return(self.optional_expression(sym::SEMICOLON)?),
        };
        self.expect_semicolon().map(|()| kind)
    }

    fn if_chain(&mut self) -> Parsed<StatementKind> {
        let mut branches = Vec::new();
        while self.eat(sym::IF) {
            branches.push((self.parenthesized(Self::expression)?, self.substatement()?));
            if !self.eat(sym::ELSE) {
                return Ok(StatementKind::If(branches, None));
            }
        }
        Ok(StatementKind::If(branches, Some(Box::new(self.substatement()?))))
    }

    fn any_loop(&mut self) -> Parsed<Loop> {
        let keyword = self.advance().symbol;
        let (mut start, mut step) = (None, None);
        let (condition, body) = match keyword {
            sym::WHILE => (Some(self.parenthesized(Self::expression)?), self.substatement()?),
            sym::DO => {
                let body = self.substatement()?;
                self.expect(sym::WHILE)?;
                let condition = self.parenthesized(Self::expression)?;
                self.expect_semicolon()?;
                (Some(condition), body)
            }
            _ => {
                self.expect(sym::LPAREN)?;
                start = self.loop_start()?;
                let condition = self.optional_expression(sym::SEMICOLON)?;
                self.expect(sym::SEMICOLON)?;
                step = self.optional_expression(sym::RPAREN)?;
                self.expect(sym::RPAREN)?;
                (condition, self.substatement()?)
            }
        };
        Ok(Loop { start, condition, step, body, tests_first: keyword != sym::DO, attributes: Vec::new() })
    }

    fn loop_start(&mut self) -> Parsed<Option<Statement>> {
        let span = self.peek().span;
        if self.starts_declaration() {
            return Ok(Some(Statement { kind: StatementKind::Declaration(Box::new(self.declaration(false)?)), span }));
        }
        let expr = self.optional_expression(sym::SEMICOLON)?;
        self.expect(sym::SEMICOLON)?;
        Ok(expr.map(|expr| Statement { kind: StatementKind::Expr(expr), span }))
    }
}
