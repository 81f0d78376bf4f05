//! Following commands, and gating them from the host.

use std::fmt;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::{self, Poll, Waker};

use parking_lot::Mutex;
use wgcl_bridge::{Observer, Stage, Ticket, contain_panic, now};

use crate::kernel::Launched;
use crate::memory::Memory;
use crate::queue::CommandId;
use crate::{Code, Context, Error, Queue, Result, diagnosis, threads};

/// The progress of one command. It can be waited for, awaited, polled, or put in a later command's wait list.
#[derive(Clone)]
pub struct Event(pub(crate) Arc<Inner>);

/// An event that the host completes. If it is dropped first, the commands that wait for it never run.
#[derive(Clone, Debug)]
pub struct UserEvent(Event);

/// How far a command has got.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Not yet handed to the driver.
    Queued,
    /// Handed to the driver.
    Submitted,
    /// Done.
    Complete,
    /// It failed, or something that it waited for did.
    Failed(Error),
}

/// When a command passed each stage, in nanoseconds on one monotonic clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// It was enqueued.
    pub queued: u64,
    /// It was handed to the driver.
    pub submitted: u64,
    /// The device began it.
    pub started: u64,
    /// The device ended it.
    pub ended: u64,
}

pub(crate) struct Inner {
    pub context: Context,
    /// `None` for a user event.
    pub queue: Option<Queue>,
    label: &'static str,
    launched: Launched,
    /// Set when the command enters its device's queue.
    pub ticket: OnceLock<Ticket>,
    pub result: OnceLock<Result<()>>,
    /// When it was enqueued, if its queue was profiling then.
    queued: Option<u64>,
    /// By [`Stage`]; zero until reached.
    times: [AtomicU64; 3],
    pub pending: Mutex<Pending>,
}

/// What an event drops when it ends, so that chains of events never form.
#[derive(Default)]
pub(crate) struct Pending {
    /// Earlier events on its device, whose failure is its own.
    pub after: Vec<Event>,
    /// The commands in the scheduler that it blocks.
    pub dependants: Vec<CommandId>,
    /// Memory whose host side the command writes.
    pub mapped: Option<Memory>,
    /// The network with a launch that begins after it.
    pub network: Option<std::sync::Weak<crate::network::Network>>,
    /// When it was last polled while the scheduler held it.
    polled: Option<u64>,
    wakers: Vec<Waker>,
    callbacks: Vec<Box<dyn FnOnce(Result<()>) + Send>>,
}

impl Event {
    pub(crate) fn of_command(queue: &Queue, label: &'static str, launched: Launched) -> Self {
        Self::new(queue.context(), Some(queue), label, launched)
    }

    fn new(context: &Context, queue: Option<&Queue>, label: &'static str, launched: Launched) -> Self {
        Self(Arc::new(Inner {
            context: context.clone(),
            queue: queue.cloned(),
            label,
            launched,
            ticket: OnceLock::new(),
            result: OnceLock::new(),
            queued: queue.is_some_and(Queue::is_profiling).then(now),
            times: Default::default(),
            pending: Mutex::default(),
        }))
    }

    /// The status now. This never waits for the GPU, and polling it alone will see the command complete.
    pub fn status(&self) -> Status {
        if let (None, Some((queue, ticket))) = (self.0.result.get(), self.position()) {
            queue.gpu().flush(ticket);
            queue.gpu().poll();
        } else if self.0.result.get().is_none() {
            self.0.pending.lock().polled = Some(now());
            self.0.context.note_waiting();
        }
        match self.outcome() {
            Some(Ok(())) => Status::Complete,
            Some(Err(error)) => Status::Failed(error),
            None if self.0.queue.is_none() || self.0.time(Stage::Submitted) > 0 => Status::Submitted,
            None => Status::Queued,
        }
    }

    /// Blocks until the command is over.
    pub fn wait(&self) -> Result<()> {
        if let (None, Some((queue, ticket))) = (self.0.result.get(), self.position()) {
            threads::wait(queue.gpu(), ticket)?;
        }
        self.outcome().unwrap_or_else(|| threads::block_on(self.clone().into_future()))
    }

    /// Blocks until all of the commands are over, and returns the first failure among them.
    pub fn wait_all(events: &[Event]) -> Result<()> {
        for (queue, ticket) in events.iter().filter_map(Self::position) {
            queue.gpu().flush(ticket);
        }
        let results: Vec<Result<()>> = events.iter().map(Self::wait).collect();
        results.into_iter().collect()
    }

    /// Calls `callback` when the command is over, on a thread that runs only such callbacks.
    pub fn on_complete(&self, callback: impl FnOnce(Result<()>) + Send + 'static) {
        let mut pending = self.0.pending.lock();
        if self.0.result.get().is_none() {
            pending.callbacks.push(Box::new(callback));
            return self.expedite();
        }
        drop(pending);
        if let Some(result) = self.outcome() {
            threads::defer(Box::new(move || callback(result)));
        }
    }

    /// The times of a completed command on a queue made with [`profiling`](crate::QueueOptions::profiling).
    pub fn profile(&self) -> Result<Profile> {
        let unprofiled = || error!(PROFILING_INFO_NOT_AVAILABLE, "the event is not from a queue with profiling");
        let queued = self.0.queued.ok_or_else(unprofiled)?;
        ensure!(self.status() == Status::Complete, PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
        let submitted = self.0.time(Stage::Submitted).max(queued);
        let started = self.0.time(Stage::Started).max(submitted);
        Ok(Profile { queued, submitted, started, ended: self.0.time(Stage::Ended).max(started) })
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The result, for a caller who thereby learns of it.
    fn outcome(&self) -> Option<Result<()>> {
        let result = self.0.result.get()?;
        self.0.context.flush_output();
        if let (Err(error), Some(queue)) = (result, &self.0.queue) {
            queue.take_failure_if(|failure| failure == error);
        }
        Some(result.clone())
    }

    /// Whether the host waits for it, or has polled it within the last second.
    pub(crate) fn is_awaited(&self) -> bool {
        let pending = self.0.pending.lock();
        !pending.wakers.is_empty() || pending.polled.is_some_and(|polled| now() - polled < 1_000_000_000)
    }

    pub(crate) fn position(&self) -> Option<(&Queue, Ticket)> {
        self.0.queue.as_ref().zip(self.0.ticket.get().copied())
    }

    /// Asks for the command to end promptly. One still in the scheduler is expedited when it leaves.
    pub(crate) fn expedite(&self) {
        if let Some((queue, ticket)) = self.position() {
            queue.gpu().expedite(ticket);
        }
    }
}

impl UserEvent {
    /// A new event that is not complete.
    pub fn new(context: &Context) -> Self {
        context.0.addresses.may_reorder.store(true, std::sync::atomic::Ordering::Release);
        Self(Event::new(context, None, "user", Launched::new()))
    }

    /// The event, for wait lists.
    pub fn event(&self) -> &Event {
        &self.0
    }

    /// Lets the commands that wait for it run.
    pub fn complete(&self) -> Result<()> {
        self.end(Ok(()))
    }

    /// Fails it, and with it the commands that wait for it.
    pub fn fail(&self, code: Code) -> Result<()> {
        ensure!(code.0 < 0, INVALID_VALUE, "an error code is negative, but this is {}", code.0);
        self.end(Err(Error::cancellation(code)))
    }

    pub(crate) fn end(&self, result: Result<()>) -> Result<()> {
        ensure!(self.0.0.result.set(result).is_ok(), INVALID_OPERATION, "the user event's status is already set");
        self.0.0.notify();
        Ok(())
    }
}

impl Inner {
    fn time(&self, stage: Stage) -> u64 {
        self.times[stage as usize].load(Ordering::Relaxed)
    }

    fn trace(&self, queue: &Queue) {
        if let Some(trace) = &self.context.config().trace {
            let kernel = self.launched.first().map(|launched| &launched.kernel);
            trace.command(
                self.label,
                kernel,
                queue.device().index(),
                self.time(Stage::Started),
                self.time(Stage::Ended),
            );
        }
    }
}

impl Observer for Inner {
    fn reached(&self, stage: Stage, nanos: u64) {
        if self.time(stage) == 0 {
            self.times[stage as usize].store(nanos, Ordering::Relaxed);
        }
    }

    fn reported(&self, bytes: &[u8]) {
        let author = self.launched.iter().find(|part| part.shader.wrote(bytes)).or(self.launched.first());
        if let (Some(launched), Some(queue)) = (author, &self.queue) {
            diagnosis::read_report(queue, launched, bytes);
        }
    }

    fn finished(&self, result: Result<(), wgcl_bridge::Error>) {
        let Some(queue) = &self.queue else { return };
        let failed_before = self.pending.lock().after.iter().find_map(|event| event.0.result.get()?.clone().err());
        if let Some(cause) = failed_before {
            queue.fail(cause.inherited());
        }
        self.trace(queue);
        // Until somebody has been told of a failure, nothing that follows it on the queue counts as a success.
        self.result.get_or_init(|| result.map_err(Error::from).and(queue.peek_failure().map_or(Ok(()), Err)));
    }

    fn notify(&self) {
        let Some(result) = self.result.get() else { return };
        let Pending { dependants, network, wakers, callbacks, .. } = std::mem::take(&mut *self.pending.lock());
        self.context.flush_output();
        if !dependants.is_empty() {
            self.context.release_dependants(dependants, result.is_err());
        }
        if let Some(network) = network.and_then(|network| network.upgrade()) {
            network.start_ready_launches();
        }
        wakers.into_iter().for_each(|waker| contain_panic(|| waker.wake()));
        for callback in callbacks {
            let result = result.clone();
            threads::defer(Box::new(move || callback(result)));
        }
    }
}

/// Resolves when a command is over.
#[derive(Debug)]
#[must_use]
pub struct EventFuture(Event);

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture(self)
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Result<()>> {
        let event = &self.0;
        let mut pending = event.0.pending.lock();
        if event.0.result.get().is_some() {
            drop(pending);
            return event.outcome().map_or(Poll::Pending, Poll::Ready);
        }
        if !pending.wakers.iter().any(|waker| waker.will_wake(context.waker())) {
            pending.wakers.push(context.waker().clone());
        }
        drop(pending);
        event.expedite();
        if event.position().is_none() {
            event.0.context.note_waiting();
        }
        Poll::Pending
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("command", &self.0.label).field("result", &self.0.result.get()).finish()
    }
}
