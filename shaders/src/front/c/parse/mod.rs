//! A recursive-descent parser for OpenCL C. After an error it skips to the next statement or
//! declaration, so that one build reports several.

pub mod ast;
mod declaration;
mod expression;

pub mod scopes;
mod statement;

use rustc_hash::FxHashSet;

use self::ast::{Declaration, Name};
use self::scopes::Scopes;
use crate::front::c::literal;
use crate::front::c::preprocess::Preprocessed;
use crate::front::c::token::{Kind, Symbol, Token, sym};
use crate::front::diagnostic::{BuildLog, Reported};
use crate::front::source::Span;
use crate::limits;

type Parsed<T> = Result<T, Reported>;

/// A parsed program. What has a syntax error is left out.
pub struct Syntax {
    pub declarations: Vec<Declaration>,
    /// The words in what was left out.
    pub unparsed: FxHashSet<Symbol>,
}

/// Parses a whole program.
pub fn parse(input: &Preprocessed, log: &mut BuildLog) -> Syntax {
    let mut parser = Parser {
        input,
        at: 0,
        log,
        typedefs: Scopes::default(),
        depth: 0,
        unparsed: FxHashSet::default(),
        contraction: &input.contraction,
        forbids_contraction: false,
    };
    let mut declarations = Vec::new();
    while !parser.at_end() {
        if parser.eat(sym::SEMICOLON) {
            continue;
        }
        let start = parser.at;
        declarations.extend(parser.recovering(|parser| parser.declaration(true)));
        parser.at = parser.at.max(start + 1);
    }
    Syntax { declarations, unparsed: parser.unparsed }
}

struct Parser<'a> {
    input: &'a Preprocessed,
    at: usize,
    log: &'a mut BuildLog,
    /// Whether each declared name is a type's, which is all that the grammar needs to know.
    typedefs: Scopes<bool>,
    depth: usize,
    unparsed: FxHashSet<Symbol>,
    /// The `FP_CONTRACT` pragmas still to come, and whether the last at program scope said `OFF`.
    contraction: &'a [(usize, bool)],
    forbids_contraction: bool,
}

impl Parser<'_> {
    fn peek_at(&self, ahead: usize) -> Token {
        self.input.tokens[(self.at + ahead).min(self.input.tokens.len() - 1)]
    }

    fn peek(&self) -> Token {
        self.peek_at(0)
    }

    fn is(&self, symbol: Symbol) -> bool {
        self.peek().symbol == symbol
    }

    fn at_end(&self) -> bool {
        self.peek().kind == Kind::End || self.log.has_given_up()
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.is(symbol);
        self.at += usize::from(found);
        found
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.input.names.text(symbol)
    }

    /// From `start` to the end of the last token read.
    fn span_from(&self, start: Span) -> Span {
        start.to(self.input.tokens[self.at.saturating_sub(1)].span)
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.log.error(span, message);
        Err(Reported)
    }

    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let token = self.peek();
        let message = match token.kind {
            Kind::End => format!("expected {what} before the end of the source"),
            _ => format!("expected {what}, found '{}'", self.text(token.symbol)),
        };
        self.fail(token.span, message)
    }

    fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.expected(&format!("'{}'", self.text(symbol))) }
    }

    /// A `;` that is missing at the end of a line is reported there, and parsing goes on as if it were present.
    fn expect_semicolon(&mut self) -> Parsed<()> {
        let next = self.peek();
        if next.symbol != sym::SEMICOLON && (next.starts_line || next.symbol == sym::RBRACE) {
            let end = self.input.tokens[self.at.saturating_sub(1)].span.end;
            self.log.error(Span { start: end, end }, "expected ';'");
            return Ok(());
        }
        self.expect(sym::SEMICOLON)
    }

    fn is_name(token: Token) -> bool {
        token.kind == Kind::Word && !token.symbol.is_keyword()
    }

    fn optional_name(&mut self) -> Option<Name> {
        Self::is_name(self.peek()).then(|| self.advance().into())
    }

    fn name(&mut self) -> Parsed<Name> {
        self.optional_name().map_or_else(|| self.expected("a name"), Ok)
    }

    /// Items separated by commas, and then `close`.
    fn list<T>(&mut self, close: Symbol, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        // Only braces allow a comma after the last item.
        while !(self.is(close) && (items.is_empty() || close == sym::RBRACE)) {
            items.push(item(self)?);
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(close).map(|()| items)
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(sym::LPAREN)?;
        let value = self.nested(inner)?;
        self.expect(sym::RPAREN).map(|()| value)
    }

    /// Goes one level deeper, until the enclosing [`Self::nested`] ends.
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::MAX_NESTING {
            self.log.error(self.peek().span, format!("the code is nested more than {} deep", limits::MAX_NESTING));
            self.log.give_up();
            return Err(Reported);
        }
        Ok(())
    }

    /// Every recursion of the parser goes through here, which bounds the stack of all later stages.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| inner(self));
        self.depth = depth;
        result
    }

    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.typedefs.enter();
        let result = inner(self);
        self.typedefs.leave();
        result
    }

    /// Parses one statement or declaration; on an error, moves past its `;` or its closing brace.
    fn recovering<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.at;
        if let Ok(value) = item(self) {
            return Some(value);
        }
        let failed_at = std::mem::replace(&mut self.at, start);
        let (mut braces, mut in_for_header) = (0usize, false);
        while !self.at_end() && (braces > 0 || !self.is(sym::RBRACE)) {
            let symbol = self.advance().symbol;
            self.unparsed.insert(symbol);
            match symbol {
                sym::LBRACE => (braces, in_for_header) = (braces + 1, false),
                sym::RBRACE => braces -= 1,
                sym::FOR => in_for_header = true,
                sym::RPAREN if self.at > failed_at => in_for_header = false,
                _ => {}
            }
            let ends = (symbol == sym::SEMICOLON && !in_for_header) || symbol == sym::RBRACE;
            if ends && braces == 0 && self.at > failed_at && !self.is(sym::ELSE) {
                break;
            }
        }
        None
    }

    /// The items of a block or a struct, after the opening brace.
    fn until_closing_brace<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.is(sym::RBRACE) && !self.at_end() {
            if !self.eat(sym::SEMICOLON) {
                items.extend(self.recovering(&mut item));
            }
        }
        self.expect(sym::RBRACE).map(|()| items)
    }

    /// Adjacent string literals, joined.
    fn strings(&mut self) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.peek().kind == Kind::String {
            let token = self.advance();
            bytes.extend(literal::string(self.text(token.symbol)).or_else(|message| self.fail(token.span, message))?);
            if bytes.len() > limits::MAX_SOURCE_BYTES {
                return self.fail(token.span, "the string is too long");
            }
        }
        Ok(bytes)
    }
}
