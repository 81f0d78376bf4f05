//! The C99 preprocessor, with the GNU and Clang extensions that kernels use.

mod condition;
mod include;
mod lexer;
mod macros;
mod pragma;
mod predefined;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::macros::{Macro, Pending, Slot};
use crate::front::c::token::{Kind, Names, Symbol, Token, sym};
use crate::front::diagnostic::BuildLog;
use crate::front::options::Options;
use crate::front::source::Includes;
use crate::front::source::{SourceMap, Span};
use crate::limits;
use crate::target::Target;

/// What the preprocessor hands to the parser.
#[derive(Default)]
pub struct Preprocessed {
    /// The program's tokens, ending with one of [`Kind::End`].
    pub tokens: Vec<Token>,
    /// The spellings of their symbols.
    pub names: Names,
    /// From which token on each `#pragma pack` holds, and the greatest alignment that it allows.
    pub packing: Vec<(usize, Option<u32>)>,
    /// From which token on each `FP_CONTRACT` pragma holds, and whether it says `OFF`.
    pub contraction: Vec<(usize, bool)>,
}

/// Preprocesses `source`. Returns `None` after an error that leaves the rest not worth parsing.
pub fn preprocess(
    name: &str,
    source: &str,
    (options, target): (&Options, &Target),
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    log: &mut BuildLog,
) -> Option<Preprocessed> {
    let mut preprocessor = Preprocessor {
        options,
        target,
        includes,
        sources,
        log,
        names: Names::default(),
        output: Preprocessed::default(),
        files: Vec::new(),
        lexed: FxHashMap::default(),
        included_once: FxHashSet::default(),
        macros: Vec::new(),
        pending: Vec::new(),
        saved_macros: FxHashMap::default(),
        saved_packing: Vec::new(),
        isolation_depth: 0,
        counter: 0,
        source_bytes: 0,
        work: 0,
        stopped: false,
    };
    // Files are a stack: the options' definitions are read first.
    let definitions = options.definitions.iter().rev().map(|line| ("<build options>", line.as_str()));
    for (name, text) in [(name, source)].into_iter().chain(definitions) {
        let tokens = preprocessor.load(name, text, Span::default());
        preprocessor.files.push(OpenFile { path: None, tokens, at: 0, conditionals: Vec::new() });
    }
    preprocessor.run()
}

struct OpenFile {
    /// As it was given to [`Includes::read`]; `None` for the program itself.
    path: Option<Rc<str>>,
    tokens: Rc<[Token]>,
    at: usize,
    conditionals: Vec<Conditional>,
}

struct Conditional {
    span: Span,
    /// Whether the current branch is being compiled.
    active: bool,
    /// Whether no later branch can be.
    settled: bool,
    in_else: bool,
}

struct Preprocessor<'a> {
    options: &'a Options,
    target: &'a Target,
    includes: &'a mut dyn Includes,
    sources: &'a mut SourceMap,
    log: &'a mut BuildLog,
    names: Names,
    output: Preprocessed,
    files: Vec<OpenFile>,
    lexed: FxHashMap<Rc<str>, Option<Rc<[Token]>>>,
    included_once: FxHashSet<Rc<str>>,
    macros: Vec<Slot>,
    pending: Vec<Pending>,
    saved_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    saved_packing: Vec<Option<u32>>,
    isolation_depth: usize,
    counter: u32,
    source_bytes: usize,
    work: usize,
    stopped: bool,
}

impl Preprocessor<'_> {
    fn run(mut self) -> Option<Preprocessed> {
        loop {
            let token = self.next_expanded();
            match token.kind {
                Kind::End => break,
                Kind::Stray => self.report_stray(token),
                _ if self.output.tokens.len() >= limits::MAX_TOKENS => {
                    self.stop(token.span, format!("the program has more than {} tokens", limits::MAX_TOKENS));
                }
                _ => self.output.tokens.push(Token { symbol: Names::canonical(token.symbol), ..token }),
            }
        }
        let end = self.output.tokens.last().map_or(Span::default(), |token| token.span);
        self.output.tokens.push(Token::new(Kind::End, sym::EMPTY, end));
        (!self.stopped).then_some(Preprocessed { names: self.names, ..self.output })
    }

    fn report_stray(&mut self, token: Token) {
        let message = match self.names.text(token.symbol).trim_start_matches('L').chars().next() {
            Some(quote @ ('"' | '\'')) => format!("missing closing {quote}"),
            Some('\u{fffd}') => "unexpected bytes: the source must be UTF-8 or ASCII".to_owned(),
            other => format!("unexpected character {:?}", other.unwrap_or_default()),
        };
        self.log.error(token.span, message);
    }

    /// Reports an error after which nothing more is read.
    fn stop(&mut self, span: Span, message: impl Into<String>) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.log.error(span, message);
        }
    }

    /// Counts work against the limit that bounds macro expansion. Returns whether to go on.
    fn count_work(&mut self, amount: usize, span: Span) -> bool {
        self.work += amount;
        if self.work > limits::MAX_EXPANSION_WORK {
            self.stop(span, format!("macros and includes expand to more than {} tokens", limits::MAX_EXPANSION_WORK));
        }
        !self.stopped
    }

    fn spell(&self, tokens: &[Token]) -> String {
        let words =
            tokens.iter().flat_map(|token| [if token.spaced { " " } else { "" }, self.names.text(token.symbol)]);
        words.flat_map(str::chars).skip_while(|&c| c == ' ').take(4096).collect()
    }

    /// The next token of the open files that is neither part of a directive nor skipped by one.
    fn next_in_file(&mut self) -> Token {
        while let Some(file) = self.files.last_mut().filter(|_| !self.stopped) {
            let Some(&token) = file.tokens.get(file.at) else {
                if let Some(open) = self.files.pop().and_then(|mut file| file.conditionals.pop()) {
                    self.log.error(open.span, "this conditional has no #endif");
                }
                continue;
            };
            file.at += 1;
            let active = file.conditionals.last().is_none_or(|conditional| conditional.active);
            if token.starts_line && token.symbol == sym::HASH {
                let (tokens, start) = (file.tokens.clone(), file.at);
                file.at += tokens[start..].iter().take_while(|token| !token.starts_line).count();
                if let [name, rest @ ..] = &tokens[start..file.at] {
                    self.directive(*name, rest, active);
                }
            } else if active {
                return token;
            }
        }
        Token::new(Kind::End, sym::EMPTY, Span::default())
    }

    fn directive(&mut self, name: Token, rest: &[Token], active: bool) {
        let at = name.span;
        match self.names.text(name.symbol) {
            "if" | "ifdef" | "ifndef" => {
                let holds = active && self.branch_holds(name, rest);
                self.enter(Conditional { span: at, active: holds, settled: holds || !active, in_else: false });
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => self.next_branch(name, rest),
            _ if !active => {}
            "define" => {
                if let Some(name) = self.macro_name(rest, at) {
                    self.define(name, &rest[1..]);
                }
            }
            "undef" => {
                if let Some(name) = self.macro_name(rest, at) {
                    *self.meaning(name.symbol) = None;
                }
            }
            "include" => self.include(rest, at),
            "pragma" => self.pragma(rest, at),
            "error" => self.log.error(at, format!("#error {}", self.spell(rest))),
            "warning" => self.log.warning(at, format!("#warning {}", self.spell(rest))),
            "line" => self.renumber(rest, at),
            "ident" => {}
            _ if name.kind == Kind::Number => self.renumber(&[&[name], rest].concat(), at),
            other => self.log.error(at, format!("unknown directive #{other}")),
        }
    }

    fn macro_name(&mut self, line: &[Token], at: Span) -> Option<Token> {
        let name = line.first().filter(|name| name.kind == Kind::Word && name.symbol != sym::DEFINED);
        if name.is_none() {
            self.log.error(line.first().map_or(at, |token| token.span), "expected the name of a macro");
        }
        name.copied()
    }

    fn branch_holds(&mut self, directive: Token, rest: &[Token]) -> bool {
        let wanted = match self.names.text(directive.symbol) {
            "else" => return true,
            "if" | "elif" => return self.condition(rest, directive.span),
            name => !name.ends_with("ndef"),
        };
        self.macro_name(rest, directive.span).is_some_and(|name| self.meaning(name.symbol).is_some() == wanted)
    }

    fn next_branch(&mut self, directive: Token, rest: &[Token]) {
        let name = self.names.text(directive.symbol);
        let Some(open) = self.files.last_mut().and_then(|file| file.conditionals.pop()) else {
            return self.log.error(directive.span, format!("#{name} without #if"));
        };
        if name == "endif" {
            return;
        } else if open.in_else {
            self.log.error(directive.span, format!("#{name} after #else"));
        }
        let active = !open.settled && self.branch_holds(directive, rest);
        let in_else = directive.symbol == sym::ELSE;
        self.enter(Conditional { span: open.span, active, settled: open.settled || active, in_else });
    }

    fn enter(&mut self, conditional: Conditional) {
        if let Some(file) = self.files.last_mut() {
            file.conditionals.push(conditional);
        }
    }

    fn renumber(&mut self, line: &[Token], at: Span) {
        let line = self.expand_all(line);
        let Some(number) = line.first().and_then(|token| self.names.text(token.symbol).parse().ok()) else {
            return self.log.error(at, "#line takes a line number");
        };
        let name = line.get(1).filter(|token| token.kind == Kind::String);
        let name = name.and_then(|token| crate::front::c::literal::string(self.names.text(token.symbol)).ok());
        self.sources.renumber(at, number, name.as_deref().map(String::from_utf8_lossy).as_deref());
    }
}
