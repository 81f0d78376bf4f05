//! Copying ahead: a small range that the host read after a kernel wrote it will likely be read after the next one.
//!
//! The copy rides in the kernel's own submission, and the read that follows costs no trip to the GPU.

use std::ops::Range;

use super::Engine;
use super::batch::{Delivery, Source};
use super::transfer::Route;
use crate::window::volume;
use crate::{HostSpan, Layout};

const MOST_BYTES: u64 = 64 << 10;
/// Copies that nobody reads, in a row, before the guess is dropped.
const MOST_MISSES: u8 = 2;

/// What is known of the host's habit of reading one storage.
#[derive(Default)]
pub(super) struct Habit {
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
    /// Equal to the storage, once the deliveries recorded so far have run.
    Current,
}

impl Habit {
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
    pub(super) fn download_from_mirror(&mut self, storage: u64, route: &Route) -> bool {
        let len = volume(route.extent);
        if len > MOST_BYTES || !route.layout.is_packed(route.extent) {
            return false;
        }
        let wanted = route.layout.offset..route.layout.offset + len;
        let habit = &mut self.resident(storage).habit;
        let covers = |mirror: &&mut Mirror| mirror.range.start <= wanted.start && wanted.end <= mirror.range.end;
        let Some(mirror) = habit.mirror.as_mut().filter(covers) else {
            if habit.written_by_kernel {
                habit.mirror = Some(Mirror { range: wanted, bytes: None, state: State::Stale, misses: 0 });
            }
            return false;
        };
        mirror.misses = 0;
        let Some(bytes) = mirror.bytes.as_ref().filter(|_| mirror.state == State::Current) else {
            mirror.state = State::Stale;
            return false;
        };
        let source = Source::Mirror(bytes.slice(wanted.start - mirror.range.start, len));
        self.open.deliver(Delivery {
            source,
            host: route.host.clone(),
            layout: route.host_layout,
            extent: route.extent,
        });
        true
    }

    /// Ends the open batch with the copies that are due.
    pub(super) fn copy_ahead(&mut self) {
        while let Some(storage) = self.ahead.pop() {
            let Some(resident) = self.residents.get_mut(&storage) else { continue };
            let Some(mirror) = resident.habit.mirror.take_if(|mirror| mirror.state == State::Due) else { continue };
            if mirror.misses < MOST_MISSES {
                self.resident(storage).habit.mirror = self.refresh(storage, mirror);
            }
        }
    }

    fn refresh(&mut self, storage: u64, mirror: Mirror) -> Option<Mirror> {
        let len = mirror.range.end - mirror.range.start;
        let host = mirror.bytes.or_else(|| HostSpan::zeroed(len).ok())?;
        let view = self.view(storage);
        let source = Source::Staged(self.stage_download(&view, mirror.range.start, len).ok()?);
        self.open.deliver(Delivery { source, host: host.clone(), layout: Layout::linear(0), extent: [len, 1, 1] });
        Some(Mirror { range: mirror.range, bytes: Some(host), state: State::Current, misses: mirror.misses + 1 })
    }
}
