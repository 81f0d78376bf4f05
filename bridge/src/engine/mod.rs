//! The job queue of one device: recording jobs into batches, submitting those, and retiring them.

mod batch;
mod blit;
mod dispatch;
mod prefetch;
mod recorder;
mod residency;
mod staging;
mod transfer;

use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use self::batch::{Batch, Completion};
use self::recorder::Recorder;
use self::residency::{Eviction, Resident};
use self::staging::Staging;
use crate::clock::Timeline;
use crate::pipeline::Compiler;
use crate::pool::Pool;
use crate::signals::Signals;
use crate::vulkan::TimelineSemaphore;
use crate::{Accounts, BatchWatcher, Error, Job, Observer, Op, Settings, Stage};

/// A batch is full at this many steps. More would gain nothing, and delay the first of them.
const BATCH_STEPS: u32 = 256;
/// Metal caps open command buffers, and each batch pins a staging chunk or two.
const MAX_BATCHES: usize = 64;
/// Work worth a submission of its own if the GPU is idle. A small step weighs 1.
const MIN_SUBMIT_COST: u64 = 32;
/// While the GPU is busy, ask whether it still is once in this many steps.
const STEPS_PER_POLL: u32 = 16;

/// Why a step did not get recorded.
enum RecordError {
    /// It needs earlier work to retire, and will be tried again.
    Stalled,
    Failed(Error),
}

impl From<Error> for RecordError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type RecordResult<T = ()> = Result<T, RecordError>;

/// What must be notified or dropped, but not under the engine's lock.
pub(crate) enum Deferred {
    Observer(Arc<dyn Observer>),
    Drop(Arc<dyn Observer>),
    Job(Box<Job>),
}

/// The last job to have reached each stage.
#[derive(Default)]
pub(crate) struct Tickets {
    pub issued: u64,
    pub recorded: u64,
    /// Jobs up to here are submitted as soon as they are recorded.
    pub flushed: u64,
    pub submitted: u64,
    pub retired: u64,
    /// Not a ticket: the signals' epoch when it was last acted on.
    pub epoch: u64,
}

/// How much of the job at the head of the queue is recorded.
#[derive(Default)]
struct Cursor {
    begun: bool,
    op: usize,
    bytes: u64,
}

pub(crate) struct Engine {
    device: wgpu::Device,
    signals: Arc<Signals>,
    compiler: Arc<Compiler>,
    pub tickets: Tickets,
    pending: VecDeque<Box<Job>>,
    cursor: Cursor,
    recorder: Recorder,
    open: Batch,
    in_flight: VecDeque<Batch>,
    pub retired_serial: u64,
    deferred: Vec<Deferred>,
    timeline: Timeline,
    watcher: Option<BatchWatcher>,
    uploads: Staging,
    downloads: Staging,
    pool: Pool<wgpu::Buffer>,
    residents: FxHashMap<u64, Resident>,
    /// Counts steps. A resident with the current count is needed by the step being recorded.
    use_count: u64,
    eviction: Option<Eviction>,
    /// Storages to prefetch when the open batch is submitted.
    prefetch: Vec<u64>,
    bindings: dispatch::Bindings,
    blitters: blit::Blitters,
    /// Notified if the device is lost.
    pub loss_observers: Vec<Weak<dyn Observer>>,
    allocations: u64,
    pub failure_period: u64,
}

/// Runs wgpu's callbacks. wgpu panics here if the device is lost.
pub(crate) fn poll_device(device: &wgpu::Device, signals: &Signals, how: wgpu::PollType) {
    if signals.check().is_ok() && catch_unwind(AssertUnwindSafe(|| device.poll(how))).is_err() {
        signals.set_lost("the driver failed while it was polled".into());
    }
}

impl Engine {
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        semaphore: Option<Arc<TimelineSemaphore>>,
        signals: Arc<Signals>,
        compiler: Arc<Compiler>,
        settings: &Settings,
    ) -> Self {
        Self {
            timeline: Timeline::new(queue.get_timestamp_period()),
            recorder: Recorder::new(device.clone(), queue, semaphore),
            uploads: Staging::new(wgpu::MapMode::Write),
            downloads: Staging::new(wgpu::MapMode::Read),
            blitters: blit::Blitters::new(&device),
            device,
            signals,
            compiler,
            tickets: Tickets::default(),
            pending: VecDeque::new(),
            cursor: Cursor::default(),
            open: Batch::new(1),
            in_flight: VecDeque::new(),
            retired_serial: 0,
            deferred: Vec::new(),
            pool: Pool::new(settings.budget),
            watcher: settings.batch_watcher.clone(),
            residents: FxHashMap::default(),
            use_count: 0,
            eviction: None,
            prefetch: Vec::new(),
            bindings: Default::default(),
            loss_observers: Vec::new(),
            allocations: 0,
            failure_period: 0,
        }
    }

    pub fn enqueue(&mut self, job: &mut Job) -> u64 {
        self.tickets.issued += 1;
        if self.pending.is_empty() && self.signals.check().is_ok() && self.record(job) {
            self.submit_if_worthwhile();
        } else {
            self.pending.push_back(Box::new(mem::take(job)));
            if self.pending.len() == 1 {
                self.advance();
            }
        }
        self.tickets.issued
    }

    pub fn flush(&mut self, ticket: u64) {
        self.tickets.flushed = self.tickets.flushed.max(ticket);
        self.advance();
    }

    /// Retires, records and submits all that can be.
    pub fn advance(&mut self) {
        self.tickets.epoch = self.signals.epoch.load(Ordering::Acquire);
        if let Err(error) = self.signals.check() {
            return self.abandon(&error);
        }
        self.retire();
        loop {
            let retired_before = self.retired_serial;
            while let Some(job) = self.pending.pop_front() {
                if !self.record(&job) {
                    self.pending.push_front(job);
                    break;
                }
                self.deferred.push(Deferred::Job(job));
            }
            // A stalled job waits for earlier work, so that work must be on its way.
            if !self.pending.is_empty() || self.tickets.flushed > self.tickets.submitted {
                self.submit();
            }
            self.retire();
            if self.retired_serial == retired_before {
                return;
            }
        }
    }

    /// Records as much of the head job as possible, and says whether that was all of it.
    fn record(&mut self, job: &Job) -> bool {
        let result = match self.record_ops(job) {
            Err(RecordError::Stalled) => return false,
            Err(RecordError::Failed(error)) => Err(error),
            Ok(()) => Ok(()),
        };
        if let (Err(_), Some(observer)) = (&result, &job.on_failure) {
            self.open.completions.push(Completion::Finish(observer.clone(), result.clone()));
        }
        if let Some(observer) = &job.observer {
            if job.timed {
                self.stamp(observer, Stage::Ended);
            }
            self.open.completions.push(Completion::Finish(observer.clone(), result));
        }
        self.cursor = Cursor::default();
        self.tickets.recorded += 1;
        true
    }

    fn record_ops(&mut self, job: &Job) -> RecordResult {
        if !self.cursor.begun {
            self.begin_step()?;
            if let Some(observer) = job.observer.as_ref().filter(|_| job.timed) {
                // Moving buffers in is no part of the time that a kernel takes.
                if let Some(op @ Op::Dispatch(_)) = job.ops.first() {
                    self.make_resident(op)?;
                }
                self.stamp(observer, Stage::Started);
            }
            self.cursor.begun = true;
        }
        while let Some(op) = job.ops.get(self.cursor.op) {
            if self.cursor.op > 0 {
                self.begin_step()?;
            }
            self.record_op(op, job)?;
            self.cursor = Cursor { begun: true, op: self.cursor.op + 1, bytes: 0 };
        }
        Ok(())
    }

    fn record_op(&mut self, op: &Op, job: &Job) -> RecordResult {
        if !matches!(op, Op::Evict(_)) {
            self.make_resident(op)?;
        }
        match op {
            Op::Dispatch(dispatch) => self.dispatch(dispatch, job.observer.as_ref()),
            Op::Upload(transfer) => self.upload(transfer),
            Op::Download(transfer) => self.download(transfer),
            Op::Copy { from, source, to, target, extent } => {
                let (from, to) = (self.view(from.id), self.view_for_writing(to.id));
                self.copy(&from, *source, &to, *target, *extent)
            }
            Op::Fill { storage, layout, extent, pattern } => {
                let to = self.view_for_writing(storage.id);
                self.fill(&to, *layout, *extent, *pattern)
            }
            Op::Fetch(_) => Ok(()),
            Op::Evict(storage) => self.evict(storage.id),
            Op::Await(migration) => Ok(migration.result.get().ok_or(RecordError::Stalled)?.clone()?),
        }
    }

    /// Makes room in the open batch for one more step.
    fn begin_step(&mut self) -> RecordResult {
        if (self.open.steps >= BATCH_STEPS || self.recorder.is_full()) && !self.submit() {
            return Err(RecordError::Stalled);
        }
        self.open.steps += 1;
        self.open.cost += 1;
        Ok(())
    }

    /// Keeps an idle GPU fed. Small steps are held back, since a wait or a read usually follows and can share their
    /// submission; the progress thread submits them if nothing does.
    fn submit_if_worthwhile(&mut self) {
        if self.open.cost < MIN_SUBMIT_COST {
            return;
        }
        if !self.in_flight.is_empty() && self.open.steps.is_multiple_of(STEPS_PER_POLL) {
            poll_device(&self.device, &self.signals, wgpu::PollType::Poll);
            self.retire();
        }
        if self.in_flight.is_empty() {
            self.submit();
        }
    }

    /// Fails everything, on a device that is gone.
    fn abandon(&mut self, error: &Error) {
        let open = mem::replace(&mut self.open, Batch::new(0));
        let batches = mem::take(&mut self.in_flight);
        for completion in batches.into_iter().chain([open]).flat_map(|batch| batch.completions) {
            match completion {
                Completion::Finish(observer, _) => self.finish(observer, Err(error.clone())),
                Completion::Stamp(observer, ..) | Completion::Report(observer, _) => {
                    self.deferred.push(Deferred::Drop(observer))
                }
                Completion::Readback(_) => {}
            }
        }
        for mut job in mem::take(&mut self.pending) {
            if let Some(observer) = job.observer.take() {
                self.finish(observer, Err(error.clone()));
            }
            self.deferred.push(Deferred::Job(job));
        }
        self.deferred
            .extend(self.loss_observers.drain(..).filter_map(|observer| observer.upgrade()).map(Deferred::Observer));
        let last = self.tickets.issued;
        self.tickets = Tickets { recorded: last, flushed: last, submitted: last, retired: last, ..self.tickets };
        self.retired_serial = u64::MAX;
    }

    fn finish(&mut self, observer: Arc<dyn Observer>, result: Result<(), Error>) {
        observer.finished(result);
        self.deferred.push(Deferred::Observer(observer));
    }

    pub fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    pub fn take_deferred(&mut self) -> Vec<Deferred> {
        mem::take(&mut self.deferred)
    }

    /// Whether jobs are held up that a retiring batch would let through.
    #[cfg(not(target_family = "wasm"))]
    pub fn is_stalled(&self) -> bool {
        !self.pending.is_empty() || self.tickets.flushed > self.tickets.submitted
    }

    pub fn accounts(&self) -> Accounts {
        let staging = self.uploads.bytes + self.downloads.bytes + self.bindings.bytes() + self.recorder.bytes();
        Accounts { staging, ..self.pool.accounts(self.retired_serial) }
    }

    pub fn trim(&mut self) {
        self.free_idle_while(|_| true);
        self.uploads.trim(&mut self.bindings);
        self.downloads.trim(&mut self.bindings);
    }
}
