//! The things that a queue can be asked to do.

use bytemuck::Pod;
use smallvec::SmallVec;
use wgcl_bridge::{HostSpan, Layout, Op, Transfer};

use super::scheduler::Order;
use crate::memory::{MapMode, Memory};
use crate::{Context, Event, Kernel, NdRange, Region, Result};

pub(super) const WRITE: &str = "write";

type Ops = SmallVec<[Op; 1]>;

/// One command for [`Queue::enqueue`](crate::Queue::enqueue) or [`Queue::submit`](crate::Queue::submit), which
/// return the error if it is not valid.
#[must_use]
pub struct Command<'a> {
    pub(super) label: &'static str,
    pub(super) work: Result<Work<'a>>,
    /// The context of the memory that it touches.
    pub(super) owner: Option<&'a Context>,
    pub(super) after: &'a [Event],
    pub(super) order: Order,
    pub(super) mapped: Option<Memory>,
}

#[allow(clippy::large_enum_variant, reason = "boxing would allocate on every enqueue")]
pub(super) enum Work<'a> {
    Ops(Ops),
    /// Lowered when the device is known.
    Launch(&'a Kernel, NdRange),
}

impl<'a> Command<'a> {
    /// Runs a kernel over a range, with the arguments that it has when the command is enqueued.
    pub fn launch(kernel: &'a Kernel, range: impl Into<NdRange>) -> Self {
        Self::new("launch", None, Ok(Work::Launch(kernel, range.into())))
    }

    /// Writes `data`, which is copied now, to a buffer, an image or a region of the same size.
    pub fn write<T: Pod>(to: impl Into<Region<'a>>, data: &[T]) -> Self {
        match HostSpan::copy_of(bytemuck::cast_slice(data)) {
            Ok(host) => Self::upload_packed(to.into(), host),
            Err(error) => Self::new(WRITE, None, Err(error.into())),
        }
    }

    /// Copies between buffers, images or regions that do not overlap. They have the same shape, or one is a plain
    /// run of as many bytes as the other has.
    pub fn copy(from: impl Into<Region<'a>>, to: impl Into<Region<'a>>) -> Self {
        let (from, to) = (from.into(), to.into());
        Self::on("copy", from.memory, copy(from, to))
    }

    /// Repeats `value`, whose size is a power of two up to 128 bytes, over a buffer, an image or a region.
    pub fn fill<T: Pod>(to: impl Into<Region<'a>>, value: T) -> Self {
        Self::fill_bytes(to.into(), bytemuck::bytes_of(&value))
    }

    /// Fills an image or a region of one with an RGBA colour: `f32`s, or `i32`s or `u32`s for integer channels.
    pub fn fill_color<T: Pod>(to: impl Into<Region<'a>>, color: [T; 4]) -> Self {
        let region = to.into();
        match (region.format, bytemuck::try_pod_read_unaligned(bytemuck::bytes_of(&color))) {
            (Some(format), Ok(color)) => Self::fill_bytes(region, &format.encode(color)),
            _ => {
                Self::new("fill", None, Err(error!(INVALID_VALUE, "a colour fill takes an image and 32-bit channels")))
            }
        }
    }

    /// Does nothing. It completes after its wait list or, if that is empty, after every earlier command.
    pub fn marker() -> Self {
        Self {
            order: Order { after_all: true, before_all: false },
            ..Self::new("marker", None, Ok(Work::Ops(Ops::new())))
        }
    }

    /// A marker that every later command waits for.
    pub fn barrier() -> Self {
        Self { label: "barrier", order: Order { after_all: true, before_all: true }, ..Self::marker() }
    }

    /// Makes the command wait for these events, and fail if one of them does.
    pub fn after(self, events: &'a [Event]) -> Self {
        Self { after: events, ..self }
    }

    fn new(label: &'static str, owner: Option<&'a Context>, work: Result<Work<'a>>) -> Self {
        Self { label, work, owner, after: &[], order: Order::default(), mapped: None }
    }

    fn on(label: &'static str, memory: &'a Memory, ops: Result<Ops>) -> Self {
        Self::new(label, Some(memory.context()), ops.map(Work::Ops))
    }

    pub(super) fn upload_packed(to: Region<'a>, host: HostSpan) -> Self {
        match ensure_same_size(&to, host.size()) {
            Ok(()) => Self::upload(to, host, Layout::packed(0, to.extent)),
            Err(error) => Self::new(WRITE, None, Err(error)),
        }
    }
}

/// For the C driver. A host layout must lie inside its span.
impl<'a> Command<'a> {
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn upload(to: Region<'a>, host: HostSpan, host_layout: Layout) -> Self {
        to.note_write(None);
        let ops = transfers(&to, host, host_layout).map(Op::Upload).collect();
        Self::on(WRITE, to.memory, to.memory.check_host_access(false, true).and(Ok(ops)))
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn download(from: Region<'a>, host: HostSpan, host_layout: Layout) -> Self {
        let ops = transfers(&from, host, host_layout).map(Op::Download).collect();
        Self::on("read", from.memory, from.memory.check_host_access(true, false).and(Ok(ops)))
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn fill_bytes(to: Region<'a>, pattern: &[u8]) -> Self {
        Self::on("fill", to.memory, fill(&to, pattern))
    }

    /// Also returns the map's address. `host_layout` places it in memory that the user provided with other pitches.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn map(region: Region<'a>, mode: MapMode, host_layout: Option<Layout>) -> Result<(Self, *mut u8)> {
        let (pointer, transfers) = region.begin_map(host_layout.unwrap_or(region.layout), mode)?;
        let command = Self::on("map", region.memory, Ok(transfers.into_iter().map(Op::Download).collect()));
        Ok((Self { mapped: Some(region.memory.clone()), ..command }, pointer))
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn unmap(memory: &'a Memory, pointer: *mut u8) -> Self {
        let written = memory.end_map(pointer.addr());
        Self::on("unmap", memory, written.map(|transfers| transfers.into_iter().map(Op::Upload).collect()))
    }

    /// Moves memory to the queue's device, or to the host.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn migrate(memories: &[&'a Memory], to_host: bool) -> Self {
        let owner = memories.first().map(|memory| memory.context());
        let same_context =
            memories.windows(2).try_for_each(|pair| pair[0].context().ensure_is(pair[1].context(), "memory object"));
        let storages = memories.iter().flat_map(|memory| memory.root.pages.storages().iter().cloned());
        let ops = storages.map(if to_host { Op::Evict } else { Op::Fetch }).collect();
        Self::new("migrate", owner, same_context.map(|()| Work::Ops(ops)))
    }

    /// Copies between spans of the host that have one size and do not overlap.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn copy_on_host(from: HostSpan, to: HostSpan) -> Self {
        let ops = (from.size() > 0).then_some(Op::HostCopy { from, to }).into_iter().collect();
        Self::new("copy", None, Ok(Work::Ops(ops)))
    }

    /// Repeats a pattern over a span of the host that is a whole number of them.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn fill_on_host(to: HostSpan, pattern: &[u8]) -> Self {
        const PIECE_BYTES: u64 = 1 << 20;
        let size = to.size();
        let ops = HostSpan::copy_of(&pattern.repeat(size.min(PIECE_BYTES) as usize / pattern.len())).map(|piece| {
            let copy = |start: u64| {
                let len = PIECE_BYTES.min(size - start);
                Op::HostCopy { from: piece.slice(0, len), to: to.slice(start, len) }
            };
            (0..size).step_by(PIECE_BYTES as usize).map(copy).collect()
        });
        Self::new("fill", None, ops.map(Work::Ops).map_err(Into::into))
    }
}

pub(super) fn ensure_same_size(region: &Region, host: u64) -> Result<()> {
    let size = region.size();
    ensure!(size == host, INVALID_VALUE, "the device's side has {size} bytes, but the host's has {host}");
    Ok(())
}

fn transfers<'a>(region: &Region<'a>, host: HostSpan, host_layout: Layout) -> impl Iterator<Item = Transfer> + use<'a> {
    region.memory.root.pages.transfers(region.layout, host, host_layout, region.extent)
}

fn copy(from: Region, to: Region) -> Result<Ops> {
    from.memory.context().ensure_is(to.memory.context(), "destination")?;
    if let (Some(source), Some(target)) = (from.format, to.format) {
        ensure!(source == target, IMAGE_FORMAT_MISMATCH, "the images' formats differ: {source:?} and {target:?}");
    }
    let (from, to) = match (from.reshaped(to.extent), to.reshaped(from.extent)) {
        _ if from.extent == to.extent => (from, to),
        (Some(from), _) => (from, to),
        (_, Some(to)) => (from, to),
        _ => {
            return Err(error!(
                INVALID_VALUE,
                "the source is {:?} bytes, the destination {:?}", from.extent, to.extent
            ));
        }
    };
    if from.size() == 0 {
        return Ok(Ops::new());
    }
    ensure!(
        !from.overlaps(&to),
        MEM_COPY_OVERLAP,
        "the source {:?} and the destination {:?} overlap",
        from.hull(),
        to.hull()
    );
    to.note_write(None);
    Ok(from.memory.root.pages.copies(from.layout, &to.memory.root.pages, to.layout, from.extent).collect())
}

fn fill(to: &Region, pattern: &[u8]) -> Result<Ops> {
    let (size, start, width) = (pattern.len() as u64, to.layout.offset - to.memory.offset, to.extent[0]);
    ensure!(size.is_power_of_two() && size <= 128, INVALID_VALUE, "a pattern has 1, 2, 4 ... 128 bytes, not {size}");
    let whole = start.is_multiple_of(size) && width.is_multiple_of(size);
    ensure!(
        whole,
        INVALID_VALUE,
        "the offset {start} and the size {width} must be multiples of the pattern's {size} bytes"
    );
    if to.size() == 0 {
        return Ok(Ops::new());
    }
    // Equal bytes fill elements of any size alike.
    let is_uniform = pattern.iter().all(|&byte| byte == pattern[0]);
    to.note_write((!is_uniform && to.format.is_none()).then_some(size as u32));

    let fills = |layout, extent, part: &[u8]| {
        to.memory.root.pages.fills(layout, extent, std::array::from_fn(|at| part[at % part.len()]))
    };
    if size <= 16 || is_uniform {
        return Ok(fills(to.layout, to.extent, pattern).collect());
    }
    // A long pattern goes in as stripes of 16 bytes, a slice of the region at a time.
    let mut ops = Ops::new();
    for slice in 0..to.extent[2] {
        for (stripe, part) in (0..).step_by(16).zip(pattern.chunks(16)) {
            let offset = to.layout.at([stripe, 0, slice]).offset;
            let layout = Layout { offset, row_pitch: size, slice_pitch: to.layout.row_pitch };
            ops.extend(fills(layout, [16, width / size, to.extent[1]], part));
        }
    }
    Ok(ops)
}
