//! Finds and opens the files that `#include` names.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::lexer::lex;
use super::token::{Kind, Token, sym};
use super::{OpenFile, Preprocessor};
use crate::limits;
use crate::source::Span;

/// The operand of an `#include`.
pub(super) struct HeaderName {
    name: String,
    quoted: bool,
}

/// Where a file's text comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Program,
    /// One of the headers passed with the source, by index.
    Embedded(usize),
    Disk(PathBuf),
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

    /// Looks beside the including file, then among the embedded headers, in the `-I` folders and in the current one.
    pub(super) fn find_header(&self, header: &HeaderName) -> Option<Origin> {
        let name = Path::new(&header.name);
        let embedded = |path: &Path| {
            self.environment.headers.iter().position(|header| Path::new(header.0) == path).map(Origin::Embedded)
        };
        let on_disk = |folder: &Path| {
            let path = folder.join(name);
            path.is_file().then(|| Origin::Disk(path.canonicalize().unwrap_or(path)))
        };
        let beside = match &self.files.last()?.origin {
            Origin::Disk(path) if header.quoted => path.parent().and_then(on_disk),
            Origin::Embedded(index) if header.quoted => {
                Path::new(self.environment.headers[*index].0).parent().and_then(|folder| embedded(&folder.join(name)))
            }
            _ => None,
        };
        let folders = self.environment.options.include_folders.iter().map(PathBuf::as_path);
        beside.or_else(|| embedded(name)).or_else(|| folders.chain([Path::new(".")]).find_map(on_disk))
    }

    pub(super) fn include(&mut self, line: &[Token], at: Span) {
        let Some(header) = self.header_name(line) else {
            return self.report.error(at, "#include takes \"FILE\" or <FILE>");
        };
        let span = line[0].span.to(line[line.len() - 1].span);
        // Each costs a search of the file system, however short the file.
        self.spend(limits::EXPANSION_WORK / limits::INCLUDES, span);
        if self.files.len() > limits::INCLUDE_DEPTH {
            return self.stop(span, format!("#include is nested more than {} deep", limits::INCLUDE_DEPTH));
        }
        let Some(origin) = self.find_header(&header) else {
            return self.stop(span, format!("'{}' file not found", header.name));
        };
        if self.included_once.contains(&origin) {
            return;
        }
        let tokens = match (self.lexed.get(&origin), &origin) {
            (Some(tokens), _) => tokens.clone(),
            (None, Origin::Disk(path)) => match read(path) {
                Ok(text) => self.load(&path.to_string_lossy(), &text, span),
                Err(error) => return self.stop(span, format!("cannot read '{}': {error}", header.name)),
            },
            (None, &Origin::Embedded(index)) => {
                let (name, text) = self.environment.headers[index];
                self.load(name, text, span)
            }
            (None, Origin::Program) => return,
        };
        self.spend(tokens.len(), span);
        self.lexed.insert(origin.clone(), tokens.clone());
        self.files.push(OpenFile { origin, tokens, at: 0, conditionals: Vec::new() });
    }

    pub(super) fn include_once(&mut self) {
        self.included_once.extend(self.files.last().map(|file| file.origin.clone()));
    }

    /// Adds a file to the source map and splits it into tokens.
    pub(super) fn load(&mut self, name: &str, text: &str, at: Span) -> Rc<[Token]> {
        self.source_bytes += text.len();
        if self.source_bytes > limits::SOURCE_BYTES {
            self.stop(at, format!("the source and its headers are larger than {} MiB", limits::SOURCE_BYTES >> 20));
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

fn read(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    let mut file = std::io::Read::take(std::fs::File::open(path)?, limits::SOURCE_BYTES as u64 + 1);
    std::io::Read::read_to_end(&mut file, &mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
