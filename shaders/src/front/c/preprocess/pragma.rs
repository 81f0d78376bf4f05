//! `#pragma` and `_Pragma`.

use super::Preprocessor;
use super::lexer::lex;
use crate::front::c::literal;
use crate::front::c::token::{Kind, Token, sym};
use crate::front::source::Span;

/// Pragmas that only guide other compilers' optimisers or hardware synthesis.
const HINTS: &[&str] = &[
    "ivdep",
    "ii",
    "loop_coalesce",
    "loop_fuse",
    "nofusion",
    "max_concurrency",
    "max_interleaving",
    "speculated_iterations",
    "disable_loop_pipelining",
    "clang",
    "GCC",
    "STDC",
    "region",
    "endregion",
];

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, at: Span) {
        let mut operand = || self.pragma_operand();
        let (open, string, close) = (operand(), operand(), operand());
        if (open.symbol, string.kind, close.symbol) != (sym::LPAREN, Kind::String, sym::RPAREN) {
            return self.log.error(at, "_Pragma takes a string in parentheses");
        }
        let bytes = literal::string(self.names.text(string.symbol)).unwrap_or_default();
        self.count_work(bytes.len(), at);
        let tokens = self.tokens_of(&String::from_utf8_lossy(&bytes), at);
        self.pragma(&tokens, at);
    }

    /// The next expanded token, with any further `_Pragma` left as it is.
    fn pragma_operand(&mut self) -> Token {
        self.isolation_depth += 1;
        let token = self.next_expanded();
        self.isolation_depth -= 1;
        token
    }

    fn tokens_of(&mut self, text: &str, span: Span) -> Vec<Token> {
        lex(text, 0, &mut self.names).tokens.into_iter().map(|token| Token { span, ..token }).collect()
    }

    pub(super) fn pragma(&mut self, line: &[Token], at: Span) {
        let words: Vec<String> = line.iter().take(6).map(|token| self.names.text(token.symbol).to_owned()).collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => {}
            ["once"] => self.include_once(),
            ["unroll", ..] => {
                let count = self.expand_all(&line[1..]);
                self.unroll_hint(&count, at);
            }
            ["nounroll"] => self.unroll_hint(&[Token::new(Kind::Number, sym::ONE, at)], at),
            ["pack", "(", ..] => self.pack(&line[2..], at),
            ["OPENCL", "EXTENSION", name, ":", "enable" | "disable", ..] => {
                if words[4] == "enable" && name != "all" && !self.target.extensions().contains(&name) {
                    self.log.warning(line[2].span, format!("the extension '{name}' is not supported"));
                }
            }
            ["OPENCL" | "STDC", "FP_CONTRACT", setting @ ("ON" | "OFF" | "DEFAULT")] => {
                self.output.contraction.push((self.output.tokens.len(), setting == "OFF"));
            }
            [action @ ("push_macro" | "pop_macro"), "(", name, ")"] => {
                let name = self.names.intern(name.trim_matches('"'));
                if action == "push_macro" {
                    let meaning = self.meaning(name).clone();
                    self.saved_macros.entry(name).or_default().push(meaning);
                } else if let Some(meaning) = self.saved_macros.get_mut(&name).and_then(Vec::pop) {
                    *self.meaning(name) = meaning;
                }
            }
            ["message", ..] => self.log.remark(at, self.spell(&line[1..])),
            [name, ..] if HINTS.contains(&name) => {}
            _ => self.log.remark(line[0].span, "unknown pragma ignored"),
        }
    }

    /// Hands the hint to the parser as the attribute that means the same.
    fn unroll_hint(&mut self, count: &[Token], at: Span) {
        let (open, close) = (self.tokens_of("__attribute__((opencl_unroll_hint(", at), self.tokens_of(")))", at));
        self.output.tokens.extend(open.iter().chain(count).chain(&close));
    }

    fn pack(&mut self, arguments: &[Token], at: Span) {
        let mut alignment = self.output.packing.last().and_then(|change| change.1);
        let arguments = self.expand_all(arguments);
        if arguments.len() == 1 {
            alignment = None;
        }
        for token in arguments {
            match self.names.text(token.symbol) {
                "push" => self.saved_packing.push(alignment),
                "pop" => alignment = self.saved_packing.pop().flatten(),
                text @ ("0" | "1" | "2" | "4" | "8" | "16") => alignment = text.parse().ok().filter(|&bytes| bytes > 0),
                _ if token.kind == Kind::Number => {
                    return self.log.warning(at, "#pragma pack takes 1, 2, 4, 8 or 16");
                }
                _ => {}
            }
        }
        self.output.packing.push((self.output.tokens.len(), alignment));
    }
}
