//! Keeping each batch short, since a system resets a GPU that spends seconds on one submission.
//!
//! Nothing is timed on the GPU. The host sees how long each batch takes, and shares that time among the batch's
//! pipelines in proportion to what it expected of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use smallvec::SmallVec;

use crate::layout::volume;
use crate::{AdapterKind, Capabilities, Extent, Op, Pipeline};

/// A quarter of the shortest watchdog's two seconds.
const DEFAULT_BATCH_TIME: Duration = Duration::from_millis(500);
/// The most invocations that one compute unit of any GPU runs at once.
const INVOCATIONS_PER_UNIT: u64 = 2048;
/// A slice fills the GPU at least this many times over. Smaller ones would leave it idle, and would part groups that
/// rely on running together.
const MIN_SLICE_WAVES: u64 = 4;
/// One part of a launch says little about the others, so a slice is at most this fraction of it.
const MIN_SLICES: u64 = 8;
/// 10 GB/s, which a slow integrated GPU manages.
const NANOS_PER_BYTE: f32 = 0.1;

/// A pipeline's nanoseconds per invocation as last measured, in the bits of an `f32`; zero until then.
#[derive(Debug, Default)]
pub(crate) struct Speed(AtomicU32);

impl Speed {
    pub fn is_known(&self) -> bool {
        self.get().is_some()
    }

    fn get(&self) -> Option<f32> {
        Some(f32::from_bits(self.0.load(Ordering::Relaxed))).filter(|&nanos| nanos > 0.0)
    }

    fn set(&self, nanos: f32) {
        self.0.store(nanos.max(f32::MIN_POSITIVE).to_bits(), Ordering::Relaxed);
    }
}

/// The bound on one device's batches.
#[derive(Clone, Copy)]
pub(crate) struct Pacing {
    /// Infinite if there is none.
    max_nanos: f32,
    /// The invocations that fill the GPU. A smaller dispatch is taken to last as long.
    wave: u64,
    /// Whether a large launch is split before its kernel has been measured. That takes a second shader.
    splits_unmeasured: bool,
}

impl Pacing {
    /// `batch_time` is the user's choice, if there is one.
    pub fn new(capabilities: &Capabilities, compute_units: u32, batch_time: Option<Duration>) -> Self {
        let is_software = capabilities.kind == AdapterKind::Software;
        let max = batch_time.unwrap_or(if is_software { Duration::MAX } else { DEFAULT_BATCH_TIME });
        let is_nvidia_on_linux = cfg!(target_os = "linux") && capabilities.vendor_id == crate::adapter::NVIDIA;
        Self {
            max_nanos: if max == Duration::MAX { f32::INFINITY } else { max.as_nanos() as f32 },
            wave: u64::from(compute_units.max(1)) * INVOCATIONS_PER_UNIT,
            splits_unmeasured: batch_time.is_some() || !is_nvidia_on_linux,
        }
    }

    fn work(&self, pipeline: &Pipeline, groups: [u32; 3]) -> f32 {
        pipeline.invocations_of(groups).max(self.wave) as f32
    }

    fn expected_nanos(&self, pipeline: &Pipeline, groups: [u32; 3]) -> Option<f32> {
        pipeline.speed.get().map(|nanos| nanos * self.work(pipeline, groups))
    }

    /// Whether measurements say that a dispatch fits in a batch.
    pub fn is_short(&self, pipeline: &Pipeline, groups: [u32; 3]) -> bool {
        self.expected_nanos(pipeline, groups).is_some_and(|nanos| nanos <= self.max_nanos)
    }

    /// Whether a dispatch may outlast a batch, and is large enough for two slices.
    pub fn should_split(&self, pipeline: &Pipeline, groups: [u32; 3]) -> bool {
        self.max_nanos.is_finite()
            && pipeline.invocations_of(groups) >= 2 * MIN_SLICE_WAVES * self.wave
            && match self.expected_nanos(pipeline, groups) {
                Some(nanos) => nanos > self.max_nanos,
                None => self.splits_unmeasured && pipeline.has_loop,
            }
    }

    /// The work-groups in the next slice of a dispatch that has `total`.
    pub fn slice_groups(&self, pipeline: &Pipeline, total: u64) -> u64 {
        let invocations = u64::from(pipeline.invocations.max(1));
        let fitting = pipeline.speed.get().map_or(0, |nanos| (self.max_nanos / nanos) as u64 / invocations);
        fitting.min(total.div_ceil(MIN_SLICES)).max((MIN_SLICE_WAVES * self.wave).div_ceil(invocations))
    }

    /// Whether an operation may join a batch. A dispatch that has never been measured shares one with no other.
    pub fn has_time_for(&self, load: &Load, op: &Op) -> bool {
        if load.nanos == 0.0 || self.max_nanos.is_infinite() {
            return true;
        }
        let expected = match op {
            Op::Dispatch(dispatch) => self.expected_nanos(&dispatch.pipeline, dispatch.groups),
            Op::SplitDispatch(dispatch, split) => self.expected_nanos(&split.measured_as, dispatch.groups),
            Op::Copy { extent, .. } | Op::Fill { extent, .. } => Some(volume(*extent) as f32 * NANOS_PER_BYTE),
            // Long transfers go in pieces anyway.
            _ => return true,
        };
        expected.is_some_and(|nanos| nanos < self.max_nanos - load.nanos)
    }

    pub fn add_dispatch(&self, load: &mut Load, pipeline: &Arc<Pipeline>, groups: [u32; 3]) {
        if self.max_nanos.is_finite() {
            let work = self.work(pipeline, groups);
            let expected = pipeline.speed.get().map(|nanos| nanos * work);
            load.nanos += expected.unwrap_or(self.max_nanos);
            load.add_share(pipeline, work, expected);
        }
    }
}

/// The work in a batch.
#[derive(Default)]
pub(crate) struct Load {
    /// How long it should take.
    nanos: f32,
    shares: SmallVec<[Share; 2]>,
}

/// The dispatches of one pipeline.
struct Share {
    pipeline: Arc<Pipeline>,
    work: f32,
    /// `None` if the pipeline had not been measured.
    expected: Option<f32>,
}

impl Load {
    pub fn add_copy(&mut self, extent: Extent) {
        self.nanos += volume(extent) as f32 * NANOS_PER_BYTE;
    }

    fn add_share(&mut self, pipeline: &Arc<Pipeline>, work: f32, expected: Option<f32>) {
        match self.shares.iter_mut().rfind(|share| Arc::ptr_eq(&share.pipeline, pipeline)) {
            Some(share) => {
                share.work += work;
                share.expected = share.expected.zip(expected).map(|(earlier, more)| earlier + more);
            }
            None => self.shares.push(Share { pipeline: pipeline.clone(), work, expected }),
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.shares.iter().for_each(|share| self.add_share(&share.pipeline, share.work, share.expected));
    }

    /// Updates each pipeline's speed from the time that all the work took.
    pub fn learn(self, elapsed_nanos: u64) {
        let elapsed = elapsed_nanos as f32;
        let total: f32 = self.shares.iter().filter_map(|share| share.expected).sum();
        // A batch seems too short if the one before it was seen late, so estimates fall slowly.
        for Share { pipeline, work, expected } in self.shares {
            pipeline.speed.set(match expected {
                Some(expected) => (elapsed * (expected / total)).max(expected / 2.0) / work,
                None => (elapsed / work).max(pipeline.speed.get().unwrap_or(0.0)),
            });
        }
    }
}
