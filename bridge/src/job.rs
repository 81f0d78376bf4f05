//! The work that a device is given, and how its progress is reported.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use crate::layout::volume;
use crate::{Error, Extent, Gpu, HostSpan, Layout, Pipeline, Shareable, Storage, Texels};

/// Operations that run back to back and finish or fail as one.
#[derive(Default)]
pub struct Job {
    /// What to do. A job with nothing to do finishes when all earlier jobs have.
    pub ops: SmallVec<[Op; 1]>,
    /// Told of the job's progress.
    pub observer: Option<Arc<dyn Observer>>,
    /// Told only if the job fails, so that a job nobody watches cannot fail unseen.
    pub on_failure: Option<Arc<dyn Observer>>,
    /// Whether the observer is given the times at which the GPU starts and ends the job.
    pub timed: bool,
}

/// One step of a job. Boxes must be non-empty and lie inside their memory.
#[allow(clippy::large_enum_variant, reason = "boxing a dispatch would allocate on every launch")]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Op {
    /// Runs a shader.
    Dispatch(Dispatch),
    /// Runs a shader in as many slices as its time demands.
    SplitDispatch(Dispatch, Box<Split>),
    /// Copies from the host to a storage. The host's bytes are read when the job's turn comes.
    Upload(Transfer),
    /// Copies from a storage to the host.
    Download(Transfer),
    /// Copies between disjoint spans of the host of one size, once earlier downloads have filled them.
    HostCopy { from: HostSpan, to: HostSpan },
    /// Copies a box between storages, or between disjoint parts of one.
    Copy { from: Arc<Storage>, source: Layout, to: Arc<Storage>, target: Layout, extent: Extent },
    /// Repeats `pattern` along each row of a box.
    Fill { storage: Arc<Storage>, layout: Layout, extent: Extent, pattern: [u8; 16] },
    /// Brings a storage to the device.
    Fetch(Arc<Storage>),
    /// Moves a storage to the host.
    Evict(Arc<Storage>),
    /// Stalls the queue until another device has evicted a storage.
    #[doc(hidden)]
    Await(Arc<Migration>),
}

/// One launch of a pipeline.
#[derive(Clone)]
pub struct Dispatch {
    /// What to run.
    pub pipeline: Arc<Pipeline>,
    /// One storage for each of the pipeline's storage slots, in their order, and then one for each texture.
    pub storages: SmallVec<[Arc<Storage>; 6]>,
    /// What each of the pipeline's textures holds of its storage.
    pub textures: Vec<Texels>,
    /// The words of the pipeline's parameter block.
    pub parameters: SmallVec<[u32; 32]>,
    /// Work-groups along each axis.
    pub groups: [u32; 3],
}

/// How a dispatch can be cut into boxes of work-groups.
pub struct Split {
    /// The pipeline that stands for it in measurements of time.
    pub measured_as: Arc<Pipeline>,
    /// Changes the dispatch's parameters into those of a slice that starts at this work-group.
    pub set_origin: SetOrigin,
}

type SetOrigin = Box<dyn Fn([u64; 3], &mut [u32]) + Send + Sync>;

/// A box of bytes in a storage and its counterpart on the host.
pub struct Transfer {
    /// The device's side.
    pub storage: Arc<Storage>,
    /// Where the box lies in the storage.
    pub layout: Layout,
    /// The host's side.
    pub host: HostSpan,
    /// Where the box lies in the span.
    pub host_layout: Layout,
    /// The size of the box.
    pub extent: Extent,
    /// What the box held when it was uploaded, laid out like the host's side. A download then writes only the bytes
    /// that have changed since, and leaves the others to the host.
    pub baseline: Option<HostSpan>,
}

impl Transfer {
    /// All of `host`, and as many bytes of `storage` from `offset`.
    pub fn linear(storage: Arc<Storage>, offset: u64, host: HostSpan) -> Self {
        let extent = [host.size(), 1, 1];
        Self { storage, layout: Layout::linear(offset), host, host_layout: Layout::linear(0), extent, baseline: None }
    }

    pub(crate) fn covers_storage(&self) -> bool {
        volume(self.extent) == self.storage.size()
    }
}

impl Op {
    pub(crate) fn dispatch(&self) -> Option<&Dispatch> {
        match self {
            Self::Dispatch(dispatch) | Self::SplitDispatch(dispatch, _) => Some(dispatch),
            _ => None,
        }
    }

    /// The storages that must be on the device together.
    pub fn storages(&self) -> impl Iterator<Item = &Arc<Storage>> + Clone {
        let (many, one): (&[Arc<Storage>], _) = match self {
            Self::Dispatch(dispatch) | Self::SplitDispatch(dispatch, _) => (&dispatch.storages, None),
            Self::Upload(transfer) | Self::Download(transfer) => (&[], Some(&transfer.storage)),
            Self::Copy { from, to, .. } => (std::slice::from_ref(from), Some(to)),
            Self::Fill { storage, .. } | Self::Fetch(storage) | Self::Evict(storage) => (&[], Some(storage)),
            Self::HostCopy { .. } | Self::Await(_) => (&[], None),
        };
        many.iter().chain(one)
    }
}

/// A point in a job's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Handed to the driver. May be reported again for a job that spans batches.
    Submitted,
    /// Begun by the GPU. Timed jobs only.
    Started,
    /// Ended by the GPU. Timed jobs only.
    Ended,
}

/// Follows one job. All methods but [`notify`](Self::notify) run under the device's lock, in the order of the jobs,
/// and must only record what they are told.
pub trait Observer: Shareable {
    /// The job reached `stage` at `nanos` on the clock of [`now`](crate::now).
    fn reached(&self, _stage: Stage, _nanos: u64) {}
    /// A dispatch left these bytes in its report slot.
    fn reported(&self, _bytes: &[u8]) {}
    /// The job is over, and no longer touches host memory.
    fn finished(&self, result: Result<(), Error>);
    /// Follows `finished`, with no lock held.
    fn notify(&self) {}
}

/// Joins the eviction of a storage on one device to the job that wants it on another.
pub struct Migration {
    pub(crate) result: OnceLock<Result<(), Error>>,
    pub(crate) receiver: Arc<Gpu>,
}

impl Observer for Migration {
    fn finished(&self, result: Result<(), Error>) {
        self.result.get_or_init(|| result);
    }

    fn notify(&self) {
        self.receiver.advance();
    }
}
