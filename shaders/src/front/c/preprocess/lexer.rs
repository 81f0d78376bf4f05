//! Splits text into preprocessing tokens: C's first three phases of translation.

use std::borrow::Cow;

use crate::front::c::token::{Kind, Names, Symbol, Token, sym};
use crate::front::source::Span;

/// The tokens of one text.
pub struct Lexed {
    /// The tokens, with no end marker.
    pub tokens: Vec<Token>,
    /// The start of a comment that never ends.
    pub open_comment: Option<Span>,
}

/// Splits `text`, whose first byte has the position `base`.
pub fn lex(text: &str, base: u32, names: &mut Names) -> Lexed {
    let (text, removals) = splice_lines(text);
    let mut removals = removals.iter().peekable();
    let mut removed = 0;
    let mut position = |offset: usize| {
        while let Some(&(_, total)) = removals.next_if(|removal| removal.0 <= offset) {
            removed = total;
        }
        base + (offset + removed) as u32
    };
    let bytes = text.as_bytes();
    let mut tokens = Vec::with_capacity(bytes.len() / 4);
    let (mut at, mut starts_line, mut spaced) = (0, true, false);
    while at < bytes.len() {
        let rest = &text[at..];
        let blank = match rest.as_bytes() {
            [b'\n' | b'\r', ..] => {
                starts_line = true;
                1
            }
            [b' ' | b'\t' | 0x0b | 0x0c | 0x1a | 0, ..] => 1,
            [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(length) => length + 4,
                None => {
                    let start = position(at);
                    return Lexed { tokens, open_comment: Some(Span { start, end: start + 2 }) };
                }
            },
            [0x80..=0xff, ..] => rest.chars().next().filter(|&c| is_wide_blank(c)).map_or(0, char::len_utf8),
            _ => 0,
        };
        if blank > 0 {
            at += blank;
            spaced = true;
            continue;
        }
        let (kind, length, symbol) = scan(rest, names);
        let span = Span { start: position(at), end: position(at + length - 1) + 1 };
        tokens.push(Token { kind, starts_line, spaced, no_expand: false, symbol, span });
        (at, starts_line, spaced) = (at + length, false, false);
    }
    Lexed { tokens, open_comment: None }
}

/// Reads the token at the start of `text`, which is not empty: its class, length and spelling.
pub fn scan(text: &str, names: &mut Names) -> (Kind, usize, Symbol) {
    let bytes = text.as_bytes();
    let (kind, length) = match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(bytes)),
        [b'"' | b'\'', ..] => quoted(bytes, 0),
        [b'L', b'"' | b'\'', ..] => quoted(bytes, 1),
        _ => match text.find(|c| !is_word_char(c)).unwrap_or(text.len()) {
            0 => match punctuator(text) {
                Some((length, symbol)) => return (Kind::Punctuator, length, symbol),
                None => (Kind::Stray, text.chars().next().map_or(1, char::len_utf8)),
            },
            length => (Kind::Word, length),
        },
    };
    (kind, length, names.intern(&text[..length]))
}

fn is_wide_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn number_length(bytes: &[u8]) -> usize {
    let ends = |pair: &[u8]| match pair[1] {
        b'+' | b'-' => !matches!(pair[0], b'e' | b'E' | b'p' | b'P'),
        byte => !(byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.'),
    };
    bytes.windows(2).position(ends).map_or(bytes.len(), |index| index + 1)
}

/// An unclosed quote takes the rest of its line, so that a line of quotes is not scanned over and over.
fn quoted(bytes: &[u8], prefix: usize) -> (Kind, usize) {
    let quote = bytes[prefix];
    let mut escaped = false;
    for (at, &byte) in bytes.iter().enumerate().skip(prefix + 1) {
        if byte == b'\n' || byte == b'\r' {
            return (Kind::Stray, at);
        }
        if byte == quote && !escaped {
            return (if quote == b'"' { Kind::String } else { Kind::Char }, at + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    (Kind::Stray, bytes.len())
}

fn punctuator(text: &str) -> Option<(usize, Symbol)> {
    let length = match text.as_bytes() {
        [b'%', b':', b'%', b':', ..] => return Some((4, sym::PASTE)),
        [b'%', b':', ..] => return Some((2, sym::HASH)),
        [b'<', b':', ..] => return Some((2, sym::LBRACKET)),
        [b':', b'>', ..] => return Some((2, sym::RBRACKET)),
        [b'<', b'%', ..] => return Some((2, sym::LBRACE)),
        [b'%', b'>', ..] => return Some((2, sym::RBRACE)),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..] => 2,
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'), second, ..] if first == second => 2,
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!', b'=', ..] => 2,
        _ => 1,
    };
    Some((length, Names::fixed(text.get(..length)?)?))
}

fn trigraph(bytes: &[u8]) -> Option<char> {
    let [b'?', b'?', last, ..] = bytes else { return None };
    b"=/'()!<>-".iter().position(|byte| byte == last).map(|index| b"#\\^[]|{}~"[index] as char)
}

/// Replaces trigraphs and joins continued lines. Also lists, for each place in the result where
/// bytes went missing, how many have gone in all.
fn splice_lines(text: &str) -> (Cow<'_, str>, Vec<(usize, usize)>) {
    let bytes = text.as_bytes();
    let (mut result, mut removals, mut copied) = (String::new(), Vec::new(), 0);
    for (at, _) in text.match_indices(['\\', '?']) {
        let (character, mut end) = match trigraph(&bytes[at..]) {
            _ if at < copied => continue,
            Some(character) => (character, at + 3),
            None => (bytes[at] as char, at + 1),
        };
        let blanks = bytes[end..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        let line_break = match (character, &bytes[end + blanks..]) {
            ('\\', [b'\r', b'\n', ..]) => 2,
            ('\\', [b'\r' | b'\n', ..]) => 1,
            _ if end == at + 1 => continue,
            _ => 0,
        };
        result.push_str(&text[copied..at]);
        if line_break > 0 {
            end += blanks + line_break;
        } else {
            result.push(character);
        }
        copied = end;
        removals.push((result.len(), end - result.len()));
    }
    if removals.is_empty() {
        return (Cow::Borrowed(text), removals);
    }
    result.push_str(&text[copied..]);
    (Cow::Owned(result), removals)
}
