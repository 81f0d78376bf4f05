//! Holding commands back until their wait lists allow them.
//!
//! A device runs its queue in order, so a command may join it as soon as everything that it waits for is complete or
//! is earlier in the same queue. Only user events and other devices hold a command here.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering;

use wgcl_bridge::{Job, Observer};

use crate::{Context, Error, Event, Queue};

/// How a command is ordered on an out-of-order queue, beyond its wait list.
#[derive(Clone, Copy, Default)]
pub(crate) struct Order {
    /// With an empty wait list, it waits for every earlier command.
    pub after_all: bool,
    /// Every later command waits for it.
    pub before_all: bool,
}

/// The commands of one context that are held back.
#[derive(Default)]
pub(crate) struct Scheduler {
    /// Never empty ones.
    backlogs: Vec<Backlog>,
}

struct Backlog {
    queue: Queue,
    held: VecDeque<Held>,
    /// How many of them every later command waits for.
    barriers: usize,
}

struct Held {
    job: Job,
    event: Event,
    after: Vec<Event>,
    order: Order,
    /// The failure of an earlier command that it is ordered after.
    inherited_failure: Option<Error>,
}

enum Readiness {
    Ready,
    Blocked,
    Failed(Error),
}

impl Scheduler {
    pub fn holds(&self, queue: &Queue) -> bool {
        self.backlogs.iter().any(|backlog| backlog.queue == *queue)
    }

    /// The events of the held commands that cannot run before one of `events` is over.
    pub fn held_behind(&self, events: Vec<Event>) -> Vec<Event> {
        let mut blocked: rustc_hash::FxHashSet<_> =
            events.iter().map(|event| std::sync::Arc::as_ptr(&event.0)).collect();
        let (mut found, mut known) = (Vec::new(), usize::MAX);
        while std::mem::replace(&mut known, found.len()) != found.len() {
            for backlog in &self.backlogs {
                let (mut any_before, mut barrier_before) = (false, false);
                for Held { event, after, order, .. } in &backlog.held {
                    let waits = after.iter().any(|event| blocked.contains(&std::sync::Arc::as_ptr(&event.0)));
                    if waits || barrier_before || (any_before && order.after_all) {
                        found.extend(blocked.insert(std::sync::Arc::as_ptr(&event.0)).then(|| event.clone()));
                        (any_before, barrier_before) = (true, barrier_before || order.before_all);
                    }
                }
            }
        }
        found
    }
}

impl Queue {
    /// Puts operations straight in the device's queue, and notifies nobody yet.
    pub(crate) fn enqueue_unordered(
        &self,
        ops: smallvec::SmallVec<[wgcl_bridge::Op; 1]>,
        observer: Option<std::sync::Arc<dyn Observer>>,
    ) -> wgcl_bridge::Ticket {
        let mut job = Job { ops, observer, on_failure: Some(self.0.clone()), timed: false };
        let _one_at_a_time = self.context().0.scheduler.lock();
        self.gpu().enqueue(&mut job)
    }
}

impl Context {
    /// Sends a job to its device, or holds it back. Makes an event for it if one is needed and there is none.
    pub(super) fn enqueue(
        &self,
        queue: &Queue,
        job: &mut Job,
        event: &mut Option<Event>,
        after: &[Event],
        order: Order,
    ) {
        let order = match queue.is_out_of_order() {
            true => Order { after_all: order.after_all && after.is_empty(), ..order },
            false => Order { after_all: true, before_all: true },
        };
        let mut own_event = || event.get_or_insert_with(|| Event::of_command(queue, "command", None)).clone();
        let mut scheduler = self.0.scheduler.lock();
        let backlog = scheduler.backlogs.iter().position(|backlog| backlog.queue == *queue);
        let is_behind = backlog.is_some_and(|at| order.after_all || scheduler.backlogs[at].barriers > 0);
        match if is_behind { Readiness::Blocked } else { readiness(queue, after) } {
            Readiness::Ready => {
                if after.iter().any(|event| !matches!(event.0.result.get(), Some(Ok(())))) {
                    own_event();
                }
                admit(queue, job, event.as_ref(), after);
            }
            Readiness::Failed(error) => {
                drop(scheduler);
                let event = own_event();
                refuse(queue, &event, error);
                event.0.notify();
            }
            Readiness::Blocked => {
                let at = backlog.unwrap_or_else(|| {
                    scheduler.backlogs.push(Backlog { queue: queue.clone(), held: VecDeque::new(), barriers: 0 });
                    scheduler.backlogs.len() - 1
                });
                let backlog = &mut scheduler.backlogs[at];
                backlog.barriers += usize::from(order.before_all);
                let (job, after) = (mem::take(job), after.to_vec());
                backlog.held.push_back(Held { job, event: own_event(), after, order, inherited_failure: None });
            }
        }
    }

    /// Lets through every held command that can go, after an event has ended.
    pub(crate) fn schedule(&self) {
        // Dropping a command may run a user's destructor, so all that leaves waits here until the lock is gone.
        let (mut left, mut emptied) = (Vec::new(), Vec::new());
        let mut scheduler = self.0.scheduler.lock();
        loop {
            let before = left.len();
            scheduler.backlogs.iter_mut().for_each(|backlog| backlog.release(&mut left));
            if left.len() == before {
                break;
            }
        }
        emptied.extend(scheduler.backlogs.extract_if(.., |backlog| backlog.held.is_empty()));
        drop(scheduler);
        for held in &left {
            // Somebody may have flushed this command, or be waiting for it, already.
            match held.event.position() {
                Some(_) => held.event.expedite(),
                None => held.event.0.notify(),
            }
        }
        self.devices().iter().for_each(|device| device.gpu().run_deferred());
    }
}

impl Backlog {
    fn release(&mut self, left: &mut Vec<Held>) {
        let mut at = 0;
        while let Some(held) = self.held.get(at) {
            let state = match &held.inherited_failure {
                _ if held.order.after_all && at > 0 => Readiness::Blocked,
                Some(error) => Readiness::Failed(error.clone()),
                None => readiness(&self.queue, &held.after),
            };
            if let Readiness::Blocked = state {
                if held.order.before_all {
                    return;
                }
                at += 1;
                continue;
            }
            let Some(mut held) = self.held.remove(at) else { return };
            self.barriers -= usize::from(held.order.before_all);
            match state {
                Readiness::Failed(error) => {
                    if held.order.before_all && held.inherited_failure.is_none() {
                        self.held.range_mut(at..).for_each(|later| later.inherited_failure = Some(error.clone()));
                    }
                    refuse(&self.queue, &held.event, error);
                }
                _ => admit(&self.queue, &mut held.job, Some(&held.event), &held.after),
            }
            left.push(held);
        }
    }
}

fn readiness(queue: &Queue, after: &[Event]) -> Readiness {
    if let Err(lost) = queue.gpu().health() {
        return Readiness::Failed(lost.into());
    }
    let mut state = Readiness::Ready;
    for event in after {
        let is_ahead = event.position().is_some_and(|(other, _)| other.device() == queue.device());
        if event.0.result.get().is_none() && !is_ahead {
            // The event's end takes this lock before it reads the flag, so one of the two sides sees the other.
            let _ordered = event.0.pending.lock();
            event.0.has_dependants.store(true, Ordering::Relaxed);
        }
        match event.0.result.get() {
            Some(Err(cause)) => return Readiness::Failed(cause.inherited()),
            None if !is_ahead => {
                event.expedite();
                state = Readiness::Blocked;
            }
            _ => {}
        }
    }
    state
}

/// Ends a command that will never run. Nobody may follow it, so its queue keeps the failure too.
fn refuse(queue: &Queue, event: &Event, error: Error) {
    if !error.is_cancellation {
        queue.fail(error.clone());
    }
    event.0.result.get_or_init(|| Err(error));
}

fn admit(queue: &Queue, job: &mut Job, event: Option<&Event>, after: &[Event]) {
    if let Some(event) = event {
        job.observer = Some(event.0.clone());
        if !after.is_empty() {
            let unsettled = after.iter().filter(|event| !matches!(event.0.result.get(), Some(Ok(()))));
            event.0.pending.lock().after = unsettled.cloned().collect();
        }
    }
    let ticket = queue.gpu().enqueue(job);
    *queue.0.last.lock() = ticket;
    if let Some(event) = event {
        event.0.ticket.get_or_init(|| ticket);
    }
}
