//! Runs the kernels of a program that has channels or autorun kernels.
//!
//! Such a launch cannot enter its device's queue, where it would block the kernel that it waits for. It waits in the
//! scheduler instead, for an event that the network completes. The network steps all its kernels in rounds of a few
//! passes, and goes idle after a round in which none got anywhere.

mod deadlock;

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use smallvec::SmallVec;
use wgcl_bridge::{HostSpan, Observer, Op, Stage, Storage, Transfer, now};
use wgcl_shaders::{Binding, Progress, Stepper};

use self::deadlock::StallRecord;
use crate::kernel::{Prepared, Variants, autorun_slice};
use crate::{Context, Device, Error, Event, Queue, QueueOptions, Result, UserEvent};

/// A round has at least this many passes, so that a quiet one proves the network idle. They double while it is busy.
const MIN_PASSES: u32 = 4;
const MAX_PASSES: u32 = 32;

/// A launch that polls without success is stepped for this long, in case it gives up by itself.
const POLLING_NANOS: u64 = 1_000_000_000;

/// The channels and stepped kernels of one program on one device.
pub(crate) struct Network {
    queue: Queue,
    pub channels: Arc<Storage>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    autorun: Vec<Member>,
    runs: Vec<Run>,
    round_in_flight: bool,
    /// A launch has begun since the round in flight was sent.
    has_new_launch: bool,
    passes: u32,
    /// The channels' count of activity after the last round, and when it last changed.
    activity: u32,
    last_active: u64,
    /// Why it can step no more.
    failure: Option<Error>,
    stall: StallRecord,
}

/// One slice of a stepped kernel.
pub(crate) struct Slice {
    prepared: Arc<Prepared>,
    frames: Arc<Storage>,
    ops: SmallVec<[Op; 1]>,
}

impl Slice {
    /// `ops` are those of a launch of a stepped kernel.
    pub fn new(prepared: Arc<Prepared>, ops: SmallVec<[Op; 1]>) -> Self {
        let bound =
            prepared.shader.bindings.iter().filter(|binding| !matches!(binding, Binding::Report | Binding::Params));
        let storages = ops.iter().filter(|op| matches!(op, Op::Dispatch(_))).flat_map(Op::storages);
        let frames =
            bound.zip(storages).find(|(binding, _)| **binding == Binding::Frames).expect("a stepper has frames");
        Self { frames: frames.1.clone(), prepared, ops }
    }
}

struct Member {
    slice: Slice,
    /// Where the round in flight puts the start of its frames.
    status: Option<HostSpan>,
    progress: Progress,
}

/// A launch by the host.
struct Run {
    member: Member,
    queue: Queue,
    /// It may begin once `ready` is over; `done` lets `launch`, the user's event, end.
    ready: Event,
    done: UserEvent,
    launch: Event,
    begun: bool,
    /// A program may be released while its kernels run.
    _network: Arc<Network>,
}

/// Tells the network of the end of a round.
struct Round {
    network: Weak<Network>,
    activity: HostSpan,
    result: Mutex<Result<()>>,
}

impl Member {
    fn new(slice: Slice) -> Self {
        Self { slice, status: None, progress: Progress::default() }
    }

    fn stepper(&self) -> &Stepper {
        self.slice.prepared.shader.stepper.as_ref().expect("a slice is of a stepped kernel")
    }
}

/// The words that a finished round has brought.
fn words(span: &HostSpan) -> Vec<u32> {
    // SAFETY: the only job that writes the span is over.
    bytemuck::pod_collect_to_vec(unsafe { span.bytes() })
}

impl Network {
    /// Makes a program's network and starts its autorun kernels.
    pub fn start(context: &Context, device: &Device, channel_bytes: u64, autorun: &[Variants]) -> Result<Arc<Self>> {
        let (queue, channels) =
            (Queue::on(context, device, QueueOptions::new()), Storage::new(channel_bytes, None, None));
        let autorun = autorun.iter().map(|kernel| autorun_slice(context, kernel, &channels).map(Member::new));
        let state = State { autorun: autorun.collect::<Result<_>>()?, ..State::default() };
        let network = Arc::new(Self { queue, channels, state: Mutex::new(state) });
        let mut networks = context.0.networks.lock();
        networks.retain(|network| network.strong_count() > 0);
        networks.push(Arc::downgrade(&network));
        drop(networks);
        network.advance();
        Ok(network)
    }

    /// Takes on a launch, which begins when `ready` is over.
    pub fn add(self: &Arc<Self>, slice: Slice, queue: &Queue, ready: Event, done: UserEvent, launch: Event) {
        let (member, queue, _network) = (Member::new(slice), queue.clone(), self.clone());
        self.state.lock().runs.push(Run { member, queue, ready: ready.clone(), done, launch, begun: false, _network });
        ready.0.pending.lock().network = Some(Arc::downgrade(self));
        ready.expedite();
        self.start_ready_launches();
    }

    /// Begins the launches that have become ready.
    pub fn start_ready_launches(self: &Arc<Self>) {
        let mut state = self.state.lock();
        let has_failed = |run: &mut Run| matches!(run.ready.0.result.get(), Some(Err(_)));
        let failed: Vec<Run> = state.runs.extract_if(.., has_failed).collect();
        let mut has_new_launch = false;
        for run in state.runs.iter_mut().filter(|run| !run.begun && matches!(run.ready.0.result.get(), Some(Ok(())))) {
            (run.begun, has_new_launch) = (true, true);
            [Stage::Submitted, Stage::Started].into_iter().for_each(|stage| run.launch.0.reached(stage, now()));
        }
        if has_new_launch {
            (state.has_new_launch, state.passes, state.last_active, state.stall) =
                (true, 0, now(), StallRecord::default());
        }
        drop(state);
        for run in failed {
            run.ready.0.result.get().into_iter().for_each(|failure| drop(run.done.end(failure.clone())));
        }
        if has_new_launch { self.advance() } else { self.check_for_deadlock() }
    }

    /// Sends the next round, unless one is in flight.
    fn advance(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if !state.round_in_flight && state.failure.is_none() {
            state.failure = self.send_round(&mut state).err();
        }
        let failure = state.failure.clone();
        drop(state);
        if let Some(error) = failure {
            self.fail_runs(&error);
        }
        self.queue.gpu().run_deferred();
    }

    fn send_round(self: &Arc<Self>, state: &mut State) -> Result<()> {
        let (waiting, running) = (state.autorun.iter_mut(), state.runs.iter_mut().filter(|run| run.begun));
        let mut members: Vec<&mut Member> = running.map(|run| &mut run.member).chain(waiting).collect();
        if members.is_empty() {
            return Ok(());
        }
        state.passes = (2 * state.passes).clamp(MIN_PASSES, MAX_PASSES);
        for Slice { prepared, ops, .. } in (0..state.passes).flat_map(|_| members.iter().map(|member| &member.slice)) {
            let event = prepared.reports.then(|| Event::of_command(&self.queue, "slice", [prepared.clone()].into()));
            self.queue.enqueue_unordered(ops.iter().filter_map(clone_op).collect(), event.map(|event| event.0 as _));
        }
        let activity = HostSpan::zeroed(4)?;
        let mut downloads: SmallVec<_> =
            [Op::Download(Transfer::linear(self.channels.clone(), 0, activity.clone()))].into();
        for member in &mut members {
            let status = HostSpan::zeroed(member.stepper().status_bytes)?;
            downloads.push(Op::Download(Transfer::linear(member.slice.frames.clone(), 0, status.clone())));
            member.status = Some(status);
        }
        let round = Round { network: Arc::downgrade(self), activity, result: Mutex::new(Ok(())) };
        let ticket = self.queue.enqueue_unordered(downloads, Some(Arc::new(round)));
        self.queue.gpu().expedite(ticket);
        (state.round_in_flight, state.has_new_launch) = (true, false);
        Ok(())
    }

    fn end_round(self: &Arc<Self>, round: &Round) {
        let mut guard = self.state.lock();
        let state = &mut *guard;
        state.round_in_flight = false;
        state.failure = round.result.lock().clone().err().or(self.queue.take_failure());
        if state.failure.is_some() {
            drop(guard);
            return self.advance();
        }
        for member in state.autorun.iter_mut().chain(state.runs.iter_mut().map(|run| &mut run.member)) {
            if let Some(status) = member.status.take() {
                member.progress = member.stepper().progress(&words(&status));
            }
        }
        let activity = words(&round.activity)[0];
        let active = std::mem::replace(&mut state.activity, activity) != activity;
        if active {
            (state.last_active, state.stall) = (now(), StallRecord::default());
        }
        let finished: Vec<Run> = state.runs.extract_if(.., |run| run.member.progress.finished).collect();
        if !finished.is_empty() {
            state.passes = 0;
        }
        let is_polling =
            state.runs.iter().any(|run| run.member.progress.polling) && now() - state.last_active < POLLING_NANOS;
        let continues = active || is_polling || state.has_new_launch;
        drop(guard);
        self.queue.context().flush_output();
        finished.into_iter().for_each(|run| drop(run.done.complete()));
        if continues { self.advance() } else { self.check_for_deadlock() }
    }

    /// Fails every launch that has begun, and with each the commands after it on its queue.
    fn fail_runs(&self, error: &Error) {
        let failed: Vec<Run> = self.state.lock().runs.extract_if(.., |run| run.begun).collect();
        failed.iter().for_each(|run| run.queue.fail(error.clone()));
        failed.into_iter().for_each(|run| drop(run.done.complete()));
    }
}

/// A copy of an operation of a slice.
fn clone_op(op: &Op) -> Option<Op> {
    match *op {
        Op::Dispatch(ref dispatch) => Some(Op::Dispatch(dispatch.clone())),
        Op::Copy { ref from, source, ref to, target, extent } => {
            Some(Op::Copy { from: from.clone(), source, to: to.clone(), target, extent })
        }
        _ => None,
    }
}

impl Observer for Round {
    fn finished(&self, result: Result<(), wgcl_bridge::Error>) {
        *self.result.lock() = result.map_err(Error::from);
    }

    fn notify(&self) {
        if let Some(network) = self.network.upgrade() {
            network.end_round(self);
        }
    }
}
