//! Finds and opens the files that `#include` names.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::lexer::lex;
use super::{OpenFile, Preprocessor};
use crate::front::c::token::{Kind, Token, sym};
use crate::front::source::Span;
use crate::limits;

/// The operand of an `#include`.
pub(super) struct HeaderName {
    name: String,
    quoted: bool,
}

impl Preprocessor<'_> {
    pub(super) fn header_name(&mut self, line: &[Token]) -> Option<HeaderName> {
        let direct = line.first().is_some_and(|first| first.kind == Kind::String || first.symbol == sym::LT);
        let line = if direct { line.to_vec() } else { self.expand_all(line) };
        let first = line.first()?;
        if first.kind == Kind::String {
            return Some(HeaderName { name: self.names.text(first.symbol).trim_matches('"').to_owned(), quoted: true });
        }
        let close = line.iter().position(|token| token.symbol == sym::GT).filter(|_| first.symbol == sym::LT)?;
        Some(HeaderName { name: self.spell(&line[1..close]), quoted: false })
    }

    /// Looks beside the including file, then for the bare name, which is how embedded headers are found, then in
    /// the `-I` folders. A file is read once.
    pub(super) fn find_header(&mut self, header: &HeaderName, at: Span) -> Option<(Rc<str>, Rc<[Token]>)> {
        // A search of the file system takes time, however short the file.
        self.count_work(limits::MAX_EXPANSION_WORK / limits::MAX_INCLUDES, at);
        let current = self.files.last().and_then(|file| file.path.clone()).filter(|_| header.quoted);
        let beside = current.as_deref().and_then(|path| Path::new(path).parent());
        let within = |folder: &Path| normalize_path(&folder.join(&header.name));
        let folders = self.options.include_folders.iter().map(|folder| within(folder.as_ref()));
        beside.map(within).into_iter().chain([header.name.as_str().into()]).chain(folders).find_map(|path| {
            if !self.lexed.contains_key(&path) {
                let tokens =
                    self.includes.read(&path).map(|text| self.load(&path, &String::from_utf8_lossy(&text), at));
                self.lexed.insert(path.clone(), tokens);
            }
            self.lexed[&path].clone().map(|tokens| (path, tokens))
        })
    }

    pub(super) fn include(&mut self, line: &[Token], at: Span) {
        let Some(header) = self.header_name(line) else {
            return self.log.error(at, "#include takes \"FILE\" or <FILE>");
        };
        let span = line[0].span.to(line[line.len() - 1].span);
        if self.files.len() > limits::MAX_INCLUDE_DEPTH {
            return self.stop(span, format!("#include is nested more than {} deep", limits::MAX_INCLUDE_DEPTH));
        }
        let Some((path, tokens)) = self.find_header(&header, span) else {
            return self.stop(span, format!("'{}' file not found", header.name));
        };
        if self.included_once.is_empty() || !self.included_once.contains(&identity(&path)) {
            self.count_work(tokens.len(), span);
            self.files.push(OpenFile { path: Some(path), tokens, at: 0, conditionals: Vec::new() });
        }
    }

    pub(super) fn include_once(&mut self) {
        self.included_once.extend(self.files.last().and_then(|file| file.path.as_deref()).map(identity));
    }

    /// Adds a file to the source map and splits it into tokens.
    pub(super) fn load(&mut self, name: &str, text: &str, at: Span) -> Rc<[Token]> {
        let text = text.trim_start_matches('\u{feff}');
        self.source_bytes += text.len();
        if self.source_bytes > limits::MAX_SOURCE_BYTES {
            self.stop(at, format!("the source and its headers are larger than {} MiB", limits::MAX_SOURCE_BYTES >> 20));
            return Rc::new([]);
        }
        let base = self.sources.add(name, text);
        let lexed = lex(text, base, &mut self.names);
        if let Some(span) = lexed.open_comment {
            self.stop(span, "this comment has no closing '*/'");
        }
        lexed.tokens.into()
    }
}

/// Drops the `.` parts of a path, and joins the rest as `#include` does on every system.
fn normalize_path(path: &Path) -> Rc<str> {
    let parts: PathBuf = path.components().filter(|&part| part != Component::CurDir).collect();
    parts.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

/// The same for two spellings of one path, for `#pragma once`.
fn identity(path: &str) -> Rc<str> {
    let mut resolved = PathBuf::new();
    for part in Path::new(path).components() {
        if part != Component::ParentDir || resolved.file_name().is_none() || !resolved.pop() {
            resolved.push(part);
        }
    }
    normalize_path(&resolved)
}
