//! The text of a program's files, and places in it.

use crate::ir::{Line, Symbol};

/// Finds the files that `#include` names.
pub trait Includes: Send {
    /// The contents of `path`, which is the included name joined to a search folder, or the bare name.
    fn read(&mut self, path: &str) -> Option<Vec<u8>>;
}

/// Finds no file.
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn read(&mut self, _path: &str) -> Option<Vec<u8>> {
        None
    }
}

/// A range of bytes in a [`SourceMap`]. The default is no place at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From this span's start to the end of a later one.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start, end: self.end.max(other.end) }
    }
}

#[derive(Debug)]
struct File {
    /// The position of its first byte.
    base: u32,
    text: String,
    line_starts: Vec<u32>,
    /// From which line on, counted from 0, each name and numbering holds. `#line` adds to these.
    numberings: Vec<(usize, Line)>,
}

/// A place as a person reads it.
pub struct Location<'a> {
    pub line: Line,
    /// The text of the line before the place, and from there on.
    pub before: &'a str,
    pub after: &'a str,
}

/// All the files of one compilation, laid end to end.
#[derive(Debug, Default)]
pub struct SourceMap {
    files: Vec<File>,
}

impl SourceMap {
    /// Adds a file, and returns the position of its first byte.
    pub fn add(&mut self, name: &str, text: &str) -> u32 {
        let base = self.files.last().map_or(1, |file| file.base + file.text.len() as u32 + 1);
        let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(breaks.map(|(at, _)| at as u32 + 1)).collect();
        let numberings = vec![(0, Line { file: name.into(), number: 1 })];
        self.files.push(File { base, text: text.into(), line_starts, numberings });
        base
    }

    /// The indices of the file and the line where a span starts.
    fn find(&self, span: Span) -> Option<(usize, usize)> {
        let index = self.files.partition_point(|file| file.base <= span.start).checked_sub(1)?;
        let file = &self.files[index];
        Some((index, file.line_starts.partition_point(|&start| start <= span.start - file.base) - 1))
    }

    /// The line where a span starts.
    pub fn line(&self, span: Span) -> Option<Line> {
        let (file, line) = self.find(span)?;
        let numberings = &self.files[file].numberings;
        let (first, start) = &numberings[numberings.partition_point(|numbering| numbering.0 <= line) - 1];
        Some(Line { file: start.file.clone(), number: start.number.wrapping_add((line - first) as u32) })
    }

    /// Where a span starts, with the text around it.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let (file, line) = self.find(span)?;
        let File { base, text, line_starts, .. } = &self.files[file];
        let (before, after) = text.split_at(text.floor_char_boundary((span.start - base) as usize));
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        Some(Location { line: self.line(span)?, before: before.get(line_starts[line] as usize..)?, after })
    }

    /// Gives the line after `directive` this number, and the file this name from there on.
    pub fn renumber(&mut self, directive: Span, number: u32, name: Option<&str>) {
        let (Some((file, line)), Some(old)) = (self.find(directive), self.line(directive)) else { return };
        let numberings = &mut self.files[file].numberings;
        // A header that is included again has been numbered already.
        if numberings.last().is_some_and(|last| last.0 <= line) {
            numberings.push((line + 1, Line { file: name.map_or(old.file, Symbol::from), number }));
        }
    }
}
