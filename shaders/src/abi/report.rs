//! The report buffer, through which a kernel tells the host things.
//!
//! After the header come records. Each is the number of its [`RecordKind`] in the shader's [`ReportFormat`], then its
//! words.

use std::collections::BTreeMap;

use super::printf;
use crate::ir::{Line, Symbol, Ty};

/// The report buffer starts with this many bytes, which the host zeroes before a launch. Its first word then counts
/// the words that the launch tried to write after them.
pub const REPORT_HEADER_BYTES: u64 = 16;

/// The words of the header.
pub(crate) const RESERVED_WORDS: u32 = 0;
/// The complement of the position of the first record that did not fit.
pub(crate) const FIRST_LOST: u32 = 1;
pub(crate) const LOOP_CAP_HIT: u32 = 2;
pub(crate) const BAD_ACCESSES: u32 = 3;
pub(crate) const HEADER_WORDS: u32 = REPORT_HEADER_BYTES as u32 / 4;

const PART_SHIFT: u32 = 29;

/// Something that went wrong in a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The driver ended a loop early, so the results are wrong and the launch must fail.
    LoopCap,
    /// A checked launch met an access outside its object, which it skipped, or one that is misaligned.
    BadAccess {
        /// The variable's or argument's name.
        object: String,
        /// The argument's index, if it is one.
        argument: Option<u32>,
        /// The access was a write.
        write: bool,
        /// Where it began, in bytes from the object's start.
        offset: i64,
        /// Its length in bytes.
        length: u32,
        /// The object's size in bytes.
        size: u64,
        /// What its offset should have been a multiple of. `None` if it lies outside.
        unmet_alignment: Option<u32>,
        /// The work-item's global id.
        item: [u32; 3],
        /// Where the access stands in the source.
        line: Option<Line>,
    },
    /// A checked launch met an access through a pointer into no object that it can reach, and skipped it.
    StrayPointer {
        /// The pointer.
        address: u64,
        /// The access was a write.
        write: bool,
        /// Its length in bytes.
        length: u32,
        /// The work-item's global id.
        item: [u32; 3],
        /// Where the access stands in the source.
        line: Option<Line>,
    },
}

/// What a launch wrote to its report buffer.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The output of `printf`.
    pub printed: Vec<u8>,
    /// The buffer was too small for all of it.
    pub truncated: bool,
    /// What went wrong.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Debug)]
pub(crate) enum RecordKind {
    /// The type and lanes of the format and each argument.
    Printf(Vec<(Ty, u8)>),
    /// The words are the offset and the object's size, two each, and the work-item.
    BadAccess {
        object: Symbol,
        argument: Option<u32>,
        write: bool,
        length: u32,
        unmet_alignment: Option<u32>,
        line: Option<Line>,
    },
    /// The words are the address and the work-item.
    StrayPointer {
        write: bool,
        length: u32,
        line: Option<Line>,
    },
    LoopCap,
}

/// What a shader's records mean.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReportFormat {
    pub kinds: Vec<RecordKind>,
    /// Which part of a range the shader runs. A record has it above the number of its kind.
    pub part: u32,
    /// The constants, by their tags.
    strings: BTreeMap<u32, Vec<u8>>,
}

impl ReportFormat {
    pub fn prints(&self) -> bool {
        self.kinds.iter().any(|kind| matches!(kind, RecordKind::Printf(_)))
    }

    pub fn with_strings(&self, strings: BTreeMap<u32, Vec<u8>>) -> ReportFormat {
        ReportFormat { kinds: self.kinds.clone(), part: self.part, strings }
    }

    /// Adds a kind, and gives the first word of its records.
    pub fn add(&mut self, kind: RecordKind) -> u32 {
        self.kinds.push(kind);
        self.part << PART_SHIFT | (self.kinds.len() as u32 - 1)
    }

    pub fn wrote(&self, bytes: &[u8]) -> bool {
        let first = bytes.as_chunks().0.get(HEADER_WORDS as usize);
        first.is_some_and(|&word| u32::from_le_bytes(word) >> PART_SHIFT == self.part)
    }

    pub fn read(&self, bytes: &[u8]) -> Report {
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let Some((header, records)) = words.split_at_checked(HEADER_WORDS as usize) else { return Report::default() };
        let mut report = Report { truncated: header[FIRST_LOST as usize] != 0, ..Report::default() };
        if header[LOOP_CAP_HIT as usize] != 0 {
            report.faults.push(Fault::LoopCap);
        }
        let length = header[RESERVED_WORDS as usize].min(!header[FIRST_LOST as usize]);
        let mut words = records.iter().copied().take(length as usize);
        while self.read_record(&mut words, &mut report).is_some() {}
        report
    }

    fn read_record(&self, words: &mut impl Iterator<Item = u32>, report: &mut Report) -> Option<()> {
        match self.kinds.get((words.next()? % (1 << PART_SHIFT)) as usize)? {
            RecordKind::LoopCap => {}
            RecordKind::BadAccess { object, argument, write, length, unmet_alignment, line } => {
                report.faults.push(Fault::BadAccess {
                    object: object.to_string(),
                    argument: *argument,
                    write: *write,
                    offset: next_long(words)? as i64,
                    length: *length,
                    size: next_long(words)?,
                    unmet_alignment: *unmet_alignment,
                    item: [words.next()?, words.next()?, words.next()?],
                    line: line.clone(),
                })
            }
            RecordKind::StrayPointer { write, length, line } => report.faults.push(Fault::StrayPointer {
                address: next_long(words)?,
                write: *write,
                length: *length,
                item: [words.next()?, words.next()?, words.next()?],
                line: line.clone(),
            }),
            RecordKind::Printf(shapes) => {
                let mut args = Vec::new();
                for &(ty, count) in shapes {
                    let mut lane = || if ty.bits() == 64 { next_long(words) } else { words.next().map(u64::from) };
                    let lanes: Vec<u64> = (0..count).map(|_| lane()).collect::<Option<_>>()?;
                    let text = lanes.first().filter(|_| ty == Ty::Ptr).and_then(|&address| self.text_at(address));
                    args.push(text.map_or(printf::Arg::Lanes(ty, lanes), printf::Arg::Text));
                }
                if let [printf::Arg::Text(format), args @ ..] = &args[..] {
                    printf::format(format, args, &mut report.printed);
                }
            }
        }
        Some(())
    }

    fn text_at(&self, address: u64) -> Option<&[u8]> {
        let constant = self.strings.get(&((address >> 32) as u32))?;
        constant.get(address as u32 as usize..)?.split(|&byte| byte == 0).next()
    }
}

fn next_long(words: &mut impl Iterator<Item = u32>) -> Option<u64> {
    Some(u64::from(words.next()?) | u64::from(words.next()?) << 32)
}
