//! Writes the records of the report buffer: `printf` calls and the findings of check mode.

use super::layout::{Allocation, Extent, Layout};
use super::pointers::Request;
use crate::abi::report::{BAD_ACCESSES, FIRST_LOST, HEADER_WORDS, RESERVED_WORDS, RecordKind};
use crate::ir::*;
use crate::passes::exec::entry::global_id;

/// Bad accesses beyond this many in one launch are skipped without a record.
const MAX_BAD_ACCESSES: i64 = 64;

pub(crate) struct Writer {
    array: u32,
}

impl Writer {
    pub fn new(layout: &mut Layout) -> Writer {
        Writer { array: layout.binding(ArraySpace::Report, "report") }
    }

    pub fn update(&self, b: &mut Builder, word: u32, op: Atomic, operand: Value) -> Value {
        let access = CellAccess { array: self.array, op: CellOp::Atomic(op) };
        let word = b.word(word);
        b.act(Action::Cell(access), &[word, operand], &[Ty::I32])[0]
    }

    /// Appends a record, and gives whether it fitted.
    pub fn record(&self, b: &mut Builder, layout: &mut Layout, kind: RecordKind, words: &[Value]) -> Value {
        let number = b.word(layout.report_format.add(kind));
        let (length, room) = (b.word(words.len() as u32 + 1), b.input(Input::ReportWords, u32::MAX));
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
    let fitted = Writer::new(layout).record(b, layout, RecordKind::Printf(shapes), &words);
    let lost = b.not(fitted);
    b.cast(Op::SExt, Ty::I32, lost)
}

/// Reports an access that leaves its object or is misaligned, and opens the arm in which one that stays inside is made.
/// `offset` is a long.
pub(super) fn open_bounds_check(
    b: &mut Builder,
    layout: &mut Layout,
    allocation: &Allocation,
    offset: Value,
    request: &Request,
) -> Label {
    let (length, align, size) = (request.bytes(), request.align, allocation.size(b));
    let argument = allocation.buffer.filter(|_| !matches!(allocation.extent, Extent::Fixed { .. })).map(u32::from);
    let room = b.binary(Op::Sub, size, offset);
    let (starts_outside, ends_outside) = (b.binary(Op::ULt, size, offset), b.binary_with(Op::ULt, room, length.into()));
    let outside = b.binary(Op::Or, starts_outside, ends_outside);
    let label = b.open_if(outside, &request.result_types());
    let (write, line) = (request.writes(), b.line().cloned());
    let kind = |unmet_alignment| RecordKind::BadAccess {
        object: allocation.name.clone(),
        argument,
        write,
        length,
        unmet_alignment,
        line: line.clone(),
    };
    record_bad_access(b, layout, kind(None), &[offset, size]);
    b.next_arm();
    let excess = b.binary_with(Op::URem, offset, align.into());
    let misaligned = b.binary_with(Op::Ne, excess, 0);
    b.open_if(misaligned, &[]);
    record_bad_access(b, layout, kind(Some(align)), &[offset, size]);
    b.close();
    label
}

/// Reports an access at an address that belongs to no object.
pub(super) fn stray_pointer(b: &mut Builder, layout: &mut Layout, address: Value, request: &Request) {
    let kind = RecordKind::StrayPointer { write: request.writes(), length: request.bytes(), line: b.line().cloned() };
    record_bad_access(b, layout, kind, &[address]);
}

fn record_bad_access(b: &mut Builder, layout: &mut Layout, kind: RecordKind, longs: &[Value]) {
    let (writer, step) = (Writer::new(layout), b.word(1));
    let earlier = writer.update(b, BAD_ACCESSES, Atomic::Add, step);
    let wanted = b.binary_with(Op::ULt, earlier, MAX_BAD_ACCESSES);
    b.open_if(wanted, &[]);
    let mut words = b.repack(longs, Ty::I32);
    for dimension in 0..3 {
        let id = global_id(b, &layout.variant, layout.target, dimension);
        words.push(b.cast(Op::Trunc, Ty::I32, id));
    }
    writer.record(b, layout, kind, &words);
    b.close();
}
