//! A stepper's outer loop: it takes the units of an autorun kernel, or the work-items of a launch, in order, and saves
//! each in the frame buffer when it stops.

use std::collections::BTreeMap;

use super::ChannelMap;
use super::rings::channels_buffer;
use super::suspend::{Resumable, is_suspension};
use crate::abi::stepper::*;
use crate::abi::{KernelInfo, SpecializeError, Variant};
use crate::analysis::PointsTo;
use crate::ir::*;
use crate::passes::exec::entry::coordinates;
use crate::passes::exec::resume::{Resume, Resumption, Suspensions};
use crate::passes::exec::variable::Variable;

/// The iterations of loops in one slice, shared among its units. It is well below old lavapipe's cap.
const SLICE_ITERATIONS: u32 = 8192;
/// While others make progress, a unit yields after this many failed polls and restarts.
const MAX_IDLE_POLLS: u32 = 8;
const MAX_FRAME_BYTES: u64 = 128 << 20;

/// Why a work-item stopped.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Returned,
    Barrier,
    Blocked,
    /// It used its slice, or polled too often without progress.
    Preempted,
}

/// The accounts of one slice, from which the host learns whether the kernel is idle.
pub(super) struct Slice {
    iterations: Variable,
    max_iterations: u32,
    /// The failed polls and restarts since the last progress, and their limit.
    idle_polls: Variable,
    max_idle_polls: Value,
    activity: Variable,
    /// Whether it made progress or printed since the last restart.
    progressed: Variable,
    printed: Variable,
}

impl Slice {
    /// Counts an iteration of a loop, and gives whether the slice allows it.
    pub fn count_iteration(&self, b: &mut Builder) -> Value {
        let (iterations, idle_polls) = (self.iterations.increment(b), self.idle_polls.get(b));
        let (fresh, within_polls) = (
            b.binary_with(Op::ULe, iterations, self.max_iterations.into()),
            b.binary(Op::ULe, idle_polls, self.max_idle_polls),
        );
        b.binary(Op::And, fresh, within_polls)
    }

    /// An item moved, or memory that the host can see was written.
    pub fn record_progress(&self, b: &mut Builder) {
        self.activity.increment(b);
        self.progressed.set_to(b, 1);
        self.idle_polls.set_to(b, 0);
    }

    pub fn record_miss(&self, b: &mut Builder) {
        self.idle_polls.increment(b);
    }

    pub fn print(&self, b: &mut Builder) {
        self.printed.set_to(b, 1);
    }

    /// An endless loop begins again. One that only prints gives way at once, or it would flood the output.
    pub fn restart(&self, b: &mut Builder) {
        let (was_idle, printed) = (self.progressed.is(b, Op::Eq, 0), self.printed.get(b));
        let (scaled, zero) = (b.binary_with(Op::Mul, printed, SLICE_ITERATIONS.into()), b.word(0));
        let cost = b.binary_with(Op::Add, scaled, 1);
        let cost = b.select(was_idle, cost, zero);
        self.idle_polls.add(b, cost);
        [self.progressed, self.printed].iter().for_each(|flag| flag.set_to(b, 0));
    }

    /// A work-item that used its slice without a failed poll is at work, though nothing shows it.
    fn account_for_stop(&self, b: &mut Builder, stop: Value) -> Value {
        let (preempted, is_polling) =
            (b.binary_with(Op::Eq, stop, Stop::Preempted as i64), self.idle_polls.is(b, Op::Ne, 0));
        let (polling, working) = (b.binary(Op::And, preempted, is_polling), b.not(is_polling));
        let busy = b.binary(Op::And, preempted, working);
        self.activity.add(b, busy);
        polling
    }
}

/// The layout of a frame buffer: the status, what a work-group shares, then a frame for each unit, or for each
/// work-item if barriers interleave them. A frame starts with the number of the suspension point where it stands.
struct Frames {
    bytes: u64,
    status_bytes: u32,
    first: u64,
    stride: u64,
    spilled: BTreeMap<Value, u32>,
    /// Each variable's offset, and whether that is within a frame.
    objects: BTreeMap<ObjectId, (u64, bool)>,
}

impl Frames {
    fn of(function: &Function, suspensions: &Suspensions, units: u32, frames: u32, shares_locals: bool) -> Frames {
        let status_bytes = 4 * (WAITS + 2 * units);
        let spilled: BTreeMap<Value, u32> = suspensions.spilled.keys().copied().zip((8..).step_by(8)).collect();
        let mut ends = [u64::from(status_bytes), 8 + 8 * spilled.len() as u64].map(|end| end.next_multiple_of(16));
        let mut objects = BTreeMap::new();
        for id in function.live_objects() {
            let Object { storage: storage @ (Storage::Private | Storage::Local), size, .. } =
                &function.objects[id.index()]
            else {
                continue;
            };
            let own = !(shares_locals && *storage == Storage::Local);
            objects.insert(id, (ends[usize::from(own)], own));
            ends[usize::from(own)] += u64::from(*size).next_multiple_of(16);
        }
        let [first, stride] = ends;
        Frames { bytes: first + stride * u64::from(frames), status_bytes, first, stride, spilled, objects }
    }
}

struct Scheduler<'d> {
    function: &'d Function,
    suspensions: &'d Suspensions<'d>,
    frames: &'d Frames,
    slice: &'d Slice,
    buffer: Value,
    channels: Value,
}

/// Turns an entry point whose transfers, at `sites`, are accesses to rings into a stepper.
pub(crate) fn run(
    function: &Function,
    kernel: &KernelInfo,
    sites: Vec<TransferSite>,
    variant: &Variant,
    channels: &ChannelMap,
) -> Result<(Function, Stepper), SpecializeError> {
    let (suspensions, autorun) = (Suspensions::of(function, &is_suspension, true), kernel.autorun);
    let units: u32 = autorun.iter().flatten().product();
    let interleaved = autorun.is_none() && function.has_action(|action| matches!(action, Action::Barrier(_)));
    let count = if interleaved { variant.local_size.iter().product() } else { units };
    let frames = Frames::of(function, &suspensions, units, count, interleaved);
    if frames.bytes.max(channels.bytes) > MAX_FRAME_BYTES {
        let message = format!("its variables, or the program's channels, take more than {} MiB", MAX_FRAME_BYTES >> 20);
        return Err(SpecializeError::Unsupported(message));
    }

    let mut builder = Builder::replacing(function);
    let b = &mut builder;
    let (buffer, channels) =
        (b.variable("frames".into(), Storage::Frames, frames.bytes as u32), channels_buffer(b, channels));
    let (counter, seen) = (Variable::at(b, channels, 0, Ty::I32), Variable::at(b, buffer, 4 * SEEN, Ty::I32));
    let [iterations, idle_polls, activity, progressed, printed] =
        ["iterations", "idle_polls", "activity", "progressed", "printed"]
            .map(|name| Variable::private(b, name, Ty::I32));
    let (before, last_seen) = (counter.get(b), seen.get(b));
    activity.set(b, before);
    let (all_quiet, [long, short]) =
        (b.binary(Op::Eq, before, last_seen), [SLICE_ITERATIONS, MAX_IDLE_POLLS].map(|count| b.word(count)));
    let (max_idle_polls, max_iterations) = (b.select(all_quiet, long, short), (SLICE_ITERATIONS / units).max(4));
    let slice = Slice { iterations, max_iterations, idle_polls, max_idle_polls, activity, progressed, printed };
    let scheduler = Scheduler { function, suspensions: &suspensions, frames: &frames, slice: &slice, buffer, channels };
    match autorun {
        Some(shape) => scheduler.units(b, shape),
        None => scheduler.work_items(b, variant.local_size, interleaved),
    }
    let after = activity.get(b);
    [counter, seen].iter().for_each(|word| word.set(b, after));
    let (frame_bytes, status_bytes) = (frames.bytes, frames.status_bytes.into());
    Ok((builder.finish(), Stepper { frame_bytes, status_bytes, kernel: kernel.name.clone(), units: autorun, sites }))
}

impl Scheduler<'_> {
    fn header(&self, b: &mut Builder, word: u32) -> Variable {
        Variable::at(b, self.buffer, 4 * word, Ty::I32)
    }

    fn element(&self, b: &mut Builder, first: u64, number: Value, stride: u64) -> Value {
        let start = b.binary_with(Op::PtrAdd, self.buffer, first as i64);
        super::rings::element(b, start, number, stride)
    }

    /// Runs a frame from where it stands until it stops, and gives why it did.
    fn run(&self, b: &mut Builder, frame: Value, unit: Value, inputs: BTreeMap<Input, Value>) -> Value {
        let (wait, position) = (self.element(b, (4 * WAITS).into(), unit, 8), Variable::at(b, frame, 0, Ty::I32));
        Variable::at(b, wait, 0, Ty::I32).set_to(b, 0);
        let name = |value: Value| self.function.name_of(value).map_or("kept", |name| name);
        let spills: BTreeMap<Value, Variable> = self
            .suspensions
            .spilled
            .iter()
            .map(|(&value, &ty)| (value, Variable::private(b, name(value), ty)))
            .collect();
        let exchange = |b: &mut Builder, suspension: Value, saves: bool| {
            let was_suspended = b.binary_with(Op::Ne, suspension, 0);
            b.open_if(was_suspended, &[]);
            for (value, &spill) in &spills {
                let saved = Variable::at(b, frame, self.frames.spilled[value], spill.ty);
                let (from, to) = if saves { (spill, saved) } else { (saved, spill) };
                let contents = from.get(b);
                to.set(b, contents);
            }
            b.close();
        };
        let (resume_at, suspension) = (Variable::private(b, "seeking", Ty::I32), position.get(b));
        resume_at.set(b, suspension);
        exchange(b, suspension, false);

        let mut objects = BTreeMap::new();
        for id in self.function.live_objects() {
            let address = match self.frames.objects.get(&id) {
                Some(&(offset, own)) => b.binary_with(Op::PtrAdd, if own { frame } else { self.buffer }, offset as i64),
                None if self.function.objects[id.index()].storage == Storage::Channels => self.channels,
                None => continue,
            };
            objects.insert(id, address);
        }
        let (stop, body) = (b.open_block(&[Ty::I32, Ty::I32]), b.open_block(&[]));
        let resumption = Resumption { suspensions: self.suspensions, spills: &spills, resume_at };
        let points_to = PointsTo::of(&self.suspensions.flow);
        let mut pass = Resumable { resumption, slice: self.slice, points_to, objects, inputs, wait, stop };
        let mut cx = Rewriter::new(b, self.function, &mut pass, &[], body);
        pass.region(&mut cx, &self.function.body);
        b.close();
        let returned = [0, Stop::Returned as u32].map(|word| b.word(word));
        b.break_to(stop, &returned);
        let stopped = b.close();
        position.set(b, stopped[0]);
        exchange(b, stopped[0], true);
        stopped[1]
    }

    fn units(&self, b: &mut Builder, shape: [u32; 3]) {
        let zero = b.word(0);
        let (label, unit) = b.open_loop(&[zero], &[], Unroll::Never);
        let Slice { iterations, idle_polls, progressed, printed, .. } = *self.slice;
        [iterations, idle_polls, progressed, printed].iter().for_each(|count| count.set_to(b, 0));
        let mut inputs = BTreeMap::new();
        for (axis, id) in (0..).zip(coordinates(b, unit[0], shape)) {
            inputs.insert(Input::ComputeId(axis), id);
            inputs.extend([Input::GlobalId(axis), Input::WorkgroupId(axis)].map(|input| (input, zero)));
        }
        let frame = self.element(b, self.frames.first, unit[0], self.frames.stride);
        let stop = self.run(b, frame, unit[0], inputs);
        // A unit is a group of one, which passes a barrier in its next slice.
        let at_barrier = b.binary_with(Op::Eq, stop, Stop::Barrier as i64);
        self.slice.activity.add(b, at_barrier);
        self.slice.account_for_stop(b, stop);
        let next = b.binary_with(Op::Add, unit[0], 1);
        let done = b.binary_with(Op::Eq, next, shape.iter().product::<u32>().into());
        b.break_if(done, label, &[]);
        b.continue_to(label, &[next]);
        b.close();
    }

    fn work_items(&self, b: &mut Builder, local_size: [u32; 3], interleaved: bool) {
        let [finished, polling, item, at_barrier, past_barrier] =
            [FINISHED, POLLING, ITEM, AT_BARRIER, PAST_BARRIER].map(|word| self.header(b, word));
        let groups = [0, 1, 2].map(|axis| self.header(b, GROUP + axis));
        let (label, _) = b.open_loop(&[], &[], Unroll::Never);
        let (over, number, zero) = (finished.is(b, Op::Ne, 0), item.get(b), b.word(0));
        b.break_if(over, label, &[]);
        let mut inputs = BTreeMap::new();
        for ((axis, local), size) in (0..).zip(coordinates(b, number, local_size)).zip(local_size) {
            let group = groups[usize::from(axis)].get(b);
            let first = b.binary_with(Op::Mul, group, size.into());
            let global = b.binary(Op::Add, first, local);
            inputs.extend([
                (Input::LocalId(axis), local),
                (Input::WorkgroupId(axis), group),
                (Input::GlobalId(axis), global),
            ]);
        }
        let frame = self.element(b, self.frames.first, if interleaved { number } else { zero }, self.frames.stride);
        // Past a barrier, a work-item that stands at no suspension point has returned.
        let (fresh, was_suspended) =
            (past_barrier.is(b, Op::Eq, 0), Variable::at(b, frame, 0, Ty::I32).is(b, Op::Ne, 0));
        let (due, mut inputs) = (b.binary(Op::Or, fresh, was_suspended), Some(inputs));
        let stop = b.if_else(due, &[Ty::I32], |b, _| match inputs.take() {
            Some(inputs) => one(self.run(b, frame, zero, inputs)),
            None => one(b.word(Stop::Returned as u32)),
        })[0];
        let is_polling = self.slice.account_for_stop(b, stop);
        let is_polling = b.cast(Op::ZExt, Ty::I32, is_polling);
        polling.set(b, is_polling);
        let suspended = b.binary_with(Op::ULt, stop, Stop::Blocked as i64);
        let suspended = b.not(suspended);
        b.break_if(suspended, label, &[]);

        self.slice.record_progress(b);
        at_barrier.add(b, stop);
        let items = b.word(local_size.iter().product());
        open_carry(b, item, items);
        let again = at_barrier.get(b);
        past_barrier.set(b, again);
        at_barrier.set_to(b, 0);
        let group_is_done = b.binary_with(Op::Eq, again, 0);
        b.open_if(group_is_done, &[]);
        for (dimension, group) in (0..).zip(groups) {
            let count = b.param(Param::Groups { dimension, high: false });
            open_carry(b, group, count);
        }
        finished.set_to(b, 1);
        (0..5).for_each(|_| drop(b.close()));
        let may_go_on = self.slice.count_iteration(b);
        let preempted = b.not(may_go_on);
        b.break_if(preempted, label, &[]);
        b.continue_to(label, &[]);
        b.close();
    }
}

/// Advances a digit, and opens the `if` in which it has wrapped to zero.
fn open_carry(b: &mut Builder, digit: Variable, base: Value) {
    let next = digit.increment(b);
    let wrapped = b.binary(Op::Eq, next, base);
    b.open_if(wrapped, &[]);
    digit.set_to(b, 0);
}
