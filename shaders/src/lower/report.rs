//! The report buffer, through which a kernel tells the host things: how records are written, and how they are read.
//!
//! After the header come records. Each is the number of its [`Kind`] in the shader's [`Legend`], then its words.

use super::entry::{input, param};
use super::layout::{Extent, FIRST_CONSTANT_TAG, Home, Layout, Site};
use super::memory::Request;
use crate::builtins::printf;
use crate::ir::*;
use crate::{Fault, Param, REPORT_HEADER_BYTES, Report};

/// The words of the header.
const RESERVED_WORDS: u32 = 0;
/// The complement of the position of the first record that did not fit.
const FIRST_LOST: u32 = 1;
const LOOP_CAP_HIT: u32 = 2;
const BAD_ACCESSES: u32 = 3;
const HEADER_WORDS: u32 = REPORT_HEADER_BYTES as u32 / 4;

/// Bad accesses beyond this many in one launch are skipped without a record.
const MOST_BAD_ACCESSES: i64 = 64;

#[derive(Clone, Debug)]
enum Kind {
    /// The type and lanes of the format and each argument.
    Printf(Vec<(Ty, u8)>),
    /// The words are the offset, the object's size and the work-item.
    OutOfBounds {
        object: Symbol,
        argument: Option<u32>,
        write: bool,
        length: u32,
        line: Option<Line>,
    },
    LoopCap,
}

/// What a shader's records mean.
#[derive(Clone, Debug, Default)]
pub(crate) struct Legend {
    kinds: Vec<Kind>,
    /// The constants, in the order of their tags.
    strings: Vec<Vec<u8>>,
}

struct Writer {
    array: u32,
}

impl Writer {
    fn new(layout: &mut Layout) -> Writer {
        Writer { array: layout.binding(Home::Report, "report") }
    }

    fn update(&self, b: &mut Builder, word: u32, op: Atomic, operand: Value) -> Value {
        let access = CellAccess { array: self.array, op: CellOp::Atomic(op) };
        let word = b.word(word);
        b.act(Action::Cell(access), &[word, operand], &[Ty::I32])[0]
    }

    /// Appends a record, and gives whether it fitted.
    fn record(&self, b: &mut Builder, layout: &mut Layout, kind: Kind, words: &[Value]) -> Value {
        let number = b.word(layout.legend.kinds.len() as u32);
        layout.legend.kinds.push(kind);
        let (length, room) = (b.word(words.len() as u32 + 1), input(b, Input::ReportWords, u32::MAX));
        let position = self.update(b, RESERVED_WORDS, Atomic::Add, length);
        let start = b.binary_with(Op::Add, position, HEADER_WORDS.into());
        let end = b.binary(Op::Add, start, length);
        let fits = b.binary(Op::ULe, end, room);
        b.open_if(fits, &[]);
        for (step, &word) in (0..).zip([number].iter().chain(words)) {
            let cell = b.binary_with(Op::Add, start, step);
            b.act(Action::Cell(CellAccess { array: self.array, op: CellOp::Store }), &[cell, word], &[]);
        }
        b.next_arm();
        let mark = b.not(position);
        self.update(b, FIRST_LOST, Atomic::UMax, mark);
        // This keeps the count from wrapping, however much is printed.
        self.update(b, RESERVED_WORDS, Atomic::UMin, room);
        b.close();
        fits
    }
}

/// Writes a `printf` record and gives the call's result. `types` are those of `args` before pointers became integers.
pub(super) fn printf(b: &mut Builder, layout: &mut Layout, lanes: &[u8], args: &[Value], types: &[Ty]) -> Value {
    let mut shapes = vec![(Ty::Ptr, 1)];
    let mut first = 1;
    for &count in lanes {
        shapes.push((types[first], count));
        first += usize::from(count);
    }
    let mut words = Values::new();
    for &arg in args {
        let bits = if b.ty(arg).is_float() { b.reinterpret(arg, Ty::int(b.ty(arg).bytes())) } else { arg };
        let bits = if b.ty(bits) == Ty::I64 { bits } else { b.cast(Op::ZExt, Ty::I32, bits) };
        words.extend(b.repack(&[bits], Ty::I32));
    }
    let fitted = Writer::new(layout).record(b, layout, Kind::Printf(shapes), &words);
    let lost = b.not(fitted);
    b.cast(Op::SExt, Ty::I32, lost)
}

/// Reports an access that leaves its object, and opens the arm in which one that does not is made.
pub(super) fn open_bounds_check(
    b: &mut Builder,
    layout: &mut Layout,
    site: &Site,
    offset: Value,
    length: u32,
    request: &Request,
) -> Label {
    let (size, argument) = match site.extent {
        Extent::Fixed { size, .. } => (b.word(size), None),
        Extent::Whole(index) | Extent::Window(index) => (param(b, Param::Size(index)), Some(index.into())),
    };
    let (room, needed) = (b.binary(Op::Sub, size, offset), b.word(length));
    let (starts_outside, ends_outside) = (b.binary(Op::ULt, size, offset), b.binary(Op::ULt, room, needed));
    let outside = b.binary(Op::Or, starts_outside, ends_outside);
    let label = b.open_if(outside, &request.result_types());
    let (object, write, line) = (site.name.clone(), request.writes(), b.line().cloned());
    out_of_bounds(b, layout, Kind::OutOfBounds { object, argument, write, length, line }, offset, size);
    b.next_arm();
    label
}

/// Reports an access through a pointer that belongs to no object.
pub(super) fn stray_pointer(b: &mut Builder, layout: &mut Layout, offset: Value, length: u32, request: &Request) {
    let (write, line, size) = (request.writes(), b.line().cloned(), b.word(0));
    let kind = Kind::OutOfBounds { object: "a null or stray pointer".into(), argument: None, write, length, line };
    out_of_bounds(b, layout, kind, offset, size);
}

fn out_of_bounds(b: &mut Builder, layout: &mut Layout, kind: Kind, offset: Value, size: Value) {
    let (writer, step) = (Writer::new(layout), b.word(1));
    let earlier = writer.update(b, BAD_ACCESSES, Atomic::Add, step);
    let wanted = b.binary_with(Op::ULt, earlier, MOST_BAD_ACCESSES);
    b.open_if(wanted, &[]);
    let mut words = vec![offset, size];
    for dimension in 0..3 {
        let id = super::entry::global_id(b, layout.variant, layout.target, dimension);
        words.push(b.cast(Op::Trunc, Ty::I32, id));
    }
    writer.record(b, layout, kind, &words);
    b.close();
}

/// Ends the entry point with a short loop, which a driver that has stopped looping cuts shorter.
pub(super) fn watch_for_loop_cap(functions: &mut [Function], layout: &mut Layout) {
    let mut loops = false;
    for function in functions.iter() {
        function.body.walk(&mut |node| loops |= matches!(node, Node::Control(control) if control.is_loop()));
    }
    let Some(entry) = functions.last_mut().filter(|_| loops) else { return };
    let mut b = Builder::new(entry.name.clone(), &[], &[]);
    inline(&mut b, entry, &[], &mut Plain);
    let (zero, first) = (param(&mut b, Param::Zero), b.word(0));
    // A loop that is cut still takes one turn, and the driver may compute the counter a turn ahead.
    let wanted = b.binary_with(Op::Add, zero, 5);
    let (label, counter) = b.open_loop(&[first], &[Ty::I32], Unroll::Never);
    let next = b.binary_with(Op::Add, counter[0], 1);
    let done = b.binary(Op::ULe, wanted, next);
    b.break_if(done, label, &[next]);
    b.continue_to(label, &[next]);
    let turns = b.close()[0];
    let cut = b.binary(Op::Ne, turns, wanted);
    b.open_if(cut, &[]);
    let (writer, hit) = (Writer::new(layout), b.word(1));
    let earlier = writer.update(&mut b, LOOP_CAP_HIT, Atomic::Exchange, hit);
    let is_first = b.binary_with(Op::Eq, earlier, 0);
    b.open_if(is_first, &[]);
    writer.record(&mut b, layout, Kind::LoopCap, &[]);
    b.close();
    b.close();
    *entry = b.finish();
    entry.sweep();
}

impl Legend {
    pub(super) fn prints(&self) -> bool {
        self.kinds.iter().any(|kind| matches!(kind, Kind::Printf(_)))
    }

    pub(super) fn with_strings(&self, strings: Vec<Vec<u8>>) -> Legend {
        Legend { kinds: self.kinds.clone(), strings }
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
        match self.kinds.get(words.next()? as usize)? {
            Kind::LoopCap => {}
            Kind::OutOfBounds { object, argument, write, length, line } => report.faults.push(Fault::OutOfBounds {
                object: object.to_string(),
                argument: *argument,
                write: *write,
                offset: (words.next()? as i32).into(),
                length: *length,
                size: words.next()?,
                item: [words.next()?, words.next()?, words.next()?],
                line: line.clone(),
            }),
            Kind::Printf(shapes) => {
                let mut args = Vec::new();
                for &(ty, count) in shapes {
                    let mut lane = || {
                        let low = u64::from(words.next()?);
                        Some(if ty.bits() == 64 { low | u64::from(words.next()?) << 32 } else { low })
                    };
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
        let constant = self.strings.get(((address >> 32) as u32).checked_sub(FIRST_CONSTANT_TAG)? as usize)?;
        constant.get(address as u32 as usize..)?.split(|&byte| byte == 0).next()
    }
}
