//! The part of a buffer or image that a command touches.

use std::ops::Range;

use wgcl_bridge::{Extent, Layout};

use super::{Memory, intersect};
use crate::{Format, Result};

/// A box of bytes in a buffer or image. A reference to either converts into the whole of it; for less, see
/// [`Buffer::slice`](crate::Buffer::slice), [`Buffer::rect`](crate::Buffer::rect) and
/// [`Image::region`](crate::Image::region).
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) memory: &'a Memory,
    /// From the start of the allocation.
    pub(crate) layout: Layout,
    pub(crate) extent: Extent,
    /// The format, if it is a part of an image.
    pub(crate) format: Option<Format>,
}

impl Memory {
    /// All of it.
    pub fn whole(&self) -> Region<'_> {
        Region { memory: self, layout: Layout::linear(self.offset), extent: [self.size, 1, 1], format: None }
    }

    /// A run of its bytes.
    pub fn range(&self, offset: u64, size: u64) -> Result<Region<'_>> {
        self.check_range(offset, size)?;
        Ok(Region { layout: Layout::linear(self.offset + offset), extent: [size, 1, 1], ..self.whole() })
    }

    /// A box of its bytes. A pitch of zero means no gaps.
    pub fn rect(&self, origin: [u64; 3], extent: Extent, pitches: [u64; 2]) -> Result<Region<'_>> {
        let (layout, end) = Region::lay_out(origin, extent, pitches)?;
        let size = self.size;
        ensure!(end <= size, INVALID_VALUE, "the rectangle ends at byte {end} of a buffer of {size} bytes");
        Ok(Region { layout: Layout { offset: self.offset + layout.offset, ..layout }, extent, ..self.whole() })
    }
}

impl Region<'_> {
    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.extent.iter().product()
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn extent(&self) -> Extent {
        self.extent
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }

    /// Checks a box as OpenCL describes it, and returns its layout and its end.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn lay_out(
        origin: [u64; 3],
        extent: Extent,
        [row_pitch, slice_pitch]: [u64; 2],
    ) -> Result<(Layout, u64)> {
        let [width, rows, _] = extent;
        ensure!(!extent.contains(&0), INVALID_VALUE, "the region {extent:?} is empty");
        let too_far = || error!(INVALID_VALUE, "the region {extent:?} at {origin:?} lies beyond all memory");
        let row_pitch = if row_pitch == 0 { width } else { row_pitch };
        ensure!(row_pitch >= width, INVALID_VALUE, "the row pitch {row_pitch} is less than a row's {width} bytes");
        let min = row_pitch.checked_mul(rows).ok_or_else(too_far)?;
        let slice_pitch = if slice_pitch == 0 { min } else { slice_pitch };
        ensure!(slice_pitch >= min, INVALID_VALUE, "the slice pitch {slice_pitch} is less than a slice's {min} bytes");
        let pitches = Layout { offset: 0, row_pitch, slice_pitch };
        let [x, y, z] = origin;
        let offset = pitches.end([x, y.saturating_add(1), z.saturating_add(1)]).ok_or_else(too_far)?;
        let layout = Layout { offset, ..pitches };
        Ok((layout, layout.end(extent).ok_or_else(too_far)?))
    }

    /// From its first byte to its last.
    pub(crate) fn hull(&self) -> Range<u64> {
        self.layout.offset..self.layout.end(self.extent).unwrap_or(self.layout.offset)
    }

    /// Notes, for diagnosis, that the host writes it: with a pattern of this size, or otherwise.
    pub(crate) fn note_write(&self, pattern_size: Option<u32>) {
        let root = &self.memory.root;
        if root.context.checks() {
            match pattern_size {
                Some(size) => *root.fill.lock() = Some((self.hull(), size)),
                None => drop(root.take_fill(&self.hull())),
            }
        }
    }

    /// The same bytes as a box of another shape, if they are one run.
    pub(crate) fn reshaped(&self, extent: Extent) -> Option<Self> {
        let fits = self.layout.is_packed(self.extent) && self.size() == extent.iter().product();
        fits.then(|| Self { layout: Layout::packed(self.layout.offset, extent), extent, ..*self })
    }

    /// Whether two regions share a byte.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        if !std::sync::Arc::ptr_eq(&self.memory.root, &other.memory.root) || !intersect(&self.hull(), &other.hull()) {
            return false;
        }
        // Rows come in rising order, so one merge finds any meeting.
        let rows =
            |&Self { layout, extent, .. }| layout.rows(extent).map(move |start| start..start + extent[0]).peekable();
        let (mut ours, mut theirs) = (rows(self), rows(other));
        while let (Some(a), Some(b)) = (ours.peek(), theirs.peek()) {
            if intersect(a, b) {
                return true;
            }
            if a.end <= b.start {
                ours.next()
            } else {
                theirs.next()
            };
        }
        false
    }
}
