//! Reads that a watcher slips into a queue.

use std::ops::Range;

use wgcl_bridge::{HostSpan, Layout, Op, Pages};

use super::command::Work;
use super::scheduler::Order;
use crate::{Command, Event, Queue, Result, threads};

/// Bytes on their way to the host. Unlike waiting for an event, nothing here takes a failure from the queue, so the
/// program still hears of it.
pub struct Snapshot {
    event: Event,
    bytes: HostSpan,
}

impl Snapshot {
    pub(crate) fn start(queue: &Queue, pages: &Pages, range: Range<u64>, after: &[Event]) -> Result<Self> {
        let bytes = HostSpan::zeroed(range.end - range.start)?;
        let parts =
            pages.transfers(Layout::linear(range.start), bytes.clone(), Layout::linear(0), [bytes.size(), 1, 1]);
        let work = Ok(Work::Ops(parts.map(Op::Download).collect()));
        let command = Command { label: "snapshot", work, after, order: Order::default(), ..Command::marker() };
        Ok(Self { event: queue.submit(command)?, bytes })
    }

    /// Waits for the read, unless it is held back by something that the program has yet to do.
    pub fn wait_unless_held(&self) {
        if let Some((queue, ticket)) = self.event.position() {
            // A lost device shows in the result.
            let _ = threads::wait(queue.gpu(), ticket);
        }
    }

    /// The bytes, once the read is over.
    pub fn result(&self) -> Option<Result<&[u8]>> {
        // SAFETY: the only command that writes the bytes is over.
        Some(self.event.0.result.get()?.clone().map(|()| unsafe { self.bytes.bytes() }))
    }
}
