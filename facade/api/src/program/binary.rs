//! Program binaries. Users save them, so every later release must read these formats.
//!
//! ```text
//! binary   = "wgclprog" version:u32 kind:u32 link-options:bytes count:u32 source* crc32-of-all-before:u32
//! source   = name:bytes text:bytes options:bytes count:u32 file* [is-spirv:u32 count:u32 constant*]
//! file     = path:bytes found:u32 contents:bytes
//! constant = spec-id:u32 value:bytes
//! bytes    = length:u32 byte*
//! ```
//! Numbers are little-endian. `kind` is 1 for an object, 2 for a library and 4 for an executable. The part in
//! brackets is there from version 2 on. A program with no SPIR-V is written as version 1, which every release reads.

use super::source::Files;
use crate::{ProgramKind, Result, Source};

const MAGIC: &[u8] = b"wgclprog";
const VERSION: u32 = 2;
const KINDS: [(ProgramKind, u32); 3] =
    [(ProgramKind::Object, 1), (ProgramKind::Library, 2), (ProgramKind::Executable, 4)];

/// All that it takes to build a program again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary {
    /// How far to take it.
    pub kind: ProgramKind,
    pub(super) link_options: String,
    pub(super) sources: Vec<Source>,
}

impl Binary {
    /// One source, to be taken as far as `kind`.
    pub fn of(source: Source, kind: ProgramKind) -> Self {
        Self { kind, link_options: String::new(), sources: vec![source] }
    }

    /// The same sources, to be linked.
    pub fn to_executable(&self) -> Self {
        let link_options = if self.kind == ProgramKind::Executable { self.link_options.clone() } else { String::new() };
        Self { kind: ProgramKind::Executable, link_options, sources: self.sources.clone() }
    }

    /// The bytes to save.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer(MAGIC.to_vec());
        let version = if self.sources.iter().any(|source| source.is_spirv) { 2 } else { 1 };
        out.number(version);
        out.number(KINDS.iter().find(|(kind, _)| *kind == self.kind).map_or(0, |&(_, number)| number));
        out.bytes(self.link_options.as_bytes());
        out.number(self.sources.len() as u32);
        for Source { name, text, options, files, is_spirv, specializations } in &self.sources {
            [name.as_bytes(), text, options.as_bytes()].into_iter().for_each(|field| out.bytes(field));
            out.number(files.0.len() as u32);
            for (path, contents) in &files.0 {
                out.bytes(path.as_bytes());
                out.number(contents.is_some().into());
                out.bytes(contents.as_deref().unwrap_or_default());
            }
            if version >= 2 {
                out.number((*is_spirv).into());
                out.number(specializations.len() as u32);
                for (&id, value) in specializations {
                    out.number(id);
                    out.bytes(value);
                }
            }
        }
        out.number(crc32fast::hash(&out.0));
        out.0
    }

    /// Reads saved bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader(bytes.strip_prefix(MAGIC).unwrap_or_default());
        let version = reader.number().ok_or_else(|| error!(INVALID_BINARY, "this is not a wgcl program binary"))?;
        let intact =
            bytes.split_last_chunk().is_some_and(|(body, sum)| crc32fast::hash(body) == u32::from_le_bytes(*sum));
        ensure!(intact, INVALID_BINARY, "the binary is damaged: its {} bytes do not match their checksum", bytes.len());
        ensure!(
            (1..=VERSION).contains(&version),
            INVALID_BINARY,
            "the binary has format {version}; this release reads up to {VERSION}"
        );
        reader
            .binary(version)
            .filter(|_| reader.0.len() == 4)
            .ok_or_else(|| error!(INVALID_BINARY, "the binary is malformed"))
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: u32) {
        self.0.extend(number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u32);
        self.0.extend(bytes);
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let len = self.number()? as usize;
        self.0.split_off(..len)
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.to_vec()).ok()
    }

    fn list<T, C: FromIterator<T>>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<C> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn binary(&mut self, version: u32) -> Option<Binary> {
        let number = self.number()?;
        let &(kind, _) = KINDS.iter().find(|&&(_, known)| known == number)?;
        Some(Binary { kind, link_options: self.text()?, sources: self.list(|reader| reader.source(version))? })
    }

    fn source(&mut self, version: u32) -> Option<Source> {
        let (name, text, options) = (self.text()?, self.bytes()?.into(), self.text()?);
        let files = self.list(|reader| {
            let (path, found, contents) = (reader.text()?, reader.number()?, reader.bytes()?);
            Some((path, (found != 0).then(|| contents.into())))
        })?;
        let constant = |reader: &mut Self| Some((reader.number()?, reader.bytes()?.into()));
        let (is_spirv, specializations) =
            if version >= 2 { (self.number()? != 0, self.list(constant)?) } else { Default::default() };
        Some(Source { name, text, options, files: Files(files), is_spirv, specializations })
    }
}
