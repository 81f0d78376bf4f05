//! Command queues.

mod command;
mod reading;
mod scheduler;
mod snapshot;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use parking_lot::Mutex;
use wgcl_bridge::{Gpu, HostSpan, Job, Layout, Observer, Ticket, now};

pub use self::command::Command;
use self::command::Work;
pub use self::reading::{Mapped, Reading};
pub(crate) use self::scheduler::{CommandId, Scheduler};
pub use self::snapshot::Snapshot;
use crate::context::Output;
use crate::kernel::Launched;
use crate::network::{Network, Slice};
use crate::{Buffer, Context, Device, Error, Event, Kernel, NdRange, Region, Result, UserEvent, threads};

/// The kind of a queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct QueueOptions {
    out_of_order: bool,
    profiling: bool,
}

impl QueueOptions {
    /// An in-order queue without profiling.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets commands pass one that is held up by its wait list. Commands that are ready still keep their order.
    pub fn out_of_order(self, out_of_order: bool) -> Self {
        Self { out_of_order, ..self }
    }

    /// Records the times that [`Event::profile`] returns.
    pub fn profiling(self, profiling: bool) -> Self {
        Self { profiling, ..self }
    }
}

/// Sends commands to one device. Enqueued work starts within a couple of milliseconds, flushed or not.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

struct Inner {
    context: Context,
    device: Device,
    out_of_order: AtomicBool,
    profiling: AtomicBool,
    /// The last of its commands to have reached the device.
    last: Mutex<Ticket>,
    /// A failure that no caller has been told of.
    failure: Mutex<Option<Error>>,
    has_failure: AtomicBool,
}

impl Queue {
    /// A queue on one of the context's devices.
    pub fn new(context: &Context, device: &Device, options: QueueOptions) -> Result<Self> {
        Ok(Self::on(context, context.own_device(device)?, options))
    }

    pub(crate) fn on(context: &Context, device: &Device, options: QueueOptions) -> Self {
        let (context, device) = (context.clone(), device.clone());
        let (last, failure, has_failure) = Default::default();
        let (out_of_order, profiling) = (options.out_of_order.into(), options.profiling.into());
        Self(Arc::new(Inner { context, device, out_of_order, profiling, last, failure, has_failure }))
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Changes its kind, for the commands that follow. Those already enqueued keep their order and their profiles.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn set_options(&self, options: QueueOptions) {
        self.0.out_of_order.store(options.out_of_order, Ordering::Relaxed);
        self.0.profiling.store(options.profiling, Ordering::Relaxed);
    }

    /// Enqueues a command with no event, which costs the least. If it fails later, the next call on this
    /// queue that waits says so.
    ///
    /// When the device is thousands of commands behind, this waits for it to catch up; never in a browser, and never
    /// for a user event.
    pub fn enqueue(&self, command: Command) -> Result<()> {
        self.send(command, false).map(drop)
    }

    /// As [`enqueue`](Self::enqueue), but returns the command's event.
    pub fn submit(&self, command: Command) -> Result<Event> {
        Ok(self.send(command, true)?.expect("an event was asked for"))
    }

    /// Enqueues a launch with the kernel's present arguments.
    pub fn launch(&self, kernel: &Kernel, range: impl Into<NdRange>) -> Result<()> {
        self.enqueue(Command::launch(kernel, range))
    }

    /// Copies `data` to a buffer, an image or a region of the same size. Blocks until `data` has been read.
    pub fn write<'a, T: Pod>(&self, to: impl Into<Region<'a>>, data: &[T]) -> Result<()> {
        let (region, bytes): (Region, &[u8]) = (to.into(), bytemuck::cast_slice(data));
        // SAFETY: an upload only reads, and `run` returns only when it has.
        let host = unsafe { HostSpan::from_raw(bytes.as_ptr().cast_mut(), bytes.len()) };
        self.run(Command::upload_packed(region, host), false).map(drop)
    }

    /// Copies a buffer, an image or a region into `data`, which has the same size. Blocks.
    pub fn read_into<'a, T: Pod>(&self, from: impl Into<Region<'a>>, data: &mut [T]) -> Result<()> {
        let (region, bytes): (Region, &mut [u8]) = (from.into(), bytemuck::cast_slice_mut(data));
        command::ensure_same_size(&region, bytes.len() as u64)?;
        // SAFETY: the borrow is exclusive, and `run` returns only when the download is over.
        let host = unsafe { HostSpan::from_raw(bytes.as_mut_ptr(), bytes.len()) };
        self.run(Command::download(region, host, Layout::packed(0, region.extent)), false).map(drop)
    }

    /// The contents of a buffer. Blocks.
    pub fn read<T: Pod>(&self, from: &Buffer<T>) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(from.len());
        self.read_into(from, &mut data)?;
        Ok(data)
    }

    /// Starts to read a buffer, an image or a region once the events in `after` are complete.
    pub fn read_async<'a, T: Pod>(&self, from: impl Into<Region<'a>>, after: &'a [Event]) -> Result<Reading<T>> {
        Reading::start(self, from.into(), after)
    }

    /// Gives the host a buffer's contents to change in place. Blocks.
    pub fn map<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Mapped<T>> {
        Mapped::new(self, buffer)
    }

    /// Hands what is enqueued to the driver now. Never waits for the GPU.
    pub fn flush(&self) {
        let last = *self.0.last.lock();
        self.gpu().flush(last);
    }

    /// Blocks until everything enqueued so far is over. The form to await is a [`Command::marker`]'s event.
    pub fn finish(&self) -> Result<()> {
        threads::ensure_can_block()?;
        let start = self.trace_start();
        if self.context().0.scheduler.lock().holds(self) {
            let marker = self.submit(Command::marker())?;
            if let Err(error) = marker.wait()
                && !error.is_cancellation
            {
                return Err(error);
            }
        }
        let last = *self.0.last.lock();
        let waited = threads::wait(self.gpu(), last);
        self.context().flush_output();
        self.trace_end("finish", start);
        waited.and(self.take_failure().map_or(Ok(()), Err))
    }

    /// Enqueues a command and blocks until it is over; or, for a write with no event, until its source is read.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn run(&self, command: Command, wants_event: bool) -> Result<Event> {
        threads::ensure_can_block()?;
        let is_unwatched_write = command.label == command::WRITE && !wants_event;
        let event = self.submit(command)?;
        if !(is_unwatched_write && event.position().is_some_and(|(_, ticket)| self.gpu().is_recorded(ticket))) {
            let start = self.trace_start();
            event.wait()?;
            self.trace_end("wait", start);
        }
        Ok(event)
    }

    fn send(&self, command: Command, wants_event: bool) -> Result<Option<Event>> {
        let (context, start) = (self.context(), self.trace_start());
        let Command { label, work, owner, after, order, mapped } = command;
        if let Some(owner) = owner {
            context.ensure_is(owner, "memory object")?;
        }
        after.iter().try_for_each(|event| context.ensure_is(event.context(), "event in the wait list"))?;

        let mut job = Job { on_failure: Some(self.0.clone()), ..Job::default() };
        let (mut launched, mut network) = (Launched::new(), None);
        match work? {
            Work::Ops(ops) => job.ops = ops,
            Work::Launch(kernel, range) => {
                (launched, network) = (kernel.lower(self, &range, &mut job.ops)?, kernel.network(self));
                kernel.show_watcher(self, &range, after, launched.first().map(|first| &**first));
            }
        }
        self.gpu().check(&job)?;

        if let (Some(network), Some(launched)) = (network, launched.first()) {
            return self.send_stepped(network, Slice::new(launched.clone(), job.ops), after).map(Some);
        }

        let reports = launched.iter().any(|part| part.reports);
        let needs_event = wants_event || reports || mapped.is_some() || start.is_some();
        let mut event = needs_event.then(|| Event::of_command(self, label, launched));
        if let (Some(event), Some(_)) = (&event, &mapped) {
            event.0.pending.lock().mapped = mapped;
        }
        job.timed = start.is_some() || (wants_event && self.is_profiling());
        context.enqueue(self, &mut job, &mut event, after, order);
        drop(job);

        self.gpu().run_deferred();
        context.flush_output();
        self.trace_end(label, start);
        // A lost device shows in the command's own result.
        let _ = threads::throttle(self.gpu());
        Ok(event)
    }

    /// Hands a launch to its network. Two empty commands stand for it in the queue: its start and its end.
    fn send_stepped(&self, network: &Arc<Network>, slice: Slice, after: &[Event]) -> Result<Event> {
        let empty = || Command { label: "launch", order: Default::default(), ..Command::marker() };
        let (ready, done) = (self.submit(empty().after(after))?, UserEvent::new(self.context()));
        let launch = self.submit(empty().after(std::slice::from_ref(done.event())))?;
        network.add(slice, self, ready, done, launch.clone());
        Ok(launch)
    }

    fn trace_start(&self) -> Option<u64> {
        self.context().config().trace.as_ref().map(|_| now())
    }

    fn trace_end(&self, name: &str, start: Option<u64>) {
        if let (Some(trace), Some(start)) = (&self.context().config().trace, start) {
            trace.call(name, start);
        }
    }

    pub(crate) fn gpu(&self) -> &Arc<Gpu> {
        &self.0.device.opened().gpu
    }

    fn is_out_of_order(&self) -> bool {
        self.0.out_of_order.load(Ordering::Relaxed)
    }

    pub(crate) fn is_profiling(&self) -> bool {
        self.0.profiling.load(Ordering::Relaxed)
    }

    pub(crate) fn fail(&self, error: Error) {
        self.0.fail(error);
    }

    pub(crate) fn peek_failure(&self) -> Option<Error> {
        self.0.has_failure.load(Ordering::Acquire).then(|| self.0.failure.lock().clone())?
    }

    pub(crate) fn take_failure(&self) -> Option<Error> {
        self.take_failure_if(|_| true)
    }

    pub(crate) fn take_failure_if(&self, is_told: impl FnOnce(&mut Error) -> bool) -> Option<Error> {
        self.peek_failure()?;
        let mut failure = self.0.failure.lock();
        failure.take_if(is_told).inspect(|_| self.0.has_failure.store(false, Ordering::Release))
    }
}

impl Inner {
    fn fail(&self, error: Error) {
        let mut failure = self.failure.lock();
        if failure.is_none() {
            self.context.push_output(Output::Message(error.to_string()));
            *failure = Some(error);
            self.has_failure.store(true, Ordering::Release);
        }
    }
}

impl Observer for Inner {
    fn finished(&self, result: Result<(), wgcl_bridge::Error>) {
        if let Err(error) = result {
            self.fail(error.into());
        }
    }

    fn notify(&self) {
        self.context.flush_output();
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Queue {}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = QueueOptions { out_of_order: self.is_out_of_order(), profiling: self.is_profiling() };
        f.debug_struct("Queue").field("device", self.device()).field("options", &options).finish()
    }
}
