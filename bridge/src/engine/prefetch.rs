//! Prefetching: a small range that the host read after a kernel wrote it will likely be read after the next one.
//!
//! The copy goes in the kernel's own submission, and the read that follows costs no trip to the GPU.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::batch::{Readback, Source};
use super::bind_groups::View;
use super::encoder::Encoder;
use crate::{HostSpan, Layout};

const MAX_BYTES: u64 = 64 << 10;
/// Copies that nobody reads, in a row, before the guess is dropped.
const MAX_MISSES: u8 = 2;

#[derive(Default)]
pub(super) struct Prefetcher {
    /// By storage.
    mirrors: FxHashMap<u64, Mirror>,
    /// Storages to copy when the open batch is submitted.
    due: Vec<u64>,
}

/// The host's copy of a range of a resident storage.
struct Mirror {
    view: View,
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

impl Prefetcher {
    pub fn note_write(&mut self, storage: u64, by_kernel: bool) {
        if let Some(mirror) = self.mirrors.get_mut(&storage).filter(|mirror| mirror.state != State::Due) {
            mirror.state = if by_kernel { State::Due } else { State::Stale };
            self.due.extend(by_kernel.then_some(storage));
        }
    }

    /// The prefetched bytes for a read, if there are any. Otherwise the range is prefetched from now on, provided
    /// that a kernel was the last to write the storage.
    pub fn read(&mut self, storage: u64, view: &View, range: Range<u64>, after_kernel: bool) -> Option<HostSpan> {
        let len = range.end - range.start;
        if len > MAX_BYTES {
            return None;
        }
        let covers = |mirror: &&mut Mirror| mirror.range.start <= range.start && range.end <= mirror.range.end;
        let Some(mirror) = self.mirrors.get_mut(&storage).filter(covers) else {
            if after_kernel {
                let mirror = Mirror { view: view.clone(), range, bytes: None, state: State::Stale, misses: 0 };
                self.mirrors.insert(storage, mirror);
            }
            return None;
        };
        mirror.misses = 0;
        if mirror.state != State::Current {
            mirror.state = State::Stale;
            return None;
        }
        Some(mirror.bytes.as_ref()?.slice(range.start - mirror.range.start, len))
    }

    /// Forgets a storage that has left the device.
    pub fn forget(&mut self, storage: u64) {
        self.mirrors.remove(&storage);
    }

    /// Ends the open batch with the copies that are due.
    pub fn record(&mut self, encoder: &mut Encoder) {
        while let Some(storage) = self.due.pop() {
            if let Some(mirror) = self.mirrors.get_mut(&storage).filter(|mirror| mirror.state == State::Due)
                && (mirror.misses >= MAX_MISSES || mirror.refresh(encoder).is_none())
            {
                self.mirrors.remove(&storage);
            }
        }
    }
}

impl Mirror {
    fn refresh(&mut self, encoder: &mut Encoder) -> Option<()> {
        let len = self.range.end - self.range.start;
        let host = self.bytes.take().or_else(|| HostSpan::zeroed(len).ok())?;
        let source = Source::Staged(encoder.stage_download(&self.view, self.range.start, len).ok()?);
        let (layout, extent) = (Layout::linear(0), [len, 1, 1]);
        encoder.batch.add_readback(Readback { source, host: host.clone(), layout, extent });
        (self.bytes, self.state, self.misses) = (Some(host), State::Current, self.misses + 1);
        Some(())
    }
}
