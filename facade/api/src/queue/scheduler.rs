//! Holding commands back until their wait lists allow them.
//!
//! A device runs its queue in order, so a command may join it as soon as everything that it waits for is complete or
//! is earlier in the same queue. Only user events and other devices hold a command here.
//!
//! A held command first waits for its turn on its queue. Then it counts the events that block it and is listed among
//! their dependants, so the end of an event costs only as much as the commands that wait for it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wgcl_bridge::{Job, Observer, Op, Ticket};

use crate::{Context, Error, Event, Queue, Result};

/// A command's number in its context. Numbers grow, and are never reused.
pub(crate) type CommandId = u64;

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
    last_id: CommandId,
    held: BTreeMap<CommandId, Box<Held>>,
    /// By the queue's address; never empty ones.
    backlogs: FxHashMap<usize, Backlog>,
    /// Held commands that may be free to go.
    candidates: BTreeSet<CommandId>,
}

/// The held commands of one queue.
#[derive(Default)]
struct Backlog {
    commands: BTreeSet<CommandId>,
    /// Those that every later command waits for, in order.
    barriers: VecDeque<CommandId>,
}

struct Held {
    queue: Queue,
    job: Job,
    event: Event,
    after: Vec<Event>,
    order: Order,
    /// How many events list it among their dependants.
    blockers: usize,
    /// The failure of an earlier command that it is ordered after.
    inherited_failure: Option<Error>,
}

impl Backlog {
    fn has_turn(&self, id: CommandId, order: Order) -> bool {
        let earlier = if order.after_all { self.commands.first() } else { self.barriers.front() };
        earlier.is_none_or(|&earlier| earlier >= id)
    }
}

impl Scheduler {
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn holds(&self, queue: &Queue) -> bool {
        self.backlogs.contains_key(&queue.address())
    }

    /// The events of the held commands that cannot run before one of `events` is over.
    pub fn held_behind(&self, events: Vec<Event>) -> Vec<Event> {
        let mut blocked: FxHashSet<_> = events.iter().map(|event| Arc::as_ptr(&event.0)).collect();
        // The queues that have a blocked command, and whether one is a barrier.
        let mut queues = FxHashMap::<usize, bool>::default();
        let mut found = Vec::new();
        // A command waits only for earlier ones, so one pass is enough.
        for Held { queue, event, after, order, .. } in self.held.values().map(Box::as_ref) {
            let is_behind = queues.get(&queue.address()).is_some_and(|&barrier| barrier || order.after_all);
            if is_behind || after.iter().any(|event| blocked.contains(&Arc::as_ptr(&event.0))) {
                blocked.insert(Arc::as_ptr(&event.0));
                *queues.entry(queue.address()).or_default() |= order.before_all;
                found.push(event.clone());
            }
        }
        found
    }

    fn hold(&mut self, id: CommandId, held: Held) {
        let backlog = self.backlogs.entry(held.queue.address()).or_default();
        backlog.commands.insert(id);
        backlog.barriers.extend(held.order.before_all.then_some(id));
        self.held.insert(id, Box::new(held));
    }

    /// Tells commands that an event blocks them no longer. Some may have failed already.
    fn unblock(&mut self, dependants: impl IntoIterator<Item = CommandId>, has_failed: bool) {
        for id in dependants {
            let Some(held) = self.held.get_mut(&id) else { continue };
            held.blockers = if has_failed { 0 } else { held.blockers.saturating_sub(1) };
            self.candidates.extend((held.blockers == 0).then_some(id));
        }
    }

    /// Lets a command go or fail, if it can.
    fn try_release(&mut self, id: CommandId) -> Option<Box<Held>> {
        let held = self.held.get_mut(&id)?;
        let is_blocked = held.blockers > 0 && held.inherited_failure.is_none() && held.queue.gpu().health().is_ok();
        if is_blocked || !self.backlogs[&held.queue.address()].has_turn(id, held.order) {
            return None;
        }
        let blockers = held.inherited_failure.clone().map_or_else(|| watch(id, &held.queue, &held.after), Err);
        if let Ok(blockers @ 1..) = blockers {
            held.blockers = blockers;
            return None;
        }
        let mut held = self.held.remove(&id)?;
        self.leave_backlog(id, &held, blockers.as_ref().err());
        match blockers {
            Ok(_) => {
                admit(&held.queue, &mut held.job, Some(&held.event), &held.after);
                // Commands for the same device need only be behind it.
                let is_near = |id: &mut _| self.held.get(id).is_none_or(|it| it.queue.device() == held.queue.device());
                let near: SmallVec<[CommandId; 4]> =
                    held.event.0.pending.lock().dependants.extract_if(.., is_near).collect();
                self.unblock(near, false);
            }
            Err(error) => {
                refuse(&held.queue, &held.event, error);
                // Left to the event's notification, a long chain of failures would recurse.
                let dependants = mem::take(&mut held.event.0.pending.lock().dependants);
                self.unblock(dependants, true);
            }
        }
        Some(held)
    }

    /// Gives the turn to the commands that were ordered after one that has left.
    fn leave_backlog(&mut self, id: CommandId, left: &Held, failure: Option<&Error>) {
        let Some(backlog) = self.backlogs.get_mut(&left.queue.address()) else { return };
        backlog.commands.remove(&id);
        if left.order.before_all {
            backlog.barriers.pop_front();
            let next_barrier = backlog.barriers.front().copied().unwrap_or(CommandId::MAX);
            self.candidates.extend(backlog.commands.range(id..=next_barrier));
            if failure.is_some() && left.inherited_failure.is_none() {
                for later in backlog.commands.range(id..) {
                    self.held.entry(*later).and_modify(|later| later.inherited_failure = failure.cloned());
                }
            }
        }
        match backlog.commands.first() {
            Some(&first) => _ = self.candidates.insert(first),
            None => _ = self.backlogs.remove(&left.queue.address()),
        }
    }
}

impl Queue {
    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Puts operations straight in the device's queue, and notifies nobody yet.
    pub(crate) fn enqueue_unordered(&self, ops: SmallVec<[Op; 1]>, observer: Option<Arc<dyn Observer>>) -> Ticket {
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
        let mut own_event =
            || event.get_or_insert_with(|| Event::of_command(queue, "command", Default::default())).clone();
        let mut scheduler = self.0.scheduler.lock();
        scheduler.last_id += 1;
        let id = scheduler.last_id;
        let has_turn = scheduler.backlogs.get(&queue.address()).is_none_or(|backlog| backlog.has_turn(id, order));
        match if has_turn { watch(id, queue, after) } else { Ok(0) } {
            Ok(0) if has_turn => {
                if after.iter().any(|event| !matches!(event.0.result.get(), Some(Ok(())))) {
                    own_event();
                }
                admit(queue, job, event.as_ref(), after);
            }
            Ok(blockers) => {
                let (queue, job, event, after) = (queue.clone(), mem::take(job), own_event(), after.to_vec());
                scheduler.hold(id, Held { queue, job, event, after, order, blockers, inherited_failure: None });
            }
            Err(error) => {
                drop(scheduler);
                let event = own_event();
                refuse(queue, &event, error);
                event.0.notify();
            }
        }
    }

    /// Lets through the commands that waited only for an event that has ended.
    pub(crate) fn release_dependants(&self, dependants: Vec<CommandId>, has_failed: bool) {
        self.schedule(|scheduler| scheduler.unblock(dependants, has_failed));
    }

    /// Fails the commands that are held for a device that is lost.
    pub(crate) fn fail_lost_commands(&self) {
        self.schedule(|scheduler| scheduler.candidates.extend(scheduler.held.keys()));
    }

    fn schedule(&self, add_candidates: impl FnOnce(&mut Scheduler)) {
        // Dropping a command may run a user's destructor, so all that leaves waits here until the lock is gone.
        let mut left = Vec::new();
        let mut scheduler = self.0.scheduler.lock();
        add_candidates(&mut scheduler);
        while let Some(id) = scheduler.candidates.pop_first() {
            left.extend(scheduler.try_release(id));
        }
        drop(scheduler);
        for held in &left {
            // Somebody may have flushed this command, or be waiting for it, already.
            match held.event.position() {
                Some(_) => held.event.expedite(),
                None => held.event.0.notify(),
            }
        }
        self.devices().iter().for_each(|device| device.opened().gpu.run_deferred());
    }
}

/// Lists a command among the dependants of each event that blocks it, and counts those. An error is its failure.
fn watch(id: CommandId, queue: &Queue, after: &[Event]) -> Result<usize> {
    queue.gpu().health()?;
    let mut blockers = 0;
    for event in after {
        let is_ahead = event.position().is_some_and(|(other, _)| other.device() == queue.device());
        if event.0.result.get().is_none() && !is_ahead {
            // An event's result is set before its dependants are taken, under this lock.
            let mut pending = event.0.pending.lock();
            if event.0.result.get().is_none() {
                pending.dependants.push(id);
                blockers += 1;
                event.expedite();
            }
        }
        if let Some(Err(cause)) = event.0.result.get() {
            return Err(cause.inherited());
        }
    }
    Ok(blockers)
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
