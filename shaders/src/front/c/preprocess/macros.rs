//! Macro definitions and their expansion.

use std::rc::Rc;

use super::lexer::{lex, scan};
use super::{Preprocessor, predefined};
use crate::front::c::token::{Kind, Symbol, Token, sym};
use crate::front::source::Span;
use crate::limits;

/// What a macro's name stands for.
pub(super) enum Macro {
    Defined(Definition),
    Line,
    File,
    Counter,
    /// The `_Pragma` operator.
    Pragma,
    /// `__has_include` and its kin, which only conditions understand.
    Query,
}

pub(super) struct Definition {
    /// `None` for an object-like macro.
    parameters: Option<Vec<Symbol>>,
    variadic: bool,
    body: Vec<Piece>,
    is_predefined: bool,
}

/// A token of a macro's body.
#[derive(Clone, Copy)]
struct Piece {
    token: Token,
    parameter: Option<u32>,
}

impl Definition {
    fn same_as(&self, other: &Self) -> bool {
        let spelling = |piece: &Piece| piece.token.symbol;
        self.parameters == other.parameters && self.body.iter().map(spelling).eq(other.body.iter().map(spelling))
    }
}

/// The preprocessor's entry for one symbol.
#[derive(Clone, Default)]
pub(super) struct Slot {
    /// Predefined macros are looked up when their name is first met, so unused ones cost nothing.
    looked_up: bool,
    expanding: bool,
    meaning: Option<Rc<Macro>>,
}

/// Tokens to be read before the rest of the file.
pub(super) struct Pending {
    tokens: std::vec::IntoIter<Token>,
    /// The macro that may not expand again until these are used up.
    of_macro: Option<Symbol>,
    /// Whether reading stops here rather than going on to what follows.
    isolated: bool,
}

struct Arguments {
    written: Vec<Vec<Token>>,
    expanded: Vec<Option<Vec<Token>>>,
}

impl Preprocessor<'_> {
    fn slot(&mut self, name: Symbol) -> &mut Slot {
        if self.macros.len() <= name.index() {
            self.macros.resize(name.index() + 64, Slot::default());
        }
        if !std::mem::replace(&mut self.macros[name.index()].looked_up, true) {
            self.macros[name.index()].meaning = self.predefined(name).map(Rc::new);
        }
        &mut self.macros[name.index()]
    }

    pub(super) fn meaning(&mut self, name: Symbol) -> &mut Option<Rc<Macro>> {
        &mut self.slot(name).meaning
    }

    fn predefined(&mut self, name: Symbol) -> Option<Macro> {
        let text = match self.names.text(name) {
            "__LINE__" => return Some(Macro::Line),
            "__FILE__" => return Some(Macro::File),
            "__COUNTER__" => return Some(Macro::Counter),
            "_Pragma" => return Some(Macro::Pragma),
            "__has_include" | "__has_attribute" | "__has_builtin" | "__has_feature" | "__has_extension" => {
                return Some(Macro::Query);
            }
            name => predefined::definition(name, self.options, self.target)?,
        };
        let tokens = lex(&text, 0, &mut self.names).tokens;
        let definition = self.read_definition(&tokens, Span::default())?;
        Some(Macro::Defined(Definition { is_predefined: true, ..definition }))
    }

    /// Handles `#define`; `rest` follows the macro's name.
    pub(super) fn define(&mut self, name: Token, rest: &[Token]) {
        let Some(definition) = self.read_definition(rest, name.span) else { return };
        if let Some(Macro::Defined(old)) = self.meaning(name.symbol).as_deref()
            && !old.is_predefined
            && !old.same_as(&definition)
        {
            self.log.warning(name.span, format!("'{}' macro redefined", self.names.text(name.symbol)));
        }
        *self.meaning(name.symbol) = Some(Rc::new(Macro::Defined(definition)));
    }

    fn read_definition(&mut self, tokens: &[Token], at: Span) -> Option<Definition> {
        parse_definition(tokens, at).map_err(|(span, message)| self.log.error(span, message)).ok()
    }

    /// The next token, before macro replacement.
    pub(super) fn next_raw(&mut self) -> Token {
        while let Some(pending) = self.pending.last_mut() {
            if let Some(mut token) = pending.tokens.next() {
                token.no_expand |= self.macros.get(token.symbol.index()).is_some_and(|slot| slot.expanding);
                return token;
            }
            if pending.isolated {
                return Token::new(Kind::End, sym::EMPTY, Span::default());
            }
            self.pop_pending();
        }
        self.next_in_file()
    }

    fn pop_pending(&mut self) {
        if let Some(name) = self.pending.pop().and_then(|pending| pending.of_macro) {
            self.macros[name.index()].expanding = false;
        }
    }

    fn push_pending(&mut self, tokens: Vec<Token>, of_macro: Option<Symbol>) {
        if let Some(name) = of_macro {
            self.macros[name.index()].expanding = true;
        }
        self.pending.push(Pending { tokens: tokens.into_iter(), of_macro, isolated: false });
    }

    /// The next token, after macro replacement.
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_raw();
            // Later stages work on every byte of a long token, each time that a macro repeats it.
            if !self.count_work(self.names.text(token.symbol).len() / 8, token.span) {
                return Token::new(Kind::End, sym::EMPTY, token.span);
            }
            if token.kind != Kind::Word || token.no_expand {
                return token;
            }
            let Some(meaning) = self.meaning(token.symbol).clone() else { return token };
            let (kind, text) = match &*meaning {
                Macro::Defined(definition) if self.expand(token, definition) => continue,
                Macro::Pragma if self.isolation_depth == 0 => {
                    self.pragma_operator(token.span);
                    continue;
                }
                Macro::Defined(_) | Macro::Query | Macro::Pragma => return token,
                Macro::Line => (Kind::Number, self.sources.line(token.span).map_or(0, |line| line.number).to_string()),
                Macro::File => {
                    let file = self.sources.line(token.span).map(|line| escape(&line.file));
                    (Kind::String, format!("\"{}\"", file.unwrap_or_default()))
                }
                Macro::Counter => {
                    self.counter += 1;
                    (Kind::Number, (self.counter - 1).to_string())
                }
            };
            self.count_work(text.len(), token.span);
            return Token { kind, symbol: self.names.intern(&text), ..token };
        }
    }

    /// Runs `read` with `tokens` as the whole of the input.
    pub(super) fn isolated<T>(&mut self, tokens: Vec<Token>, read: impl FnOnce(&mut Self) -> T) -> T {
        let span = tokens.first().map_or(Span::default(), |token| token.span);
        self.isolation_depth += 1;
        if self.isolation_depth > limits::MAX_NESTING {
            self.stop(span, format!("macro calls are nested more than {} deep", limits::MAX_NESTING));
        }
        let depth = self.pending.len();
        self.pending.push(Pending { tokens: tokens.into_iter(), of_macro: None, isolated: true });
        let result = read(self);
        while self.pending.len() > depth {
            self.pop_pending();
        }
        self.isolation_depth -= 1;
        result
    }

    /// Replaces all the macros in `tokens`.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.isolated(tokens.to_vec(), |this| {
            std::iter::repeat_with(|| this.next_expanded()).take_while(|token| token.kind != Kind::End).collect()
        })
    }

    /// Replaces one use of a macro. Returns false where a function-like macro's name has no arguments.
    fn expand(&mut self, name: Token, definition: &Definition) -> bool {
        let mut written = Vec::new();
        let mut span = name.span;
        if let Some(parameters) = &definition.parameters {
            let next = self.next_raw();
            if next.symbol != sym::LPAREN {
                if next.kind != Kind::End {
                    self.push_pending(vec![next], None);
                }
                return false;
            }
            let Some(arguments) = self.read_arguments(name, parameters.len(), definition.variadic, &mut span) else {
                return true;
            };
            written = arguments;
        }
        let mut arguments = Arguments { expanded: vec![None; written.len()], written };
        let mut tokens = self.substitute(&definition.body, definition.variadic, &mut arguments, span);
        if let Some(first) = tokens.first_mut() {
            first.spaced = name.spaced;
        }
        self.push_pending(tokens, Some(name.symbol));
        true
    }

    fn read_arguments(
        &mut self,
        name: Token,
        count: usize,
        variadic: bool,
        span: &mut Span,
    ) -> Option<Vec<Vec<Token>>> {
        let (mut arguments, mut current, mut depth, mut length) = (Vec::new(), Vec::new(), 0usize, 0);
        loop {
            let token = self.next_raw();
            length += 1;
            match token.symbol {
                sym::EMPTY => {
                    let message = format!("the call of macro '{}' has no closing ')'", self.names.text(name.symbol));
                    self.stop(name.span, message);
                    return None;
                }
                sym::RPAREN if depth == 0 => {
                    *span = span.to(token.span);
                    break;
                }
                sym::COMMA if depth == 0 && !(variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                sym::LPAREN => depth += 1,
                sym::RPAREN => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        self.count_work(length, name.span);
        if count > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if variadic && arguments.len() + 1 == count {
            arguments.push(Vec::new());
        }
        if arguments.len() != count {
            let (name, given) = (self.names.text(name.symbol), arguments.len());
            self.log.error(*span, format!("macro '{name}' takes {count} arguments, but was given {given}"));
            return None;
        }
        Some(arguments)
    }

    fn substitute(&mut self, body: &[Piece], variadic: bool, arguments: &mut Arguments, span: Span) -> Vec<Token> {
        let mut result: Vec<Token> = Vec::with_capacity(body.len());
        // Where the operand before a `##` begins in `result`; it is empty if that is the end.
        let mut left_start = 0;
        let (mut at, mut pasting) = (0, false);
        let is = |at: usize, symbol| body.get(at).is_some_and(|piece| piece.token.symbol == symbol);
        let parameter_at = |at: usize| body.get(at).and_then(|piece| piece.parameter).map(|index| index as usize);
        while at < body.len() && !self.stopped {
            let token = body[at].token;
            let start = result.len();
            if token.symbol == sym::PASTE {
                (at, pasting) = (at + 1, true);
                continue;
            } else if let (sym::HASH, Some(index)) = (token.symbol, parameter_at(at + 1)) {
                let symbol = self.stringify(&arguments.written[index], span);
                result.push(Token::new(Kind::String, symbol, span));
                at += 1;
            } else if let Some(index) = parameter_at(at) {
                let written = &arguments.written[index];
                // GNU C: `, ## __VA_ARGS__` drops the comma when there are no arguments.
                if pasting && variadic && index + 1 == arguments.written.len() && is(at - 2, sym::COMMA) {
                    result.truncate(start.saturating_sub(usize::from(written.is_empty())));
                    result.extend(written);
                    pasting = false;
                } else if pasting || is(at + 1, sym::PASTE) {
                    result.extend(written);
                } else {
                    result.extend(&*arguments.expanded[index].get_or_insert_with(|| self.expand_all(written)));
                }
            } else if variadic && token.symbol == sym::VA_OPT && is(at + 1, sym::LPAREN) {
                let end = closing_parenthesis(body, at + 1);
                if arguments.written.last().is_some_and(|rest| !self.expand_all(rest).is_empty()) {
                    result.extend(self.substitute(&body[at + 2..end], false, arguments, span));
                }
                at = end;
            } else {
                result.push(Token { span, starts_line: false, ..token });
            }
            if let Some(first) = result.get_mut(start) {
                first.spaced = token.spaced;
            }
            self.count_work(result.len().saturating_sub(start) + 1, span);
            if !pasting {
                left_start = start;
            } else if left_start < start && start < result.len() {
                self.paste(&mut result, start, span);
            }
            (at, pasting) = (at + 1, false);
        }
        result
    }

    /// Joins `tokens[right]` to the token before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, span: Span) {
        let text = [self.names.text(tokens[right - 1].symbol), self.names.text(tokens[right].symbol)].concat();
        self.count_work(text.len(), span);
        let (kind, length, symbol) = scan(&text, &mut self.names);
        if length == text.len() {
            tokens[right - 1] = Token { kind, symbol, span, no_expand: false, ..tokens[right - 1] };
            tokens.remove(right);
        } else {
            self.log.warning(span, format!("pasting gives '{text}', which is not one token"));
        }
    }

    fn stringify(&mut self, tokens: &[Token], span: Span) -> Symbol {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate() {
            if token.spaced && index > 0 {
                text.push(' ');
            }
            let before = text.len();
            match token.kind {
                Kind::String | Kind::Char => text.push_str(&escape(self.names.text(token.symbol))),
                _ => text.push_str(self.names.text(token.symbol)),
            }
            if !self.count_work(text.len() - before, span) {
                break;
            }
        }
        text.push('"');
        self.names.intern(&text)
    }
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

fn closing_parenthesis(body: &[Piece], open: usize) -> usize {
    let mut depth = 0;
    let closes = |piece: &Piece| {
        depth += i32::from(piece.token.symbol == sym::LPAREN) - i32::from(piece.token.symbol == sym::RPAREN);
        depth == 0
    };
    body[open..].iter().position(closes).map_or(body.len(), |length| open + length)
}

fn parse_definition(tokens: &[Token], at: Span) -> Result<Definition, (Span, &'static str)> {
    let (mut parameters, mut variadic, mut body) = (None, false, tokens);
    if tokens.first().is_some_and(|token| token.symbol == sym::LPAREN && !token.spaced) {
        let close = tokens.iter().position(|token| token.symbol == sym::RPAREN);
        let close = close.ok_or((at, "expected ')' after the macro's parameters"))?;
        let mut names = Vec::new();
        for parameter in tokens[1..close].split(|token| token.symbol == sym::COMMA).filter(|_| close > 1) {
            let span = parameter.first().map_or(at, |token| token.span);
            let (name, is_rest) = match parameter {
                _ if variadic => return Err((span, "'...' must be the macro's last parameter")),
                [dots] if dots.symbol == sym::ELLIPSIS => (sym::VA_ARGS, true),
                [name] if name.kind == Kind::Word => (name.symbol, false),
                [name, dots] if name.kind == Kind::Word && dots.symbol == sym::ELLIPSIS => (name.symbol, true),
                _ => return Err((span, "expected the name of a macro parameter")),
            };
            if names.len() == limits::MAX_PARAMETERS {
                return Err((span, "the macro has too many parameters"));
            } else if names.contains(&name) {
                return Err((span, "the macro has two parameters of this name"));
            }
            names.push(name);
            variadic = is_rest;
        }
        (parameters, body) = (Some(names), &tokens[close + 1..]);
    }
    let index_of = |token: &Token| parameters.as_ref()?.iter().position(|&name| name == token.symbol);
    let body: Vec<Piece> =
        body.iter().map(|&token| Piece { token, parameter: index_of(&token).map(|index| index as u32) }).collect();
    for (index, piece) in body.iter().enumerate() {
        let next = body.get(index + 1);
        if piece.token.symbol == sym::PASTE && (index == 0 || next.is_none()) {
            return Err((piece.token.span, "'##' cannot be at either end of a macro"));
        }
        if piece.token.symbol == sym::HASH && parameters.is_some() && next.is_none_or(|next| next.parameter.is_none()) {
            return Err((piece.token.span, "'#' must be followed by a macro parameter"));
        }
    }
    Ok(Definition { parameters, variadic, body, is_predefined: false })
}
