//! Host memory that jobs read and write after their caller has moved on.

use std::alloc;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use crate::{Error, Extent, Layout};

/// Enough for OpenCL's widest type.
const ALIGNMENT: usize = 128;

/// A run of host bytes. Clones share the bytes.
#[derive(Clone, Debug)]
pub struct HostSpan {
    start: *mut u8,
    len: usize,
    allocation: Option<Arc<Allocation>>,
}

#[derive(Debug)]
struct Allocation(NonNull<u8>, alloc::Layout);

// SAFETY: the bytes are reached only under a device's lock, or through methods whose callers rule out races.
unsafe impl Send for HostSpan {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostSpan {}
// SAFETY: an allocation only frees its memory, which any thread may do.
unsafe impl Send for Allocation {}
// SAFETY: it has no methods.
unsafe impl Sync for Allocation {}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `HostSpan::allocate` made this pointer with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) }
    }
}

impl HostSpan {
    /// New memory, all zero.
    pub fn zeroed(len: u64) -> Result<Self, Error> {
        Self::allocate(len, alloc::alloc_zeroed)
    }

    /// New memory that holds a copy of `bytes`.
    pub fn copy_of(bytes: &[u8]) -> Result<Self, Error> {
        let span = Self::allocate(bytes.len() as u64, alloc::alloc)?;
        // SAFETY: the new span is as long as `bytes`, and nobody else has it.
        unsafe { copy(bytes.as_ptr(), span.start, span.len) };
        Ok(span)
    }

    /// Aligns by hand, because the system zeroes lazily only at its own alignment.
    fn allocate(len: u64, allocator: unsafe fn(alloc::Layout) -> *mut u8) -> Result<Self, Error> {
        let padded = usize::try_from(len).ok().and_then(|len| len.checked_add(ALIGNMENT));
        let layout =
            padded.and_then(|size| alloc::Layout::array::<u8>(size).ok()).ok_or(Error::OutOfHostMemory(len))?;
        // SAFETY: the layout is not empty.
        let base = NonNull::new(unsafe { allocator(layout) }).ok_or(Error::OutOfHostMemory(len))?;
        let start = base.as_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT));
        Ok(Self { start, len: len as usize, allocation: Some(Arc::new(Allocation(base, layout))) })
    }

    /// Memory that the caller owns.
    ///
    /// # Safety
    /// Until every job or storage given the span is done with it, `len` bytes at `start` must stay valid and
    /// unchanged by others; and if a job writes them, writable and unread by others.
    pub unsafe fn from_raw(start: *mut u8, len: usize) -> Self {
        Self { start, len, allocation: None }
    }

    /// The first byte.
    pub fn as_ptr(&self) -> *mut u8 {
        self.start
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        self.len as u64
    }

    /// The bytes.
    ///
    /// # Safety
    /// No job may write them while the slice lives.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the span is valid, and the caller rules out writers.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }

    /// The bytes, to change.
    ///
    /// # Safety
    /// They must be writable, and nothing else may touch them while the slice lives.
    pub unsafe fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the span is valid, and the caller rules out all others.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }

    /// A part of the span. Panics if it reaches outside.
    pub fn slice(&self, offset: u64, len: u64) -> Self {
        assert!(offset <= self.size() && len <= self.size() - offset, "a slice must lie inside its span");
        Self { start: self.start.wrapping_add(offset as usize), len: len as usize, allocation: self.allocation.clone() }
    }

    /// The addresses from the first byte of a box to its last. Panics if the box reaches outside.
    pub(crate) fn addresses(&self, layout: Layout, extent: Extent) -> Range<usize> {
        let end = layout.end(extent).filter(|&end| end <= self.size()).expect("a box must lie inside its span");
        self.start.addr() + layout.offset as usize..self.start.addr() + end as usize
    }

    /// Copies a box of this span into `packed`, without gaps.
    pub(crate) fn gather(&self, layout: Layout, extent: Extent, mut packed: wgpu::WriteOnly<'_, [u8]>) {
        let (target, len) = (packed.as_raw_element_ptr().as_ptr(), packed.len());
        // SAFETY: each run lies inside both sides, and staging memory is no part of a span.
        self.each_run(layout, extent, len, |run, at, len| unsafe { copy(run, target.add(at), len) });
    }

    /// Spreads `packed` over a box of this span.
    pub(crate) fn scatter(&self, layout: Layout, extent: Extent, packed: &[u8]) {
        // SAFETY: each run lies inside both sides, and a span given to a download is writable.
        self.each_run(layout, extent, packed.len(), |run, at, len| unsafe { copy(packed.as_ptr().add(at), run, len) });
    }

    /// The same for the bytes that differ from those at the same place in `baseline`.
    pub(crate) fn merge(&self, layout: Layout, extent: Extent, packed: &[u8], baseline: &HostSpan) {
        const BLOCK: usize = 256;
        // SAFETY: the job that filled the baseline has done so, and nothing else writes it.
        let baseline = unsafe { baseline.bytes() };
        self.each_run(layout, extent, packed.len(), |run, at, len| {
            let (new, old) = (&packed[at..][..len], &baseline[run.addr() - self.start.addr()..][..len]);
            let blocks = (0..).step_by(BLOCK).zip(new.chunks(BLOCK).zip(old.chunks(BLOCK)));
            for (first, (new, old)) in blocks.filter(|(_, (new, old))| new != old) {
                for (index, (new, _)) in (first..).zip(new.iter().zip(old)).filter(|(_, (new, old))| new != old) {
                    // SAFETY: the byte lies inside the run, and a span given to a download is writable.
                    unsafe { run.add(index).write(*new) };
                }
            }
        });
    }

    /// Copies all of this span to another of its size.
    pub(crate) fn copy_to(&self, to: &HostSpan) {
        assert_eq!(self.len, to.len, "a copy's two sides have one size");
        // SAFETY: both spans are valid and disjoint, and one that a job writes is writable.
        unsafe { copy(self.start, to.start, self.len) }
    }

    /// Visits each run of a box with its place in a packed copy of `packed_len` bytes.
    fn each_run(
        &self,
        layout: Layout,
        extent: Extent,
        packed_len: usize,
        mut visit: impl FnMut(*mut u8, usize, usize),
    ) {
        let hull = self.addresses(layout, extent);
        assert!(crate::layout::volume(extent) <= packed_len as u64);
        if layout.is_packed(extent) {
            return visit(self.start.with_addr(hull.start), 0, hull.len());
        }
        let width = extent[0] as usize;
        for (row, offset) in layout.rows(extent).enumerate() {
            visit(self.start.wrapping_add(offset as usize), row * width, width);
        }
    }
}

/// Copies between valid, disjoint ranges. One core cannot fill the bus, so long copies use several.
unsafe fn copy(from: *const u8, to: *mut u8, len: usize) {
    #[cfg(not(target_family = "wasm"))]
    if len >= 2 * copiers::MIN_SHARE
        && let Some(pool) = &*copiers::POOL
    {
        let share = len.div_ceil(pool.current_num_threads() + 1).max(copiers::MIN_SHARE).next_multiple_of(4096);
        let (from, to) = (from.expose_provenance(), to.expose_provenance());
        let part = move |at: usize| {
            let (from, to) = (ptr::with_exposed_provenance::<u8>(from + at), ptr::with_exposed_provenance_mut(to + at));
            // SAFETY: the parts are disjoint pieces of the caller's ranges, and the scope outlasts them.
            unsafe { ptr::copy_nonoverlapping(from, to, share.min(len - at)) }
        };
        return pool.in_place_scope(|scope| {
            (share..len).step_by(share).for_each(|at| scope.spawn(move |_| part(at)));
            part(0);
        });
    }
    // SAFETY: the caller vouches for both ranges.
    unsafe { ptr::copy_nonoverlapping(from, to, len) }
}

#[cfg(not(target_family = "wasm"))]
mod copiers {
    use std::sync::LazyLock;

    use rayon_core::{ThreadPool, ThreadPoolBuilder};

    /// Less than this is copied sooner than a thread wakes.
    pub const MIN_SHARE: usize = 512 << 10;

    /// Helpers on up to half of the cores; none on a small machine.
    pub static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let helpers =
            (std::thread::available_parallelism().ok()?.get() / 2).min(8).checked_sub(1).filter(|&n| n > 0)?;
        ThreadPoolBuilder::new().num_threads(helpers).thread_name(|_| "wgcl-copy".into()).build().ok()
    });
}
