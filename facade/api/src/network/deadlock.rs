//! Notices that the host waits for an idle network, says why, and in the end fails the launches.

use std::sync::Arc;
use std::time::Duration;

use wgcl_bridge::now;

use super::{Network, State};
use crate::{Context, Event, threads};

/// A thread that is about to enqueue the missing kernel gets this long before anything is said.
const GRACE: Duration = Duration::from_millis(250);

/// A report names at most this many waiting units.
const MAX_WAITS: usize = 24;

/// The record of one standstill.
#[derive(Default)]
pub(super) struct StallRecord {
    /// When the host was first seen to wait in vain.
    since: Option<u64>,
    reported: bool,
    /// When a timer will next look.
    timer_due: u64,
}

impl Context {
    /// The host waits for, or polls, a command that the scheduler holds.
    pub(crate) fn note_waiting(&self) {
        let networks: Vec<Arc<Network>> =
            self.0.networks.lock().iter().filter_map(|network| network.upgrade()).collect();
        for network in networks {
            if network.state.lock().stall.timer_due <= now() {
                network.check_for_deadlock();
            }
        }
    }
}

impl Network {
    /// Whether the host waits for launches that nothing enqueued can free.
    fn is_deadlocked(&self, state: &State) -> bool {
        let stuck = state.runs.iter().filter(|run| run.begun).map(|run| run.done.event().clone());
        let behind = self.queue.context().0.scheduler.lock().held_behind(stuck.collect());
        let is_behind = |ready: &Event| behind.iter().any(|event| Arc::ptr_eq(&event.0, &ready.0));
        behind.iter().any(Event::is_awaited) && state.runs.iter().all(|run| run.begun || is_behind(&run.ready))
    }

    pub(super) fn check_for_deadlock(self: &Arc<Self>) {
        let (context, mut state) = (self.queue.context(), self.state.lock());
        if state.round_in_flight || state.runs.is_empty() {
            return;
        } else if !self.is_deadlocked(&state) {
            return state.stall.since = None;
        }
        let (timeout, moment) = (context.config().options.deadlock_timeout_or_default(), now());
        let waited = Duration::from_nanos(moment - *state.stall.since.get_or_insert(moment));
        let is_due = waited >= GRACE.min(timeout);
        let report = (is_due && !std::mem::replace(&mut state.stall.reported, true)).then(|| describe(&state));
        let failure = (waited >= timeout).then(|| describe(&state));
        let pause = if is_due { timeout.saturating_sub(waited) } else { GRACE.min(timeout) - waited };
        if failure.is_none() && state.stall.timer_due <= moment && timeout != Duration::MAX {
            state.stall.timer_due = moment.saturating_add(u64::try_from(pause.as_nanos()).unwrap_or(u64::MAX));
            let network = Arc::downgrade(self);
            threads::after(pause, move || {
                network.upgrade().into_iter().for_each(|network| network.check_for_deadlock())
            });
        }
        drop(state);
        if let Some(waits) = report {
            let consequence = match timeout {
                Duration::MAX => "It waits until a kernel that frees them is enqueued".into(),
                _ => format!(
                    "They fail in {timeout:?} unless a kernel that frees them is enqueued (WGCL_DEADLOCK_TIMEOUT)"
                ),
            };
            context.report(&format!("deadlock: the host waits for kernels that cannot move: {waits}. {consequence}"));
        }
        if let Some(waits) = failure {
            self.fail_runs(&error!(OUT_OF_RESOURCES, "deadlock: nothing moved for {timeout:?}: {waits}"));
        }
    }
}

fn describe(state: &State) -> String {
    let members = state.runs.iter().filter(|run| run.begun).map(|run| &run.member).chain(&state.autorun);
    let mut waits: Vec<String> = members.flat_map(|member| member.stepper().waits(&member.progress)).collect();
    if waits.len() > MAX_WAITS {
        let rest = waits.drain(MAX_WAITS..).count();
        waits.push(format!("and {rest} more"));
    }
    waits.join("; ")
}
