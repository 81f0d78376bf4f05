//! Boxes of bytes inside linear memory.

/// The size of a box: bytes in a row, rows in a slice, slices.
pub type Extent = [u64; 3];

/// Where a box lies in linear memory, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The first byte.
    pub offset: u64,
    /// From one row to the next.
    pub row_pitch: u64,
    /// From one slice to the next.
    pub slice_pitch: u64,
}

impl Layout {
    /// A single row that starts at `offset`.
    pub fn linear(offset: u64) -> Self {
        Self { offset, row_pitch: 0, slice_pitch: 0 }
    }

    /// A box with no gaps.
    pub fn packed(offset: u64, [width, rows, _]: Extent) -> Self {
        Self { offset, row_pitch: width, slice_pitch: width * rows }
    }

    /// One past the last byte of a box that is not empty, or `None` on overflow.
    pub fn end(&self, [width, rows, slices]: Extent) -> Option<u64> {
        let last_row = self.row_pitch.checked_mul(rows.checked_sub(1)?)?;
        let last_slice = self.slice_pitch.checked_mul(slices.checked_sub(1)?)?;
        self.offset.checked_add(last_slice)?.checked_add(last_row)?.checked_add(width)
    }

    /// The same pitches, starting `corner` further in.
    pub fn at(&self, [x, y, z]: [u64; 3]) -> Self {
        Self { offset: self.offset + x + y * self.row_pitch + z * self.slice_pitch, ..*self }
    }

    /// Whether a box of this size is one run of bytes.
    pub fn is_packed(&self, [width, rows, slices]: Extent) -> bool {
        (rows == 1 || self.row_pitch == width) && (slices == 1 || self.slice_pitch == width * rows)
    }

    /// The offset of each row, in order.
    pub fn rows(self, [_, rows, slices]: Extent) -> impl Iterator<Item = u64> {
        (0..slices).flat_map(move |z| (0..rows).map(move |y| self.at([0, y, z]).offset))
    }
}

pub(crate) fn volume(extent: Extent) -> u64 {
    extent.iter().product()
}

/// The largest box of at most `limit` bytes that follows the first `done` bytes of `extent`: its corner and size.
pub(crate) fn next_piece([width, rows, slices]: Extent, done: u64, limit: u64) -> ([u64; 3], Extent) {
    let corner @ [x, y, z] = [done % width, done / width % rows, done / (width * rows)];
    let piece = if x > 0 || width > limit {
        [(width - x).min(limit), 1, 1]
    } else if y > 0 || width * rows > limit {
        [width, (rows - y).min(limit / width), 1]
    } else {
        [width, rows, (slices - z).min(limit / (width * rows))]
    };
    (corner, piece)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_tile_the_box_in_order() {
        let extent = [10, 3, 4];
        for limit in 1..130 {
            let mut done = 0;
            while done < volume(extent) {
                let (corner, piece) = next_piece(extent, done, limit);
                assert_eq!(Layout::packed(0, extent).at(corner).offset, done);
                assert!(volume(piece) <= limit && Layout::packed(0, extent).is_packed(piece));
                done += volume(piece);
            }
            assert_eq!(done, volume(extent));
        }
    }
}
