//! Typed buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use bytemuck::Pod;

use super::{Access, Contents, Memory, Permissions, Region};
use crate::{Context, Result};

/// An array of `T` that kernels use through a `global` or `constant` pointer. Clones and slices share the memory.
#[derive(Clone)]
pub struct Buffer<T> {
    memory: Memory,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer of `len` elements, all zero.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        Memory::new(context, bytes_of::<T>(len), Permissions::default(), Contents::default()).map(Self::over)
    }

    /// A buffer that holds a copy of `data`.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        let size = bytes_of::<T>(data.len());
        let contents = Contents { copied: Some(bytemuck::cast_slice(data)), ..Contents::default() };
        Memory::new(context, size, Permissions::default(), contents).map(Self::over)
    }

    /// The same in bindings of `page_bytes`, so that tests cross their edges with little data.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn in_pages(context: &Context, data: &[T], page_bytes: u64) -> Result<Self> {
        let (copied, max_page_bytes) = (Some(bytemuck::cast_slice(data)), Some(page_bytes));
        let contents = Contents { copied, max_page_bytes, ..Contents::default() };
        Memory::new(context, bytes_of::<T>(data.len()), Permissions::default(), contents).map(Self::over)
    }

    pub(super) fn over(memory: Memory) -> Self {
        Self { memory, element: PhantomData }
    }

    /// Declares what kernels will do with it.
    #[must_use]
    pub fn with_access(self, kernel: Access) -> Self {
        let permissions = Permissions { kernel, ..self.memory.permissions() };
        Self::over(self.memory.with_permissions(permissions))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        (self.memory.size() / size_of::<T>() as u64) as usize
    }

    /// Whether it has no elements, as only a slice can.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A sub-buffer. To be a kernel's argument it must start at a multiple of 16 bytes.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        ensure!(start <= end, INVALID_VALUE, "the slice starts at {start}, after its end at {end}");
        self.memory.slice(bytes_of::<T>(start), bytes_of::<T>(end - start)).map(Self::over)
    }

    /// A box of `size` elements at `origin`, taking the buffer as slices of `grid[1]` rows of `grid[0]` elements.
    pub fn rect(&self, grid: [usize; 2], origin: [usize; 3], size: [usize; 3]) -> Result<Region<'_>> {
        let inside = (0..2).all(|axis| origin[axis].saturating_add(size[axis]) <= grid[axis]);
        ensure!(inside, INVALID_VALUE, "a box of {size:?} at {origin:?} leaves a grid of {grid:?}");
        let in_bytes = |[x, y, z]: [usize; 3]| [bytes_of::<T>(x), y as u64, z as u64];
        let row_pitch = bytes_of::<T>(grid[0]);
        self.memory.rect(in_bytes(origin), in_bytes(size), [row_pitch, row_pitch.saturating_mul(grid[1] as u64)])
    }

    /// The same memory as elements of another type.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        let (size, element) = (self.memory.size(), size_of::<U>() as u64);
        let whole = element > 0 && size.is_multiple_of(element);
        ensure!(whole, INVALID_BUFFER_SIZE, "{size} bytes are not a whole number of {element}-byte elements");
        Ok(Buffer::over(self.memory.clone()))
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        self.memory.context()
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn memory(&self) -> &Memory {
        &self.memory
    }
}

impl<'a, T> From<&'a Buffer<T>> for Region<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.memory.whole()
    }
}

impl<T: Pod> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer<{}>[{}]", std::any::type_name::<T>(), self.len())
    }
}

pub(super) fn bytes_of<T>(len: usize) -> u64 {
    (len as u64).saturating_mul(size_of::<T>() as u64)
}
