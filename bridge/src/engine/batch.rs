//! One submission, and what the host does when it retires.

use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::staging::{Chunk, Staged};
use super::{Deferred, Engine, MAX_BATCHES};
use crate::{BatchRecord, Error, Extent, HostSpan, Layout, Observer, Stage, now};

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
    /// A copy made ahead, by an earlier readback.
    Mirror(HostSpan),
}

pub(super) struct Batch {
    pub serial: u64,
    pub steps: u32,
    pub cost: u64,
    pub completions: Vec<Completion>,
    pub uploads: Vec<Chunk>,
    pub downloads: Vec<Chunk>,
    /// The host addresses that its readbacks will write.
    pub readback_ranges: Vec<Range<usize>>,
    last_ticket: u64,
    /// `None` for a batch with nothing for the GPU, which retires with the one before it.
    submission: Option<wgpu::SubmissionIndex>,
    submitted_at: u64,
    timestamps: Option<Staged>,
    reports: Option<Staged>,
}

impl Batch {
    pub fn new(serial: u64) -> Self {
        Self {
            serial,
            steps: 0,
            cost: 0,
            completions: Vec::new(),
            uploads: Vec::new(),
            downloads: Vec::new(),
            readback_ranges: Vec::new(),
            last_ticket: 0,
            submission: None,
            submitted_at: 0,
            timestamps: None,
            reports: None,
        }
    }

    pub fn add_readback(&mut self, readback: Readback) {
        self.readback_ranges.push(readback.host.addresses(readback.layout, readback.extent));
        self.completions.push(Completion::Readback(readback));
    }

    fn is_done(&self, fence: u64) -> bool {
        (self.submission.is_none() || fence >= self.serial)
            && self.uploads.iter().chain(&self.downloads).all(Chunk::is_mapped)
    }
}

impl Engine {
    /// Submits the open batch, unless too many are in flight. Says whether the open batch is empty now.
    pub fn submit(&mut self) -> bool {
        if self.recorder.is_empty()
            && self.open.completions.is_empty()
            && self.tickets.recorded == self.tickets.submitted
        {
            self.open.steps = 0;
            return true;
        }
        if self.in_flight.len() >= MAX_BATCHES {
            return false;
        }
        self.record_prefetches();
        self.open.reports = self.fetch_reports();
        if let Some((resolved, bytes)) = self.recorder.resolve_timestamps() {
            self.open.timestamps = self.stage_own(&resolved, bytes).ok();
        }
        let next = Batch::new(self.open.serial + 1);
        let mut batch = mem::replace(&mut self.open, next);
        if !batch.completions.is_empty() || self.watcher.is_some() {
            batch.submitted_at = now();
        }
        for completion in &batch.completions {
            if let Completion::Stamp(observer, ..) | Completion::Finish(observer, _) = completion {
                observer.reached(Stage::Submitted, batch.submitted_at);
            }
        }
        batch.uploads.iter().for_each(Chunk::unmap);
        let (signals, serial) = (self.signals.clone(), batch.serial);
        let has_work = !self.recorder.is_empty();
        batch.submission = self.recorder.submit(serial, move || {
            signals.fence.fetch_max(serial, Ordering::Release);
            signals.bump_epoch();
        });
        // In a browser no submission has an index.
        if has_work && batch.submission.is_none() && !cfg!(target_family = "wasm") {
            self.signals.set_lost("it refused a submission".into());
        }
        self.uploads.map(&batch.uploads, &self.signals);
        self.downloads.map(&batch.downloads, &self.signals);
        batch.last_ticket = self.tickets.recorded;
        self.tickets.submitted = self.tickets.recorded;
        self.in_flight.push_back(batch);
        true
    }

    /// Records the time at which the GPU gets this far.
    pub(super) fn stamp(&mut self, observer: &Arc<dyn Observer>, stage: Stage) {
        self.open.completions.push(Completion::Stamp(observer.clone(), stage, self.recorder.timestamp()));
    }

    /// Whether some batch has yet to write into these host addresses.
    pub(super) fn has_readback_into(&self, addresses: &Range<usize>) -> bool {
        let mut pending = self.in_flight.iter().chain([&self.open]).flat_map(|batch| &batch.readback_ranges);
        pending.any(|other| other.start < addresses.end && addresses.start < other.end)
    }

    /// What to wait for to get the next batch retired.
    #[cfg(not(target_family = "wasm"))]
    pub fn oldest_submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.in_flight.iter().find_map(|batch| batch.submission.clone())
    }

    pub(super) fn retire(&mut self) {
        let fence = self.signals.fence.load(Ordering::Acquire);
        // A lost device signals its fences too, but has not done the work.
        while self.signals.check().is_ok()
            && let Some(mut batch) = self.in_flight.pop_front_if(|batch| batch.is_done(fence))
        {
            if let Err(error) = self.run_completions(&mut batch) {
                self.signals.set_lost(error.to_string());
                return self.in_flight.push_front(batch);
            }
            self.uploads.recycle(batch.uploads);
            self.downloads.recycle(batch.downloads);
            self.retired_serial = batch.serial;
            self.tickets.retired = batch.last_ticket;
            if let Some(watcher) = self.watcher.as_ref().filter(|_| batch.submission.is_some()) {
                let (submitted, steps) = (batch.submitted_at, batch.steps);
                watcher(&BatchRecord { submitted, retired: now(), steps, accounts: self.accounts() });
            }
        }
        self.free_idle_while(|pool| pool.is_overfull());
    }

    fn run_completions(&mut self, batch: &mut Batch) -> Result<(), wgpu::MapRangeError> {
        if batch.completions.is_empty() {
            return Ok(());
        }
        let views: Vec<_> = batch.downloads.iter().map(Chunk::read).collect::<Result<_, _>>()?;
        let staged = |staged: &Staged| &views[staged.chunk][staged.bytes.clone()];
        let reports = batch.reports.as_ref().map(staged).unwrap_or_default();
        let retired_at = now();
        let mut times: Vec<u64> = batch.timestamps.as_ref().map(staged).map_or(vec![], bytemuck::pod_collect_to_vec);
        self.timeline.place(&mut times, batch.submitted_at, retired_at);
        for completion in batch.completions.drain(..) {
            match completion {
                Completion::Readback(Readback { source, host, layout, extent }) => match &source {
                    Source::Staged(source) => host.scatter(layout, extent, staged(source)),
                    // SAFETY: only readbacks write a mirror, and they run one at a time under the engine's lock.
                    Source::Mirror(mirror) => host.scatter(layout, extent, unsafe { mirror.bytes() }),
                },
                Completion::Report(observer, report) => {
                    observer.reported(&reports[report]);
                    self.deferred.push(Deferred::Drop(observer));
                }
                Completion::Stamp(observer, stage, index) => {
                    let by_host = if stage == Stage::Started { batch.submitted_at } else { retired_at };
                    observer
                        .reached(stage, index.and_then(|index| times.get(index as usize).copied()).unwrap_or(by_host));
                    self.deferred.push(Deferred::Drop(observer));
                }
                Completion::Finish(observer, result) => self.finish(observer, result),
            }
        }
        Ok(())
    }
}
