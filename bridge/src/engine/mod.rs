//! The job queue of one device: recording jobs into batches, submitting those, and retiring them.
//!
//! Each part owns its state and uses only the parts below it: `dispatch`, `residency`, `textures` and `transfer`,
//! `stream`, `prefetch` and `reports`, `encoder`, `blit` and `staging`, `recorder`, `repeats`, `commands` and `schedule`.

mod batch;
mod bind_groups;
mod blit;
mod commands;
mod dispatch;
mod early_reads;
mod encoder;
mod error;
mod prefetch;
mod recorder;
mod repeats;
mod reports;
mod residency;
mod schedule;
mod staging;
mod stream;
mod textures;
mod timestamps;
mod transfer;

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use self::batch::Completion;
pub(crate) use self::batch::Deferred;
use self::blit::Blitter;
use self::dispatch::Dispatcher;
use self::early_reads::EarlyReads;
use self::encoder::Encoder;
use self::error::{RecordError, RecordResult};
use self::recorder::Recorder;
use self::residency::{Residency, Usage};
use self::stream::{Stream, Tickets};
use self::transfer::Endpoints;
use crate::clock::Timeline;
use crate::pacing::{Load, Pacing};
use crate::pipeline::Compiler;
use crate::signals::Signals;
use crate::vulkan::TimelineSemaphore;
use crate::{Accounts, BatchRecord, BatchWatcher, Error, HostSpan, Job, Observer, Op, Settings, Stage, Storage, now};

/// Work worth a submission of its own if the GPU is idle. A small step costs 1.
const MIN_SUBMIT_COST: u64 = 32;
/// While the GPU is busy, ask whether it still is once in this many steps.
const STEPS_PER_POLL: u32 = 16;

/// How much of the job at the head of the queue is recorded.
#[derive(Default)]
struct Cursor {
    begun: bool,
    op: usize,
    /// The bytes or work-groups of that operation.
    done: u64,
}

pub(crate) struct Engine {
    stream: Stream,
    residency: Residency,
    pacing: Pacing,
    early_reads: EarlyReads,
    /// Jobs that could not be recorded yet.
    pending: VecDeque<Box<Job>>,
    cursor: Cursor,
    deferred: Vec<Deferred>,
    watcher: Option<BatchWatcher>,
    loss_observers: Vec<Weak<dyn Observer>>,
    /// When a batch last retired.
    retired_at: u64,
    /// The signals' epoch when it was last acted on.
    pub epoch: u64,
}

impl Engine {
    pub fn new(
        (device, queue): (wgpu::Device, wgpu::Queue),
        semaphore: Option<Arc<TimelineSemaphore>>,
        signals: Arc<Signals>,
        compiler: Arc<Compiler>,
        pacing: Pacing,
        settings: &Settings,
    ) -> Self {
        let (timeline, blitter) = (Timeline::new(queue.get_timestamp_period()), Blitter::new(&device, compiler));
        Self {
            stream: Stream::new(signals, Encoder::new(Recorder::new(device, queue, semaphore), blitter), timeline),
            residency: Residency::new(),
            pacing,
            early_reads: EarlyReads::default(),
            pending: VecDeque::new(),
            cursor: Cursor::default(),
            deferred: Vec::new(),
            watcher: settings.batch_watcher.clone(),
            loss_observers: Vec::new(),
            retired_at: 0,
            epoch: 0,
        }
    }

    pub fn enqueue(&mut self, job: &mut Job) -> u64 {
        self.stream.tickets.issued += 1;
        if self.pending.is_empty() && self.stream.signals.check().is_ok() && self.record(job) {
            self.submit_if_worthwhile();
        } else {
            self.pending.push_back(Box::new(mem::take(job)));
            if self.pending.len() == 1 {
                self.advance();
            }
        }
        self.stream.tickets.issued
    }

    /// Uploads a new storage's contents straight from `contents`, if that takes no waiting and moves nothing out.
    pub fn preload(&mut self, storage: &Storage, contents: &HostSpan) -> bool {
        let has_room = self.pending.is_empty() && self.stream.encoder.has_room_to_upload(contents.size());
        if !has_room || self.stream.begin_step().is_err() {
            return false;
        }
        let Some(uploaded) = self.residency.preload(&mut self.stream, storage, contents) else { return false };
        self.enqueue(&mut Job::default());
        uploaded.is_ok()
    }

    pub fn flush(&mut self, ticket: u64) {
        let ticket = if self.early_reads.asked_for(ticket) { self.stream.tickets.recorded } else { ticket };
        self.stream.tickets.flushed = self.stream.tickets.flushed.max(ticket);
        self.advance();
    }

    /// Retires, records and submits all that can be.
    pub fn advance(&mut self) {
        self.epoch = self.stream.signals.epoch.load(Ordering::Acquire);
        if let Err(error) = self.stream.signals.check() {
            return self.abandon(&error);
        }
        self.retire();
        loop {
            let retired_before = self.stream.retired_serial;
            while let Some(job) = self.pending.pop_front() {
                if !self.record(&job) {
                    self.pending.push_front(job);
                    break;
                }
                self.deferred.push(Deferred::Job(job));
            }
            // A stalled job waits for earlier work, so that work must be on its way.
            if self.is_stalled() {
                self.submit();
            }
            self.retire();
            if self.stream.retired_serial == retired_before {
                return;
            }
        }
    }

    /// Uses a waiting thread's time for the batch that should come next.
    #[cfg(not(target_family = "wasm"))]
    pub fn encode_ahead(&mut self) {
        self.stream.encoder.recorder.encode_ahead();
    }

    /// Submits the open batch, unless too many are in flight.
    pub fn submit(&mut self) {
        // A later `advance` tries again.
        drop(self.stream.submit());
    }

    fn retire(&mut self) {
        // Batches that are seen to end together can only be timed together.
        let mut busy: Option<(u64, Load)> = None;
        while let Some(batch) = self.stream.retire_next(&mut self.deferred) {
            if let Some(watcher) = self.watcher.as_ref().filter(|_| batch.has_work) {
                let (submitted, steps) = (batch.submitted_at, batch.steps);
                watcher(&BatchRecord { submitted, retired: now(), steps, accounts: self.accounts() });
            }
            match &mut busy {
                Some((_, load)) => load.merge(batch.load),
                None => busy = Some((batch.submitted_at.max(self.retired_at), batch.load)),
            }
        }
        if let Some((since, load)) = busy {
            self.retired_at = now();
            load.learn(self.retired_at - since);
        }
        self.residency.free_excess(&mut self.stream);
    }

    /// Records as much of the head job as possible, and says whether that was all of it.
    fn record(&mut self, job: &Job) -> bool {
        let result = match self.record_ops(job) {
            Err(RecordError::Stalled) => return false,
            Err(RecordError::Failed(error)) => Err(error),
            Ok(()) => Ok(()),
        };
        let encoder = &mut self.stream.encoder;
        if let (Err(_), Some(observer)) = (&result, &job.on_failure) {
            encoder.batch.completions.push(Completion::Finish(observer.clone(), result.clone()));
        }
        if let Some(observer) = &job.observer {
            if job.timed {
                encoder.stamp(observer, Stage::Ended);
            }
            encoder.batch.completions.push(Completion::Finish(observer.clone(), result));
        }
        self.cursor = Cursor::default();
        self.stream.tickets.recorded += 1;
        self.early_reads.recorded(job, self.stream.tickets.recorded);
        true
    }

    fn record_ops(&mut self, job: &Job) -> RecordResult {
        if !self.cursor.begun {
            if let Some(dispatch) = job.ops.iter().find_map(Op::dispatch) {
                dispatch.pipeline.validation.get().ok_or(RecordError::Stalled)?.map_err(Error::Pipeline)?;
                if !self.stream.is_holding() && self.early_reads.splits_before_launch(&self.stream.tickets) {
                    // If that stalls, the batch runs on.
                    drop(self.stream.close(self.early_reads.spare_launches()));
                    self.stream.release_unless_worth_holding();
                }
            }
            self.begin_step(job.ops.first())?;
            if let Some(observer) = job.observer.as_ref().filter(|_| job.timed) {
                // Moving buffers in is no part of the time that a kernel takes.
                if let Some(op) = job.ops.first().filter(|op| op.dispatch().is_some()) {
                    self.residency.make_resident(&mut self.stream, op)?;
                }
                self.stream.encoder.stamp(observer, Stage::Started);
            }
            self.cursor.begun = true;
        }
        while let Some(op) = job.ops.get(self.cursor.op) {
            if self.cursor.op > 0 {
                self.begin_step(Some(op))?;
            }
            self.record_op(op, job)?;
            self.cursor = Cursor { begun: true, op: self.cursor.op + 1, done: 0 };
        }
        Ok(())
    }

    /// Makes room in the open batch for one more operation, and for the time that it should take.
    fn begin_step(&mut self, op: Option<&Op>) -> RecordResult {
        if op.is_some_and(|op| !self.pacing.has_time_for(&self.stream.encoder.batch.load, op)) {
            // A batch that has ended may replace a guess with a measurement.
            self.stream.poll();
            self.retire();
            self.stream.submit()?;
        }
        self.stream.begin_step()
    }

    fn record_op(&mut self, op: &Op, job: &Job) -> RecordResult {
        let Self { stream, residency, pacing, cursor: Cursor { done, .. }, .. } = self;
        if !matches!(op, Op::Evict(_)) {
            residency.make_resident(stream, op)?;
        }
        let observer = job.observer.as_ref();
        match op {
            Op::Dispatch(dispatch) => Dispatcher { stream, residency, pacing, observer }.record(dispatch),
            Op::SplitDispatch(dispatch, split) => {
                Dispatcher { stream, residency, pacing, observer }.record_split(dispatch, split, done)
            }
            Op::Upload(transfer) => {
                let ends = Endpoints::of(residency.view(stream, transfer.storage.id, Usage::TransferWrite), transfer);
                let uploaded = ends.upload(stream, done);
                if matches!(uploaded, Err(RecordError::Failed(_))) && transfer.covers_storage() {
                    // The block may have been left uncleared for this upload, and hold another buffer's bytes.
                    stream.encoder.recorder.encoder().clear_buffer(&ends.device.buffer, 0, None);
                }
                uploaded
            }
            Op::Download(transfer) => {
                let storage = transfer.storage.id;
                let ends = Endpoints::of(residency.view(stream, storage, Usage::Read), transfer);
                match ends.download_prefetched(stream, storage, residency.is_written_by_kernel(storage)) {
                    true => Ok(()),
                    false => ends.download(stream, done),
                }
            }
            Op::Copy { from, source, to, target, extent } => {
                let from = residency.view(stream, from.id, Usage::Read);
                let to = residency.view(stream, to.id, Usage::TransferWrite);
                stream.encoder.copy((&from, *source), (&to, *target), *extent)?;
                stream.encoder.batch.load.add_copy(*extent);
                Ok(())
            }
            Op::Fill { storage, layout, extent, pattern } => {
                let to = residency.view(stream, storage.id, Usage::TransferWrite);
                stream.encoder.fill((&to, *layout), *extent, *pattern)?;
                stream.encoder.batch.load.add_copy(*extent);
                Ok(())
            }
            Op::HostCopy { from, to } => transfer::copy_on_host(stream, from, to),
            Op::Fetch(_) => Ok(()),
            Op::Evict(storage) => residency.evict(stream, storage.id),
            Op::Await(migration) => Ok(migration.result.get().ok_or(RecordError::Stalled)?.clone()?),
        }
    }

    /// Keeps an idle GPU fed. Small steps are held back, since a wait or a read usually follows and can share their
    /// submission; the progress thread submits them if nothing does.
    fn submit_if_worthwhile(&mut self) {
        self.stream.release_unless_worth_holding();
        if self.stream.encoder.recorder.cost < MIN_SUBMIT_COST {
            return;
        }
        let may_poll = self.stream.encoder.batch.steps.is_multiple_of(STEPS_PER_POLL);
        if self.stream.batches_in_flight() > 0 && may_poll && !self.stream.encoder.recorder.is_known_busy() {
            self.stream.poll();
            self.retire();
        }
        if self.stream.batches_in_flight() == 0 {
            self.submit();
        }
    }

    /// Fails everything, on a device that is lost.
    fn abandon(&mut self, error: &Error) {
        self.stream.abandon(error, &mut self.deferred);
        for mut job in mem::take(&mut self.pending) {
            self.deferred.extend(job.observer.take().map(|observer| Deferred::finished(observer, Err(error.clone()))));
            self.deferred.push(Deferred::Job(job));
        }
        let observers = self.loss_observers.drain(..).filter_map(|observer| observer.upgrade());
        self.deferred.extend(observers.map(Deferred::Observer));
    }

    pub fn on_loss(&mut self, observer: Weak<dyn Observer>) {
        if self.loss_observers.len() == self.loss_observers.capacity() {
            self.loss_observers.retain(|known| known.strong_count() > 0);
        }
        self.loss_observers.push(observer);
    }

    pub fn tickets(&self) -> Tickets {
        self.stream.tickets
    }

    /// The last job for which [`flush`](Self::flush) would do nothing.
    pub fn needs_no_flush(&self) -> u64 {
        let Tickets { flushed, submitted, .. } = self.stream.tickets;
        flushed.max(self.early_reads.latest().map_or(submitted, |read| submitted.min(read - 1)))
    }

    pub fn retired_serial(&self) -> u64 {
        self.stream.retired_serial
    }

    pub fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    pub fn take_deferred(&mut self) -> Vec<Deferred> {
        mem::take(&mut self.deferred)
    }

    /// Whether jobs are held up that a retiring batch would let through.
    pub fn is_stalled(&self) -> bool {
        !self.pending.is_empty() || self.stream.tickets.flushed > self.stream.tickets.submitted
    }

    /// What to wait for to get the next batch retired.
    #[cfg(not(target_family = "wasm"))]
    pub fn oldest_submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.stream.oldest_submission()
    }

    pub fn start_accounts(&mut self, budget: Option<u64>) {
        self.trim();
        self.residency.start_accounts(budget);
    }

    pub fn accounts(&self) -> Accounts {
        self.residency.accounts(&self.stream)
    }

    pub fn release(&mut self, storages: impl IntoIterator<Item = u64>) {
        self.residency.release(&mut self.stream, storages);
    }

    pub fn trim(&mut self) {
        self.residency.trim(&mut self.stream);
    }

    pub fn fail_allocations(&mut self, period: u64) {
        self.residency.failure_period = period;
    }

    pub fn skip_timestamps_of_empty_passes(&mut self) {
        self.stream.encoder.recorder.skips_empty_passes = true;
    }
}
