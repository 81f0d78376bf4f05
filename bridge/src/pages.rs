//! Memory that may be too large for one binding, and the operations on boxes of it.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::layout::{next_piece, volume};
use crate::{Extent, HostSpan, Layout, Op, Shareable, Storage, Transfer};

/// Bytes that are cut into storages of one size, but for the last.
pub struct Pages {
    storages: SmallVec<[Arc<Storage>; 1]>,
    page_bytes: u64,
    size: u64,
}

impl Pages {
    /// Memory of `size` bytes. If that exceeds `max_page_bytes`, a page is the largest power of two that does not.
    /// The other arguments are those of [`Storage::new`].
    pub fn new(
        size: u64,
        max_page_bytes: u64,
        contents: Option<HostSpan>,
        keep_alive: Option<Arc<dyn Shareable>>,
    ) -> Self {
        let page_bytes = if size <= max_page_bytes { size } else { 1 << max_page_bytes.ilog2() };
        let page = |number: u64| {
            let (start, len) = (number * page_bytes, page_bytes.min(size - number * page_bytes));
            Storage::new(len, contents.as_ref().map(|contents| contents.slice(start, len)), keep_alive.clone())
        };
        Self { storages: (0..size.div_ceil(page_bytes)).map(page).collect(), page_bytes, size }
    }

    /// The pages, in order.
    pub fn storages(&self) -> &[Arc<Storage>] {
        &self.storages
    }

    /// The size of every page but the last.
    pub fn page_bytes(&self) -> u64 {
        self.page_bytes
    }

    /// The size of all pages together.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The parts of a transfer between a box of this memory and one of the host's.
    pub fn transfers(
        &self,
        layout: Layout,
        host: HostSpan,
        host_layout: Layout,
        extent: Extent,
    ) -> impl Iterator<Item = Transfer> {
        cut([(self, layout)], extent).map(move |(corner, extent)| {
            let (storage, layout) = self.locate(layout.at(corner));
            Transfer {
                storage,
                layout,
                host: host.clone(),
                host_layout: host_layout.at(corner),
                extent,
                baseline: None,
            }
        })
    }

    /// The parts of an [`Op::Copy`] from this memory.
    pub fn copies<'a>(
        &'a self,
        source: Layout,
        to: &'a Pages,
        target: Layout,
        extent: Extent,
    ) -> impl Iterator<Item = Op> {
        cut([(self, source), (to, target)], extent).map(move |(corner, extent)| {
            let ((from, source), (to, target)) = (self.locate(source.at(corner)), to.locate(target.at(corner)));
            Op::Copy { from, source, to, target, extent }
        })
    }

    /// The parts of an [`Op::Fill`].
    pub fn fills(&self, layout: Layout, extent: Extent, pattern: [u8; 16]) -> impl Iterator<Item = Op> {
        cut([(self, layout)], extent).map(move |(corner, extent)| {
            let ((storage, layout), mut pattern) = (self.locate(layout.at(corner)), pattern);
            pattern.rotate_left((corner[0] % 16) as usize);
            Op::Fill { storage, layout, extent, pattern }
        })
    }

    /// The page in which a box begins, and its layout there.
    fn locate(&self, layout: Layout) -> (Arc<Storage>, Layout) {
        let (page, offset) = (layout.offset / self.page_bytes, layout.offset % self.page_bytes);
        (self.storages[page as usize].clone(), Layout { offset, ..layout })
    }

    /// How many of a box's bytes, from its corner on, surely lie in the corner's page.
    fn room(&self, layout: Layout, corner: [u64; 3], [width, rows, _]: Extent) -> u64 {
        let left = self.page_bytes - layout.at(corner).offset % self.page_bytes;
        let slice_span = layout.row_pitch * (rows - 1) + width;
        if corner[0] > 0 || left < width {
            left.min(width - corner[0])
        } else if corner[1] > 0 || left < slice_span {
            width * ((left - width) / layout.row_pitch.max(1) + 1).min(rows - corner[1])
        } else {
            (width * rows).saturating_mul((left - slice_span) / layout.slice_pitch.max(1) + 1)
        }
    }
}

/// Cuts a box into boxes that lie within one page on every side. Gives the corner and the size of each.
fn cut<const SIDES: usize>(
    sides: [(&Pages, Layout); SIDES],
    extent: Extent,
) -> impl Iterator<Item = ([u64; 3], Extent)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let remaining = Some(volume(extent) - done).filter(|&bytes| bytes > 0)?;
        let (corner, piece) = if sides.iter().all(|(pages, _)| pages.storages.len() == 1) {
            ([0; 3], extent)
        } else {
            let (corner, _) = next_piece(extent, done, 1);
            let rooms = sides.iter().map(|(pages, layout)| pages.room(*layout, corner, extent));
            next_piece(extent, done, rooms.fold(remaining, u64::min))
        };
        done += volume(piece);
        Some((corner, piece))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_tile_the_box_and_keep_within_their_pages() {
        let extent = [10, 3, 4];
        for (page_bytes, offset) in [16, 32, 64, 128].into_iter().flat_map(|page| (0..40).map(move |at| (page, at))) {
            let (pages, layout) =
                (Pages::new(256, page_bytes, None, None), Layout { offset, row_pitch: 13, slice_pitch: 50 });
            let bytes = |layout: Layout, extent: Extent| layout.rows(extent).flat_map(move |row| row..row + extent[0]);
            let mut covered = Vec::new();
            for (corner, piece) in cut([(&pages, layout)], extent) {
                assert!(pages.locate(layout.at(corner)).1.end(piece).unwrap() <= page_bytes);
                covered.extend(bytes(layout.at(corner), piece));
            }
            assert_eq!(covered, Vec::from_iter(bytes(layout, extent)));
        }
    }
}
