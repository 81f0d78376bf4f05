//! One submission, and what the host does when it retires.

use std::ops::Range;
use std::sync::Arc;

use super::staging::{Chunk, Staged};
use crate::clock::Timeline;
use crate::pacing::Load;
use crate::signals::Validation;
use crate::{Error, Extent, HostSpan, Job, Layout, Observer, Stage, now};

/// A batch is full at this many steps. More would gain nothing, and delay the first of them.
pub(super) const MAX_STEPS: u32 = 256;

/// Something for the host to do, in order, once the GPU has finished a batch.
pub(super) enum Completion {
    Readback(Readback),
    /// With its place among the batch's reports.
    Report(Arc<dyn Observer>, Range<usize>),
    /// With the number of the batch's timestamp, if the device has them.
    Stamp(Arc<dyn Observer>, Stage, Option<u32>),
    Finish(Arc<dyn Observer>, Result<(), Error>),
}

/// Packed bytes to spread over a box of host memory.
pub(super) struct Readback {
    pub source: Source,
    pub host: HostSpan,
    pub layout: Layout,
    pub extent: Extent,
}

pub(super) enum Source {
    Staged(Staged),
    /// Only the bytes that differ from a baseline.
    Changes(Staged, HostSpan),
    /// Bytes that an earlier readback prefetched.
    Mirror(HostSpan),
}

/// What must be notified or dropped, but not under the engine's lock.
pub(crate) enum Deferred {
    Observer(Arc<dyn Observer>),
    Drop(Arc<dyn Observer>),
    Job(Box<Job>),
}

impl Deferred {
    /// Gives an observer its job's result now, and leaves the notification for later.
    pub(super) fn finished(observer: Arc<dyn Observer>, result: Result<(), Error>) -> Self {
        observer.finished(result);
        Self::Observer(observer)
    }
}

#[derive(Default)]
pub(super) struct Batch {
    pub serial: u64,
    pub steps: u32,
    pub load: Load,
    pub completions: Vec<Completion>,
    pub uploads: Vec<Chunk>,
    pub downloads: Vec<Chunk>,
    /// The host addresses that its readbacks will write, and the smallest range that holds them all.
    readback_ranges: Vec<Range<usize>>,
    readback_hull: Option<Range<usize>>,
    pub last_ticket: u64,
    /// `None` in a browser, and for a batch with no work.
    pub submission: Option<wgpu::SubmissionIndex>,
    /// Whether it gave the GPU commands. One that did not retires with the one before it.
    pub has_work: bool,
    pub validation: Validation,
    pub submitted_at: u64,
    pub timestamps: Option<Staged>,
    pub reports: Option<Staged>,
}

impl Batch {
    pub fn new(serial: u64) -> Self {
        Self { serial, ..Self::default() }
    }

    pub fn add_readback(&mut self, readback: Readback) {
        let range = readback.host.addresses(readback.layout, readback.extent);
        let hull = self.readback_hull.get_or_insert_with(|| range.clone());
        *hull = hull.start.min(range.start)..hull.end.max(range.end);
        self.readback_ranges.push(range);
        self.completions.push(Completion::Readback(readback));
    }

    /// Whether it will write into these host addresses.
    pub fn has_readback_into(&self, addresses: &Range<usize>) -> bool {
        let overlaps = |other: &Range<usize>| other.start < addresses.end && addresses.start < other.end;
        self.readback_hull.as_ref().is_some_and(overlaps) && self.readback_ranges.iter().any(overlaps)
    }

    pub fn is_done(&self, fence: u64) -> bool {
        (!self.has_work || fence >= self.serial)
            && self.uploads.iter().chain(&self.downloads).all(Chunk::is_mapped)
            && self.validation.get().is_some()
    }

    /// Delivers the results of a batch that is done. An error means that the GPU did not run it.
    pub fn complete(&mut self, timeline: &mut Timeline, deferred: &mut Vec<Deferred>) -> Result<(), String> {
        self.validation.get().transpose()?;
        if self.completions.is_empty() {
            return Ok(());
        }
        let views: Result<Vec<_>, _> = self.downloads.iter().map(Chunk::read).collect();
        let views = views.map_err(|error| error.to_string())?;
        let staged = |staged: &Staged| &views[staged.chunk][staged.bytes.clone()];
        let reports = self.reports.as_ref().map(staged).unwrap_or_default();
        let retired_at = now();
        let mut times: Vec<u64> = self.timestamps.as_ref().map(staged).map_or(vec![], bytemuck::pod_collect_to_vec);
        let is_end = |index: usize| {
            let ends_there =
                |it: &Completion| matches!(*it, Completion::Stamp(_, Stage::Ended, Some(at)) if at as usize == index);
            self.completions.iter().any(ends_there)
        };
        timeline.place(&mut times, is_end, self.submitted_at, retired_at);
        for completion in self.completions.drain(..) {
            match completion {
                Completion::Readback(Readback { source, host, layout, extent }) => match &source {
                    Source::Staged(source) => host.scatter(layout, extent, staged(source)),
                    Source::Changes(source, baseline) => host.merge(layout, extent, staged(source), baseline),
                    // SAFETY: only readbacks write a mirror, and they run one at a time under the engine's lock.
                    Source::Mirror(mirror) => host.scatter(layout, extent, unsafe { mirror.bytes() }),
                },
                Completion::Report(observer, report) => {
                    observer.reported(&reports[report]);
                    deferred.push(Deferred::Drop(observer));
                }
                Completion::Stamp(observer, stage, index) => {
                    let by_host = if stage == Stage::Started { self.submitted_at } else { retired_at };
                    let by_gpu = index.and_then(|index| times.get(index as usize).copied());
                    observer.reached(stage, by_gpu.unwrap_or(by_host));
                    deferred.push(Deferred::Drop(observer));
                }
                Completion::Finish(observer, result) => deferred.push(Deferred::finished(observer, result)),
            }
        }
        Ok(())
    }

    /// Fails its jobs, on a device that is lost.
    pub fn abandon(self, error: &Error, deferred: &mut Vec<Deferred>) {
        deferred.extend(self.completions.into_iter().filter_map(|completion| match completion {
            Completion::Finish(observer, _) => Some(Deferred::finished(observer, Err(error.clone()))),
            Completion::Stamp(observer, ..) | Completion::Report(observer, _) => Some(Deferred::Drop(observer)),
            Completion::Readback(_) => None,
        }));
    }
}
