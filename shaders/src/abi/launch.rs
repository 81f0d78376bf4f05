//! A launch: its grid and its arguments.

use std::ops::Range;

/// An NDRange. Unused dimensions have one group of one item at offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// From 1 to 3.
    pub dimensions: u32,
    /// The global offset.
    pub offset: [u64; 3],
    /// The number of work-groups.
    pub groups: [u64; 3],
    /// The size of a work-group.
    pub local_size: [u32; 3],
}

/// A range that its work-group size does not divide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uneven {
    /// The number of work-items.
    pub global_size: [u64; 3],
    /// The size of the work-groups that are not at an edge.
    pub enqueued_size: [u32; 3],
}

impl Uneven {
    /// Divides it into up to eight grids, in each of which the work-groups have one size.
    pub fn parts(self, whole: Grid) -> impl Iterator<Item = Grid> {
        let part = move |edges: usize| {
            let mut part = whole;
            for d in 0..3 {
                let (items, size) = (self.global_size[d], u64::from(self.enqueued_size[d]));
                (part.groups[d], part.local_size[d]) =
                    if edges >> d & 1 == 0 { (items / size, size as u32) } else { (1, (items % size) as u32) };
            }
            part
        };
        (0..8).map(part).filter(|part| !part.groups.contains(&0) && !part.local_size.contains(&0))
    }
}

/// Where a buffer or image lies.
///
/// An allocation that is too large for one binding is cut into pages, which have consecutive slots. Bindings start at
/// their wgpu buffer's first byte and are a multiple of 16 bytes long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// Names the wgpu buffer that holds its first byte, within this launch.
    pub slot: u16,
    /// The number of slots that it reaches into.
    pub pages: u16,
    /// The base-2 logarithm of a page's size, if it reaches into several.
    pub page_shift: u8,
    /// Its first byte in the first binding: a multiple of 16.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u64,
    /// Its bindings hold nothing else, unlike those of a sub-buffer or of buffers packed together.
    pub whole: bool,
    /// The address of its first byte: a multiple of 16, below 2^48. It matters only if [`crate::Shader::uses_addresses`].
    pub address: u64,
    /// Neither the host nor any kernel has learnt an address in it, so no pointer in memory leads there.
    pub unexposed: bool,
}

impl Memory {
    /// Some bytes of an allocation whose pages have the slots from `first_slot`. A page's size is a power of two
    /// unless there is only one. The address is left at 0.
    #[inline]
    pub fn within(first_slot: u16, total_bytes: u64, page_bytes: u64, bytes: Range<u64>) -> Memory {
        let (size, address, unexposed) = (bytes.end - bytes.start, 0, false);
        if total_bytes <= page_bytes {
            let (offset, whole) = (bytes.start as u32, size == total_bytes);
            return Memory { slot: first_slot, pages: 1, page_shift: 0, offset, size, whole, address, unexposed };
        }
        let shift = page_bytes.ilog2();
        let first = bytes.start.min(total_bytes - 1) >> shift;
        let last = (bytes.end.saturating_sub(1) >> shift).max(first);
        Memory {
            slot: first_slot + first as u16,
            pages: (last + 1 - first) as u16,
            page_shift: if last > first { shift as u8 } else { 0 },
            offset: (bytes.start - (first << shift)) as u32,
            size,
            whole: bytes == (first << shift..((last + 1) << shift).min(total_bytes)),
            address,
            unexposed,
        }
    }

    /// The slots that it reaches into.
    pub fn slots(&self) -> Range<u16> {
        self.slot..self.slot + self.pages
    }
}

/// An image's format and extent. Its pixels are tightly packed.
///
/// In a kernel an image is a pointer to a private
/// `struct { global uchar *data; uint order, type, width, height, depth, texture; }`, whose order, type and texture are
/// constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    /// A `cl_channel_order`.
    pub order: u32,
    /// A `cl_channel_type`.
    pub channel_type: u32,
    /// Width, height and depth, 1 where unused. An array's layers take the dimension after the image's last.
    pub extent: [u32; 3],
}

/// The value of a kernel's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg<'a> {
    /// A scalar, vector or struct.
    Bytes(&'a [u8]),
    /// A null pointer.
    Null,
    /// So many bytes of local memory.
    Local(u32),
    /// A global or constant pointer.
    Buffer(Memory),
    /// The same, pointing so many bytes past the memory's start.
    Pointer(Memory, u64),
    /// A pointer with this value, which lies in no allocation.
    Address(u64),
    /// An image.
    Image(Memory, ImageLayout),
    /// The `CLK_` bits: 1 normalised coordinates; 2 clamp to edge, 4 clamp, 6 repeat, 8 mirrored repeat; 0x10 nearest,
    /// 0x20 linear.
    Sampler(u32),
    /// For a checked launch: a rising list of 64-bit addresses, at which the unallocated parts of its indirect memory
    /// begin and end in turn.
    Gaps(Memory),
}

impl Arg<'_> {
    /// The memory that it lies in, if any.
    #[inline]
    pub fn memory(&self) -> Option<Memory> {
        match *self {
            Arg::Buffer(memory) | Arg::Pointer(memory, _) | Arg::Image(memory, _) | Arg::Gaps(memory) => Some(memory),
            _ => None,
        }
    }

    /// The same, to change.
    pub fn memory_mut(&mut self) -> Option<&mut Memory> {
        match self {
            Arg::Buffer(memory) | Arg::Pointer(memory, _) | Arg::Image(memory, _) | Arg::Gaps(memory) => Some(memory),
            _ => None,
        }
    }
}

/// One launch of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The NDRange.
    pub grid: Grid,
    /// The arguments that match the kernel's signature. Then the buffer of [`crate::Program::variables`], if the
    /// program has any, and the indirect memory: what the kernel may reach only through pointers that it finds.
    pub args: &'a [Arg<'a>],
    /// Report accesses out of bounds.
    pub check: bool,
    /// There is indirect memory, which is left out until [`crate::SpecializeError::NeedsIndirectMemory`] asks for it.
    pub omits_indirect: bool,
    /// The shader must take its first work-group as a parameter, so that the grid can be run in slices.
    pub in_slices: bool,
    /// The range of which `grid` is a part.
    pub uneven: Option<Uneven>,
}

impl<'a> Launch<'a> {
    /// A launch that omits nothing, and runs whole.
    pub fn new(grid: Grid, args: &'a [Arg<'a>], check: bool) -> Launch<'a> {
        Launch { grid, args, check, omits_indirect: false, in_slices: false, uneven: None }
    }
}
