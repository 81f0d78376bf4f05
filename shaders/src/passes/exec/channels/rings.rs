//! Turns transfers into accesses to rings in the channels' buffer, marking where a kernel may have to wait.

use super::ChannelMap;
use crate::abi::stepper::TransferSite;
use crate::ir::*;
use crate::passes::exec::variable::WORD;

pub(super) fn channels_buffer(b: &mut Builder, channels: &ChannelMap) -> Value {
    b.variable("channels".into(), Storage::Channels, channels.bytes as u32)
}

/// With `restarts`, the kernel starts again whenever it returns.
pub(crate) fn run(entry: &Function, channels: &ChannelMap, restarts: bool) -> (Function, Vec<TransferSite>) {
    let mut b = Builder::replacing(entry);
    let mut pass = Rings { channels, buffer: channels_buffer(&mut b, channels), sites: Vec::new() };
    let forever = restarts.then(|| b.open_loop(&[], &[], Unroll::Never).0);
    inline(&mut b, entry, &[], &mut pass);
    if let Some(label) = forever {
        b.continue_to(label, &[]);
        b.close();
    }
    (b.finish(), pass.sites)
}

/// Whether a channel that holds `count` items lets a transfer through, given the count at which it does not.
pub(super) fn is_ready(b: &mut Builder, header: Value, exists: Value, stuck_at: Value) -> Value {
    let count = b.load(header, WORD, Ty::I32, 1)[0];
    let able = b.binary(Op::Ne, count, stuck_at);
    b.binary(Op::And, exists, able)
}

struct Rings<'c> {
    channels: &'c ChannelMap,
    buffer: Value,
    sites: Vec<TransferSite>,
}

/// The number of a channel within its array, and whether its subscripts are in range. If not, it is the array's length.
fn flatten(b: &mut Builder, channel: &Channel, subscripts: &[Value]) -> (Value, Value) {
    let (mut index, mut exists) = (b.word(0), b.bool(true));
    for (&subscript, &length) in subscripts.iter().zip(&channel.dimensions) {
        let (in_range, word) =
            (b.binary_with(Op::ULt, subscript, length.into()), b.cast(Op::Trunc, Ty::I32, subscript));
        let outer = b.binary_with(Op::Mul, index, length.into());
        (index, exists) = (b.binary(Op::Add, outer, word), b.binary(Op::And, exists, in_range));
    }
    let beyond = b.word(channel.count());
    (b.select(exists, index, beyond), exists)
}

pub(super) fn element(b: &mut Builder, first: Value, index: Value, stride: u64) -> Value {
    let wide = b.cast(Op::ZExt, Ty::I64, index);
    let offset = b.binary_with(Op::Mul, wide, stride as i64);
    b.binary(Op::PtrAdd, first, offset)
}

/// Moves one item into or out of a ring that is ready.
fn shift_item(b: &mut Builder, channel: &Channel, header: Value, item: Value, write: bool) {
    let &[count, oldest] = &b.load(header, WORD, Ty::I32, 2)[..] else { return };
    let wrapped = |b: &mut Builder, step: Value| {
        let sum = b.binary(Op::Add, oldest, step);
        let around = b.binary_with(Op::Sub, sum, channel.depth.into());
        b.binary(Op::UMin, sum, around)
    };
    let (ring, unit) = (b.binary_with(Op::PtrAdd, header, Channel::HEADER_BYTES.into()), b.word(1));
    let position = if write { wrapped(b, count) } else { oldest };
    let (place, private) = (element(b, ring, position, channel.item_stride()), MemoryAccess::new(Space::Private, 1));
    let size = channel.item_bytes;
    if write {
        b.act(Action::Copy { size, to: WORD, from: private }, &[place, item], &[]);
        let more = b.binary(Op::Add, count, unit);
        b.store(header, WORD, &[more]);
    } else {
        b.act(Action::Copy { size, to: private, from: WORD }, &[item, place], &[]);
        let state = [b.binary(Op::Sub, count, unit), wrapped(b, unit)];
        b.store(header, WORD, &state);
    }
    b.act(Action::Step(Step::Moved), &[], &[]);
}

impl Rewrite for Rings<'_> {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let Action::Transfer(channel, transfer) = &effect.action else { return cx.copy_effect(self, effect) };
        self.sites.push(TransferSite { channel: channel.clone(), transfer: *transfer, line: effect.line.clone() });
        let (args, b, site) = (cx.all(&effect.args), &mut *cx.b, self.sites.len() as u32);
        let offset = self.channels.channels.iter().find(|(known, _)| known == &**channel).map_or(0, |found| found.1);
        let ((index, exists), first) =
            (flatten(b, channel, &args[1..]), b.binary_with(Op::PtrAdd, self.buffer, offset as i64));
        let (header, stuck_at) =
            (element(b, first, index, channel.stride()), b.word(if transfer.write { channel.depth } else { 0 }));
        if transfer.blocking {
            b.act(Action::Step(Step::Await(site)), &[index, header, exists, stuck_at], &[]);
            shift_item(b, channel, header, args[0], transfer.write);
            return one(b.bool(true));
        }
        let ready = is_ready(b, header, exists, stuck_at);
        b.open_if(ready, &[]);
        shift_item(b, channel, header, args[0], transfer.write);
        b.next_arm();
        b.act(Action::Step(Step::Missed(site)), &[index], &[]);
        b.close();
        one(ready)
    }
}
