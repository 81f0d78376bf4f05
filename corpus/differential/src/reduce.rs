//! Shrinks a failing case, by dropping lines and simplifying what stands in parentheses.

use std::ops::Range;

use anyhow::{Result, bail};
use wgcl_shaders::Verdict;

use crate::Setup;
use crate::search::{PANICS, verdict};

/// The pass that gets a case wrong, if one does.
fn culprit(text: &str, setup: &Setup) -> Option<&'static str> {
    match verdict(text, setup) {
        Ok(Verdict::Differs(difference)) => Some(difference.pass),
        Err(error) if error == PANICS => Some(PANICS),
        _ => None,
    }
}

/// A small case of one launch that the same pass gets wrong.
pub fn reduce(text: &str, setup: &Setup) -> Result<String> {
    let Some(pass) = culprit(text, setup) else { bail!("no pass gets it wrong on {}", setup.name) };
    Ok(shrink(text, |smaller| culprit(smaller, setup) == Some(pass)))
}

/// Takes every edit that keeps `fails` true, until none does.
fn shrink(text: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut text = text.to_owned();
    loop {
        let before = text.len();
        for edits in [line_edits, expression_edits] {
            // From the end, so that an edit leaves the earlier places where they were.
            for place in (0..text.len()).rev() {
                if let Some(smaller) = edits(&text, place).into_iter().find(|smaller| fails(smaller)) {
                    text = smaller;
                }
            }
        }
        if text.len() == before {
            return text;
        }
    }
}

fn replaced(text: &str, range: Range<usize>, with: &str) -> String {
    [&text[..range.start], with, &text[range.end..]].concat()
}

/// The place after the bracket that closes the one at `start`.
fn closing(text: &str, start: usize, [open, close]: [u8; 2]) -> Option<usize> {
    let mut depth = 0;
    let closes = |byte: u8| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    };
    Some(start + text.bytes().skip(start).position(closes)? + 1)
}

/// Drops the line that starts at `start`. If it opens a block, drops the block, or only its first and last lines.
fn line_edits(text: &str, start: usize) -> Vec<String> {
    let line_end = |place: usize| text[place..].find('\n').map_or(text.len(), |length| place + length + 1);
    if start >= text.len() || (start > 0 && text.as_bytes()[start - 1] != b'\n') || text[start..].starts_with("//!") {
        return Vec::new();
    }
    let end = line_end(start);
    match text[start..end].ends_with("{\n").then(|| closing(text, end - 2, *b"{}")).flatten() {
        Some(after) => {
            let (block, body) = (start..line_end(after), &text[end..text[..after].rfind('\n').unwrap_or(end) + 1]);
            vec![replaced(text, block.clone(), ""), replaced(text, block, body)]
        }
        None if text[start..end].trim() == "}" => Vec::new(),
        None => vec![replaced(text, start..end, "")],
    }
}

/// Replaces the parentheses that open at `start` with a constant, or with a pair inside them.
fn expression_edits(text: &str, start: usize) -> Vec<String> {
    let end = (text.as_bytes().get(start) == Some(&b'(')).then(|| closing(text, start, *b"()")).flatten();
    let Some(end) = end.filter(|end| end - start > 3) else { return Vec::new() };
    let inner = text[..end].match_indices('(').filter(|&(at, _)| at > start).take(8);
    let inner = inner.filter_map(|(at, _)| Some(&text[at..closing(text, at, *b"()")?]));
    ["(0)", "(1)"].into_iter().chain(inner).map(|with| replaced(text, start..end, with)).collect()
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    let text = "//! run k\nf {\n  a;\n  if (c) {\n    b;\n    x = (y + (needed * (z - 1)));\n  }\n}\n";
    let fails = |text: &str| text.contains("f {") && text.contains("needed");
    assert_eq!(shrink(text, fails), "//! run k\nf {\n    x = (needed * (0));\n}\n");
}
