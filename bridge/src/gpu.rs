//! An open device, shared between threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::{Mutex, MutexGuard};

use crate::engine::{Deferred, Engine};
use crate::job::Migration;
use crate::pacing::Pacing;
use crate::pipeline::Compiler;
use crate::signals::{Signals, poll_device};
use crate::vulkan::TimelineSemaphore;
use crate::{Accounts, Error, HostSpan, Job, Observer, Op, Pipeline, PipelineSource, Settings, Storage, progress};

/// A job's sequence number on its device. The default ticket precedes every job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub(crate) u64);

/// A device that runs jobs in order. Apart from `wait` and `throttle`, no method waits for the GPU.
///
/// [`enqueue`](Self::enqueue) and [`expedite`](Self::expedite) may be called with the caller's own locks held. Every
/// other method may notify observers and drop finished jobs, so must be called with none.
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    #[cfg(not(target_family = "wasm"))]
    pub(crate) is_software: bool,
    pub(crate) signals: Arc<Signals>,
    pub(crate) engine: Mutex<Engine>,
    /// It follows the engine, whose queue waits for the GPU as it is dropped.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) semaphore: Option<Arc<TimelineSemaphore>>,
    compiler: Arc<Compiler>,
    budget: OnceLock<u64>,
    pacing: Pacing,
    /// Storages that were dropped. They may be dropped anywhere, so they cannot take the engine's lock.
    released: Mutex<Vec<u64>>,
    /// The engine's state as of its last unlocking, for callers that need no more.
    pub(crate) snapshot: Snapshot,
    /// Observers up to this ticket must be notified as soon as their jobs retire.
    pub(crate) awaited: AtomicU64,
}

#[derive(Default)]
pub(crate) struct Snapshot {
    pub issued: AtomicU64,
    pub recorded: AtomicU64,
    pub flushed: AtomicU64,
    pub retired: AtomicU64,
    pub retired_serial: AtomicU64,
    pub epoch: AtomicU64,
    pub has_released: AtomicBool,
    has_deferred: AtomicBool,
}

impl Gpu {
    pub(crate) fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        pacing: Pacing,
        settings: &Settings,
    ) -> Result<Arc<Self>, Error> {
        let signals = Arc::new(Signals::default());
        // After an error that nobody caught, the state of every buffer is in doubt.
        let (on_error, on_loss) = (signals.clone(), signals.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| on_error.set_lost(error.to_string())));
        device.set_device_lost_callback(move |reason, message| on_loss.set_lost(format!("{reason:?} {message}")));
        let compiler = Arc::new(Compiler::new(device.clone(), signals.clone(), settings.cache_dir.as_deref()));
        let semaphore = TimelineSemaphore::new(&device).map(Arc::new);
        let engine = Engine::new(
            (device.clone(), queue),
            semaphore.clone(),
            signals.clone(),
            compiler.clone(),
            pacing,
            settings,
        );
        let gpu = Arc::new(Self {
            #[cfg(not(target_family = "wasm"))]
            is_software: device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            device,
            signals,
            engine: Mutex::new(engine),
            #[cfg(not(target_family = "wasm"))]
            semaphore,
            compiler,
            budget: OnceLock::new(),
            pacing,
            released: Mutex::default(),
            snapshot: Snapshot::default(),
            awaited: AtomicU64::new(0),
        });
        progress::start(&gpu, settings)?;
        Ok(gpu)
    }

    /// Compiles a shader with all of wgpu's run-time checks.
    pub fn checked_pipeline(&self, source: &PipelineSource) -> Result<Arc<Pipeline>, Error> {
        self.compiler.checked(source)
    }

    /// Compiles a shader with no run-time checks, and leaves its work-group memory as it finds it.
    ///
    /// # Safety
    /// The shader must keep its accesses in bounds.
    pub unsafe fn trusted_pipeline(&self, source: &PipelineSource) -> Result<Arc<Pipeline>, Error> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.compiler.trusted(source) }
    }

    /// The most work-groups along x in one dispatch, which may be more than along the other axes.
    pub fn max_groups_x(&self) -> u32 {
        self.device.limits().max_compute_workgroups_per_dimension
    }

    /// Whether a dispatch may run so long that it should be an [`Op::SplitDispatch`].
    pub fn should_split(&self, pipeline: &Pipeline, groups: [u32; 3]) -> bool {
        self.pacing.should_split(pipeline, groups)
    }

    /// Refuses a job that can never run: the device is lost, or one step's storages exceed the budget.
    pub fn check(&self, job: &Job) -> Result<(), Error> {
        self.signals.check()?;
        let Some(&budget) = self.budget.get() else { return Ok(()) };
        for op in &job.ops {
            let is_first = |&(at, one): &(usize, &Arc<Storage>)| op.storages().take(at).all(|other| other.id != one.id);
            let needed = op.storages().enumerate().filter(is_first).map(|(_, one)| one.padded_size()).sum();
            if needed > budget {
                return Err(Error::OverBudget { needed, budget });
            }
        }
        Ok(())
    }

    /// Queues a job behind all others. Call [`run_deferred`](Self::run_deferred) afterwards.
    ///
    /// A job that can be recorded at once is left with the caller, to drop outside its locks; any other is taken.
    /// Calls that give one storage to different devices must not overlap.
    pub fn enqueue(self: &Arc<Self>, job: &mut Job) -> Ticket {
        let mut migrations = Vec::new();
        for storage in job.ops.iter().flat_map(Op::storages) {
            migrations.extend(self.claim(storage).map(Op::Await));
        }
        if !migrations.is_empty() {
            job.ops.insert_many(0, migrations);
        }
        self.push_job(job)
    }

    /// Gives a new storage its contents. They go straight to the device if that costs nothing but the copy, which
    /// saves a second one; under a budget, or without room, they wait on the host for the storage's first use.
    pub fn preload(self: &Arc<Self>, storage: &Storage, contents: &[u8]) -> Result<(), Error> {
        // SAFETY: an upload only reads, and it is recorded or given up before this call returns.
        let span = unsafe { HostSpan::from_raw(contents.as_ptr().cast_mut(), contents.len()) };
        let may_try = self.budget.get().is_none() && self.signals.check().is_ok();
        let is_loaded = may_try && self.with_engine(self.engine.lock(), |engine| engine.preload(storage, &span));
        self.signals.wakeup.on_work();
        self.run_deferred();
        if !is_loaded {
            return storage.hold(contents);
        }
        *storage.owner.lock() = Some(self.clone());
        Ok(())
    }

    fn push_job(&self, job: &mut Job) -> Ticket {
        let ticket = self.with_engine(self.engine.lock(), |engine| engine.enqueue(job));
        self.signals.wakeup.on_work();
        Ticket(ticket)
    }

    /// Makes this device a storage's owner. The former owner evicts it after the jobs that it already has, so every
    /// wait between devices is for something enqueued earlier, and they cannot form a cycle.
    fn claim(self: &Arc<Self>, storage: &Arc<Storage>) -> Option<Arc<Migration>> {
        let mut owner = storage.owner.lock();
        if owner.as_ref().is_some_and(|owner| Arc::ptr_eq(owner, self)) {
            return None;
        }
        let former = owner.replace(self.clone())?;
        let migration = Arc::new(Migration { result: Default::default(), receiver: self.clone() });
        let ops = [Op::Evict(storage.clone())].into();
        former.expedite(former.push_job(&mut Job { ops, observer: Some(migration.clone()), ..Job::default() }));
        Some(migration)
    }

    /// Asks that the job be run and its observer notified promptly, though no thread waits for it.
    pub fn expedite(&self, ticket: Ticket) {
        if self.awaited.fetch_max(ticket.0, Ordering::SeqCst) < ticket.0 {
            self.signals.wakeup.wake();
        }
    }

    /// Ensures that every job up to `ticket` is submitted without further calls.
    pub fn flush(&self, ticket: Ticket) {
        if self.snapshot.flushed.load(Ordering::Acquire) < ticket.0 {
            self.with_engine(self.engine.lock(), |engine| engine.flush(ticket.0));
        }
        self.run_deferred();
    }

    /// Retires what the GPU has finished.
    pub fn poll(&self) {
        self.poll_driver(wgpu::PollType::Poll);
        self.advance_if_signalled();
    }

    pub(crate) fn poll_driver(&self, how: wgpu::PollType) {
        poll_device(&self.device, &self.signals, how);
    }

    pub(crate) fn advance_if_signalled(&self) {
        if self.signals.epoch.load(Ordering::Acquire) != self.snapshot.epoch.load(Ordering::Acquire) {
            self.advance();
        }
    }

    pub(crate) fn advance(&self) {
        self.with_engine(self.engine.lock(), Engine::advance);
        self.run_deferred();
    }

    /// Notifies the observers of finished jobs.
    pub fn run_deferred(&self) {
        if self.snapshot.has_deferred.load(Ordering::Acquire) {
            for deferred in self.with_engine(self.engine.lock(), Engine::take_deferred) {
                contain_panic(|| match deferred {
                    Deferred::Observer(observer) => observer.notify(),
                    Deferred::Job(job) => drop(job),
                    Deferred::Drop(observer) => drop(observer),
                });
            }
        }
    }

    /// The ticket of the latest job.
    pub fn last_ticket(&self) -> Ticket {
        Ticket(self.snapshot.issued.load(Ordering::SeqCst))
    }

    /// Whether the job has read all the host memory that it will read.
    pub fn is_recorded(&self, ticket: Ticket) -> bool {
        self.snapshot.recorded.load(Ordering::Acquire) >= ticket.0
    }

    /// Whether the job was over at the last poll.
    pub fn is_retired(&self, ticket: Ticket) -> bool {
        self.snapshot.retired.load(Ordering::Acquire) >= ticket.0
    }

    /// Ends the runtime's own first use of the device, which no budget binds and no account shows. `budget` is the
    /// most bytes that storages may hold on it from now on.
    pub fn start_accounts(&self, budget: Option<u64>) {
        let budget = budget.map(|bytes| *self.budget.get_or_init(|| bytes));
        self.with_engine(self.engine.lock(), |engine| engine.start_accounts(budget));
    }

    /// The pool's accounts.
    pub fn accounts(&self) -> Accounts {
        self.poll();
        self.with_engine(self.engine.lock(), |engine| engine.accounts())
    }

    /// Gives idle memory back to the driver.
    pub fn trim(&self) {
        self.poll();
        self.with_engine(self.engine.lock(), Engine::trim);
    }

    /// The number of buffers that the driver holds, by wgpu's own count.
    pub fn driver_buffers(&self) -> u64 {
        self.device.get_internal_counters().hal.buffers.read() as u64
    }

    /// For tests: makes every `period`th allocation fail as if the device were full. Zero turns it off.
    pub fn fail_allocations(&self, period: u64) {
        self.engine.lock().fail_allocations(period);
    }

    /// For tests: makes a Vulkan driver fail to compile shaders, or stop failing.
    pub fn fail_compiles(&self, fail: bool) {
        self.compiler.driver_fails.store(fail, Ordering::Relaxed);
    }

    /// For tests: makes the timestamps of a pass with no dispatch read as zero, as on Apple's GPUs.
    pub fn skip_timestamps_of_empty_passes(&self) {
        self.engine.lock().skip_timestamps_of_empty_passes();
    }

    /// For tests: destroys the device under us, as a driver reset does.
    pub fn destroy(&self) {
        self.device.destroy();
        self.poll();
    }

    /// An error if the device is lost.
    pub fn health(&self) -> Result<(), Error> {
        self.signals.check()
    }

    /// Has the observer notified if the device is lost.
    pub fn on_loss(&self, observer: Weak<dyn Observer>) {
        self.engine.lock().on_loss(observer);
    }

    pub(crate) fn release(&self, storage: u64) {
        self.released.lock().push(storage);
        self.snapshot.has_released.store(true, Ordering::SeqCst);
        self.signals.wakeup.on_work();
    }

    pub(crate) fn with_engine<R>(&self, mut engine: MutexGuard<Engine>, work: impl FnOnce(&mut Engine) -> R) -> R
    where
        R: Default,
    {
        // A panic inside wgpu leaves the engine half way through a step. Losing the device at least wakes everyone.
        let worked = catch_unwind(AssertUnwindSafe(|| {
            if self.snapshot.has_released.load(Ordering::Relaxed)
                && self.snapshot.has_released.swap(false, Ordering::SeqCst)
            {
                engine.release(self.released.lock().drain(..));
            }
            work(&mut engine)
        }));
        let result = worked.unwrap_or_else(|_| {
            self.signals.set_lost("an internal error".into());
            engine.advance();
            R::default()
        });
        let (snapshot, tickets) = (&self.snapshot, engine.tickets());
        snapshot.issued.store(tickets.issued, Ordering::SeqCst);
        snapshot.recorded.store(tickets.recorded, Ordering::Release);
        snapshot.flushed.store(engine.needs_no_flush(), Ordering::Release);
        snapshot.has_deferred.store(engine.has_deferred(), Ordering::Release);
        snapshot.retired.store(tickets.retired, Ordering::Release);
        snapshot.retired_serial.store(engine.retired_serial(), Ordering::Release);
        snapshot.epoch.store(engine.epoch, Ordering::Release);
        result
    }
}

/// Runs code that may be the user's. A panic there is printed as usual, but must not unwind through a call that has
/// lent memory to a job, nor end the progress thread.
pub fn contain_panic(run: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(run)) {
        // Dropping the payload may panic too.
        std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(payload))));
    }
}
