//! Copying ahead: a small range that the host read after a kernel wrote it will likely be read after the next one.
//!
//! The copy rides in the kernel's own submission, and the read that follows costs no trip to the GPU.

use std::ops::Range;

use super::Engine;
use super::batch::{Readback, Source};
use super::transfer::Endpoints;
use crate::layout::volume;
use crate::{HostSpan, Layout};

const MAX_BYTES: u64 = 64 << 10;
/// Copies that nobody reads, in a row, before the guess is dropped.
const MAX_MISSES: u8 = 2;

/// What is known of the host's habit of reading one storage.
#[derive(Default)]
pub(super) struct ReadHistory {
    written_by_kernel: bool,
    mirror: Option<Mirror>,
}

struct Mirror {
    range: Range<u64>,
    /// Allocated at the first copy, since many buffers are read only once.
    bytes: Option<HostSpan>,
    state: State,
    misses: u8,
}

#[derive(PartialEq)]
enum State {
    Stale,
    /// Stale, and listed to be copied with the open batch.
    Due,
    /// Equal to the storage, once the readbacks recorded so far have run.
    Current,
}

impl ReadHistory {
    /// Notes a write, and says whether the storage has just become due for a copy.
    pub fn written(&mut self, by_kernel: bool) -> bool {
        self.written_by_kernel = by_kernel;
        let Some(mirror) = self.mirror.as_mut().filter(|mirror| mirror.state != State::Due) else { return false };
        mirror.state = if by_kernel { State::Due } else { State::Stale };
        by_kernel
    }
}

impl Engine {
    /// Serves a download from the copy made ahead if there is one, and otherwise learns from it.
    pub(super) fn download_from_mirror(&mut self, storage: u64, ends: &Endpoints) -> bool {
        let len = volume(ends.extent);
        if len > MAX_BYTES || !ends.layout.is_packed(ends.extent) {
            return false;
        }
        let wanted = ends.layout.offset..ends.layout.offset + len;
        let history = &mut self.resident(storage).history;
        let covers = |mirror: &&mut Mirror| mirror.range.start <= wanted.start && wanted.end <= mirror.range.end;
        let Some(mirror) = history.mirror.as_mut().filter(covers) else {
            if history.written_by_kernel {
                history.mirror = Some(Mirror { range: wanted, bytes: None, state: State::Stale, misses: 0 });
            }
            return false;
        };
        mirror.misses = 0;
        let Some(bytes) = mirror.bytes.as_ref().filter(|_| mirror.state == State::Current) else {
            mirror.state = State::Stale;
            return false;
        };
        let source = Source::Mirror(bytes.slice(wanted.start - mirror.range.start, len));
        self.open.add_readback(Readback {
            source,
            host: ends.host.clone(),
            layout: ends.host_layout,
            extent: ends.extent,
        });
        true
    }

    /// Ends the open batch with the copies that are due.
    pub(super) fn record_prefetches(&mut self) {
        while let Some(storage) = self.prefetch.pop() {
            let Some(resident) = self.residents.get_mut(&storage) else { continue };
            let Some(mirror) = resident.history.mirror.take_if(|mirror| mirror.state == State::Due) else { continue };
            if mirror.misses < MAX_MISSES {
                self.resident(storage).history.mirror = self.refresh(storage, mirror);
            }
        }
    }

    fn refresh(&mut self, storage: u64, mirror: Mirror) -> Option<Mirror> {
        let len = mirror.range.end - mirror.range.start;
        let host = mirror.bytes.or_else(|| HostSpan::zeroed(len).ok())?;
        let view = self.view(storage);
        let source = Source::Staged(self.stage_download(&view, mirror.range.start, len).ok()?);
        self.open.add_readback(Readback { source, host: host.clone(), layout: Layout::linear(0), extent: [len, 1, 1] });
        Some(Mirror { range: mirror.range, bytes: Some(host), state: State::Current, misses: mirror.misses + 1 })
    }
}
