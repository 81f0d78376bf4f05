//! Evaluates the conditions of `#if` and `#elif`.

use super::Preprocessor;
use super::macros::Macro;
use crate::front::c::extensions::{knows_attribute, knows_builtin};
use crate::front::c::literal::{self, Number};
use crate::front::c::operator::BinaryOp;
use crate::front::c::token::{Kind, Names, Symbol, Token, sym};
use crate::front::source::Span;
use crate::limits;

type Failure = (Span, String);

impl Preprocessor<'_> {
    /// Whether the condition `line` of the directive at `at` holds.
    pub(super) fn condition(&mut self, line: &[Token], at: Span) -> bool {
        let result = self.isolated(line.to_vec(), Self::expand_condition).and_then(|tokens| {
            let mut evaluator = Evaluator { tokens: &tokens, names: &self.names, at, depth: 0 };
            let value = evaluator.conditional(true)?;
            match evaluator.tokens.first() {
                Some(token) => Err((token.span, "expected an operator in the condition".into())),
                None => Ok(value.bits != 0),
            }
        });
        result.map_err(|(span, message)| self.log.error(span, message)).unwrap_or(false)
    }

    fn expand_condition(&mut self) -> Result<Vec<Token>, Failure> {
        let mut tokens = Vec::new();
        loop {
            let token = self.next_expanded();
            let truth = match token.kind {
                Kind::End => return Ok(tokens),
                Kind::Word if token.symbol == sym::DEFINED => self.defined_operator(token.span)?,
                Kind::Word if matches!(self.meaning(token.symbol).as_deref(), Some(Macro::Query)) => {
                    self.query(token)?
                }
                Kind::Word => token.symbol == sym::TRUE,
                _ => {
                    tokens.push(token);
                    continue;
                }
            };
            tokens.push(Token::new(Kind::Number, if truth { sym::ONE } else { sym::ZERO }, token.span));
        }
    }

    fn defined_operator(&mut self, at: Span) -> Result<bool, Failure> {
        let first = self.next_raw();
        let name = if first.symbol == sym::LPAREN { self.next_raw() } else { first };
        if name.kind != Kind::Word || (first.symbol == sym::LPAREN && self.next_raw().symbol != sym::RPAREN) {
            return Err((at, "'defined' takes the name of one macro".into()));
        }
        Ok(self.meaning(name.symbol).is_some())
    }

    fn query(&mut self, name: Token) -> Result<bool, Failure> {
        let tokens = std::iter::repeat_with(|| self.next_raw());
        let tokens: Vec<Token> = tokens.take_while(|token| !matches!(token.symbol, sym::RPAREN | sym::EMPTY)).collect();
        let [Token { symbol: sym::LPAREN, .. }, subject, ..] = tokens[..] else {
            return Err((name.span, "expected a name in parentheses".into()));
        };
        let is_macro = self.meaning(subject.symbol).is_some();
        let subject = self.names.text(subject.symbol);
        Ok(match self.names.text(name.symbol) {
            "__has_include" => {
                self.header_name(&tokens[1..]).is_some_and(|header| self.find_header(&header, name.span).is_some())
            }
            "__has_attribute" => knows_attribute(subject),
            "__has_builtin" => subject.starts_with("__builtin_") && (is_macro || knows_builtin(subject)),
            _ => matches!(subject, "c_static_assert" | "c_generic_selections" | "c_alignas" | "c_alignof"),
        })
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), unsigned: false }
    }
}

/// Its methods take `live`, which is false inside an operand that is not evaluated.
struct Evaluator<'a> {
    tokens: &'a [Token],
    names: &'a Names,
    at: Span,
    depth: usize,
}

impl Evaluator<'_> {
    fn eat(&mut self, symbol: Symbol) -> bool {
        self.tokens.first().is_some_and(|token| token.symbol == symbol) && self.tokens.split_off_first().is_some()
    }

    fn expect(&mut self, symbol: Symbol) -> Result<(), Failure> {
        let found = self.eat(symbol);
        found.then_some(()).ok_or_else(|| (self.at, format!("expected '{}' in the condition", self.names.text(symbol))))
    }

    fn nested(&mut self, live: bool, read: fn(&mut Self, bool) -> Result<Value, Failure>) -> Result<Value, Failure> {
        if self.depth == limits::MAX_NESTING {
            return Err((self.at, format!("the condition is nested more than {} deep", limits::MAX_NESTING)));
        }
        self.depth += 1;
        let value = read(self, live);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, live: bool) -> Result<Value, Failure> {
        let condition = self.binary(1, live)?;
        if !self.eat(sym::QUESTION) {
            return Ok(condition);
        }
        let holds = condition.bits != 0;
        let then = self.nested(live && holds, Self::conditional)?;
        self.expect(sym::COLON)?;
        let otherwise = self.nested(live && !holds, Self::conditional)?;
        Ok(Value {
            bits: if holds { then.bits } else { otherwise.bits },
            unsigned: then.unsigned || otherwise.unsigned,
        })
    }

    fn binary(&mut self, least: u8, live: bool) -> Result<Value, Failure> {
        let mut left = self.unary(live)?;
        while let Some(&token) = self.tokens.first()
            && let Some((op, precedence)) = BinaryOp::from_symbol(token.symbol)
            && precedence >= least
        {
            self.tokens.split_off_first();
            let skipped =
                (op == BinaryOp::LogicalAnd && left.bits == 0) || (op == BinaryOp::LogicalOr && left.bits != 0);
            let right = self.binary(precedence + 1, live && !skipped)?;
            let unsigned = left.unsigned || (right.unsigned && !op.is_shift());
            let widen = |value: Value| if unsigned { i128::from(value.bits) } else { i128::from(value.bits as i64) };
            let bits = match op.on_integers(widen(left), widen(right), 64) {
                None if live => return Err((token.span, "division by zero in the condition".into())),
                result => result.unwrap_or(0) as u64,
            };
            left = Value { bits, unsigned: unsigned && !op.gives_truth() };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Value, Failure> {
        let token =
            *self.tokens.split_off_first().ok_or_else(|| (self.at, "the condition lacks a value".to_owned()))?;
        let text = self.names.text(token.symbol);
        match (token.kind, token.symbol) {
            (_, sym::LPAREN) => {
                let value = self.nested(live, Self::conditional)?;
                self.expect(sym::RPAREN).map(|()| value)
            }
            (_, sym::PLUS) => self.nested(live, Self::unary),
            (_, sym::MINUS) => self.nested(live, Self::unary).map(|v| Value { bits: v.bits.wrapping_neg(), ..v }),
            (_, sym::TILDE) => self.nested(live, Self::unary).map(|v| Value { bits: !v.bits, ..v }),
            (_, sym::BANG) => self.nested(live, Self::unary).map(|v| (v.bits == 0).into()),
            (Kind::Char, _) => match literal::character(text) {
                Ok(value) => Ok(Value { bits: i64::from(value) as u64, unsigned: false }),
                Err(message) => Err((token.span, message)),
            },
            (Kind::Number, _) => match literal::number(text).map_err(|message| (token.span, message))? {
                Number::Integer { value, unsigned, .. } => {
                    Ok(Value { bits: value, unsigned: unsigned || value >> 63 != 0 })
                }
                Number::Float { .. } => Err((token.span, "a condition cannot hold a floating-point number".into())),
            },
            _ => Err((token.span, format!("'{text}' is not valid in a condition"))),
        }
    }
}
