//! Divides a module's bytes into instructions.

use spirv::{MAGIC_NUMBER, Op};

use super::Result;
use crate::limits::MAX_SOURCE_BYTES;

/// Names a type, a value, a block or a function.
pub type Id = u32;

const HEADER_WORDS: usize = 5;
/// Versions after 1.4 add only what capabilities announce.
const LATEST_VERSION: u32 = 0x0001_0600;

/// Whether the bytes begin as SPIR-V does, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The words of a module whose header is sound.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let size = bytes.len();
    ensure!(is_spirv(bytes), "this is not SPIR-V: it does not begin with the magic number");
    ensure!(size <= MAX_SOURCE_BYTES, "the module has {size} bytes; the limit is {MAX_SOURCE_BYTES}");
    let (chunks, rest) = bytes.as_chunks();
    ensure!(rest.is_empty() && chunks.len() > HEADER_WORDS, "the module is cut short: it has {size} bytes");
    let read = if chunks[0] == MAGIC_NUMBER.to_le_bytes() { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: Vec<u32> = chunks.iter().copied().map(read).collect();
    let [_, major, minor, _] = words[1].to_be_bytes();
    ensure!(major == 1 && words[1] <= LATEST_VERSION, "the module is SPIR-V {major}.{minor}, which wgcl does not read");
    Ok(words)
}

/// The instructions after the header, up to the first that is damaged.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = Result<Instruction<'_>>> {
    let mut next = HEADER_WORDS;
    std::iter::from_fn(move || {
        let (position, first) = (next, *words.get(next)?);
        let (opcode, end) = (first as u16, position + (first >> 16) as usize);
        let Some(operands) = words.get(position + 1..end) else {
            next = words.len();
            return Some(Err(format!("the module is damaged: the instruction at word {position} has a wrong length")));
        };
        next = end;
        let op = Op::from_u32(opcode.into()).unwrap_or(Op::Nop);
        Some(Ok(Instruction { op, opcode, operands, position: position as u32 }))
    })
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// `Nop` also stands for an opcode that has no name.
    pub op: Op,
    opcode: u16,
    pub operands: &'a [u32],
    position: u32,
}

impl<'a> Instruction<'a> {
    /// One that stands nowhere in the module.
    pub fn new(op: Op, operands: &'a [u32]) -> Instruction<'a> {
        Instruction { op, opcode: op as u16, operands, position: 0 }
    }

    pub fn word(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| "it has too few operands".into())
    }

    /// The operands from `index` on.
    pub fn rest(&self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that starts at an operand, and the index of the operand after it.
    pub fn string(&self, index: usize) -> Result<(String, usize)> {
        let bytes = self.rest(index).iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let after = index + text.len() / 4 + 1;
        ensure!(after <= self.operands.len(), "its string has no end");
        Ok((String::from_utf8_lossy(&text).into_owned(), after))
    }

    /// Whether it only describes or advises, and can be skipped wherever it stands.
    pub fn is_hint(&self) -> bool {
        use Op::*;
        self.opcode == 0
            || matches!(self.op, Source | SourceContinued | SourceExtension | ModuleProcessed | MemberName | Extension)
            || matches!(self.op, MemberDecorate | GroupMemberDecorate | DecorateString | MemberDecorateString)
            || matches!(self.op, DecorationGroup | DecorateId | SelectionMerge | LifetimeStart | LifetimeStop)
            || matches!(self.op, AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL | AssumeTrueKHR)
    }

    /// Says where an error arose.
    pub fn locate(&self, error: String) -> String {
        match self.op {
            Op::Nop => format!("opcode {} at word {}: {error}", self.opcode, self.position),
            op => format!("Op{op:?} at word {}: {error}", self.position),
        }
    }
}
