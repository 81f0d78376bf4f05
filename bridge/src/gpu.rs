//! An open device, shared between threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, MutexGuard};

use crate::engine::{Engine, Spent};
use crate::job::Handover;
use crate::pipeline::Compiler;
use crate::signals::Signals;
use crate::vulkan::Bell;
use crate::{Accounts, Error, HostSpan, Job, Observer, Op, Pipeline, PipelineSource, Settings, Storage, progress};

/// A job's place in its device's line. The default ticket precedes every job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub(crate) u64);

/// A device that runs jobs in order. Apart from `wait` and `throttle`, no method waits for the GPU.
///
/// [`enqueue`](Self::enqueue) and [`hurry`](Self::hurry) may be called with the caller's own locks held. Every
/// other method may notify observers and drop finished jobs, so must be called with none.
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    #[cfg(not(target_family = "wasm"))]
    pub(crate) is_software: bool,
    pub(crate) signals: Arc<Signals>,
    pub(crate) engine: Mutex<Engine>,
    /// It follows the engine, whose queue waits for the GPU as it is dropped.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) bell: Option<Arc<Bell>>,
    compiler: Arc<Compiler>,
    budget: Option<u64>,
    /// Storages that were dropped. They may be dropped anywhere, so they cannot take the engine's lock.
    forgotten: Mutex<Vec<u64>>,
    /// The engine's state as of its last unlocking, for callers that need no more.
    pub(crate) view: View,
    /// Somebody wants to hear at once when this ticket retires.
    pub(crate) awaited: AtomicU64,
}

#[derive(Default)]
pub(crate) struct View {
    pub issued: AtomicU64,
    pub recorded: AtomicU64,
    pub flushed: AtomicU64,
    pub retired: AtomicU64,
    pub retired_serial: AtomicU64,
    pub news: AtomicU64,
    pub has_forgotten: AtomicBool,
    has_spent: AtomicBool,
}

impl Gpu {
    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue, settings: &Settings) -> Result<Arc<Self>, Error> {
        let signals = Arc::new(Signals::default());
        // After an error that nobody caught, the state of every buffer is in doubt.
        let (on_error, on_loss) = (signals.clone(), signals.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| on_error.lose(error.to_string())));
        device.set_device_lost_callback(move |reason, message| on_loss.lose(format!("{reason:?} {message}")));
        let compiler = Arc::new(Compiler::new(device.clone(), settings.cache_dir.as_deref()));
        let bell = Bell::new(&device).map(Arc::new);
        let engine = Engine::new(device.clone(), queue, bell.clone(), signals.clone(), compiler.clone(), settings);
        let gpu = Arc::new(Self {
            #[cfg(not(target_family = "wasm"))]
            is_software: device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            device,
            signals,
            engine: Mutex::new(engine),
            #[cfg(not(target_family = "wasm"))]
            bell,
            compiler,
            budget: settings.budget,
            forgotten: Mutex::default(),
            view: View::default(),
            awaited: AtomicU64::new(0),
        });
        progress::start(&gpu)?;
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

    /// Refuses a job that can never run: the device is lost, or one step's storages exceed the budget.
    pub fn check(&self, job: &Job) -> Result<(), Error> {
        self.signals.check()?;
        let Some(budget) = self.budget else { return Ok(()) };
        for op in &job.ops {
            let is_first = |&(at, one): &(usize, &Arc<Storage>)| op.storages().take(at).all(|other| other.id != one.id);
            let needed = op.storages().enumerate().filter(is_first).map(|(_, one)| one.padded_size()).sum();
            if needed > budget {
                return Err(Error::OverBudget { needed, budget });
            }
        }
        Ok(())
    }

    /// Puts a job at the end of the line. Call [`deliver`](Self::deliver) afterwards.
    ///
    /// A job that can be recorded at once is left with the caller, to drop outside its locks; any other is taken.
    /// Calls that give one storage to different devices must not overlap.
    pub fn enqueue(self: &Arc<Self>, job: &mut Job) -> Ticket {
        let mut handovers = Vec::new();
        for storage in job.ops.iter().flat_map(Op::storages) {
            handovers.extend(self.claim(storage).map(Op::Await));
        }
        if !handovers.is_empty() {
            job.ops.insert_many(0, handovers);
        }
        self.line_up(job)
    }

    /// Gives a new storage its contents. They go straight to the device if that costs nothing but the copy, which
    /// saves a second one; under a budget, or without room, they wait on the host for the storage's first use.
    pub fn preload(self: &Arc<Self>, storage: &Storage, contents: &[u8]) -> Result<(), Error> {
        // SAFETY: an upload only reads, and it is recorded or given up before this call returns.
        let span = unsafe { HostSpan::from_raw(contents.as_ptr().cast_mut(), contents.len()) };
        let may_try = self.budget.is_none() && self.signals.check().is_ok();
        let is_loaded = may_try && self.with_engine(self.engine.lock(), |engine| engine.preload(storage, &span));
        self.signals.alarm.on_work();
        self.deliver();
        if !is_loaded {
            return storage.hold(contents);
        }
        *storage.home.lock() = Some(self.clone());
        Ok(())
    }

    fn line_up(&self, job: &mut Job) -> Ticket {
        let ticket = self.with_engine(self.engine.lock(), |engine| engine.enqueue(job));
        self.signals.alarm.on_work();
        Ticket(ticket)
    }

    /// Makes this device a storage's home. Its former home evicts it after the jobs that it already has, so every
    /// wait between devices is for something enqueued earlier, and they cannot form a cycle.
    fn claim(self: &Arc<Self>, storage: &Arc<Storage>) -> Option<Arc<Handover>> {
        let mut home = storage.home.lock();
        if home.as_ref().is_some_and(|home| Arc::ptr_eq(home, self)) {
            return None;
        }
        let former = home.replace(self.clone())?;
        let handover = Arc::new(Handover { result: Default::default(), receiver: self.clone() });
        let ops = [Op::Evict(storage.clone())].into();
        former.hurry(former.line_up(&mut Job { ops, observer: Some(handover.clone()), ..Job::default() }));
        Some(handover)
    }

    /// Asks that the job be run and its observer notified promptly, though no thread waits for it.
    pub fn hurry(&self, ticket: Ticket) {
        if self.awaited.fetch_max(ticket.0, Ordering::SeqCst) < ticket.0 {
            self.signals.alarm.ring();
        }
    }

    /// Sees to it that every job up to `ticket` is submitted without further calls.
    pub fn flush(&self, ticket: Ticket) {
        if self.view.flushed.load(Ordering::Acquire) < ticket.0 {
            self.with_engine(self.engine.lock(), |engine| engine.flush(ticket.0));
        }
        self.deliver();
    }

    /// Retires what the GPU has finished.
    pub fn poll(&self) {
        self.ask_driver(wgpu::PollType::Poll);
        self.absorb_news();
    }

    pub(crate) fn ask_driver(&self, how: wgpu::PollType) {
        crate::engine::poll_device(&self.device, &self.signals, how);
    }

    pub(crate) fn absorb_news(&self) {
        if self.signals.news.load(Ordering::Acquire) != self.view.news.load(Ordering::Acquire) {
            self.advance();
        }
    }

    pub(crate) fn advance(&self) {
        self.with_engine(self.engine.lock(), Engine::advance);
        self.deliver();
    }

    /// Notifies the observers of finished jobs.
    pub fn deliver(&self) {
        if self.view.has_spent.load(Ordering::Acquire) {
            for spent in self.with_engine(self.engine.lock(), Engine::take_spent) {
                match spent {
                    Spent::Observer(observer) => observer.notify(),
                    Spent::Job(job) => drop(job),
                    Spent::Reporter(observer) => drop(observer),
                }
            }
        }
    }

    /// Whether the job has read all the host memory that it will read.
    pub fn is_recorded(&self, ticket: Ticket) -> bool {
        self.view.recorded.load(Ordering::Acquire) >= ticket.0
    }

    /// Whether the job was over at the last poll.
    pub fn is_retired(&self, ticket: Ticket) -> bool {
        self.view.retired.load(Ordering::Acquire) >= ticket.0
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
        self.engine.lock().failure_period = period;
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
        let mourners = &mut self.engine.lock().mourners;
        mourners.retain(|known| known.strong_count() > 0);
        mourners.push(observer);
    }

    pub(crate) fn forget(&self, storage: u64) {
        self.forgotten.lock().push(storage);
        self.view.has_forgotten.store(true, Ordering::SeqCst);
        self.signals.alarm.on_work();
    }

    pub(crate) fn with_engine<R>(&self, mut engine: MutexGuard<Engine>, work: impl FnOnce(&mut Engine) -> R) -> R
    where
        R: Default,
    {
        // A panic inside wgpu leaves the engine half way through a step. Losing the device at least wakes everyone.
        let worked = catch_unwind(AssertUnwindSafe(|| {
            if self.view.has_forgotten.load(Ordering::Relaxed) && self.view.has_forgotten.swap(false, Ordering::SeqCst)
            {
                engine.forget(self.forgotten.lock().drain(..));
            }
            work(&mut engine)
        }));
        let result = worked.unwrap_or_else(|_| {
            self.signals.lose("an internal error".into());
            engine.advance();
            R::default()
        });
        let (view, marks) = (&self.view, &engine.marks);
        view.issued.store(marks.issued, Ordering::SeqCst);
        view.recorded.store(marks.recorded, Ordering::Release);
        view.flushed.store(marks.flushed.max(marks.submitted), Ordering::Release);
        view.has_spent.store(engine.has_spent(), Ordering::Release);
        view.retired.store(marks.retired, Ordering::Release);
        view.retired_serial.store(engine.retired_serial, Ordering::Release);
        view.news.store(marks.news, Ordering::Release);
        result
    }
}
