//! Shared virtual memory: buffers that have the same address on the host and in kernels.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use wgcl_bridge::HostSpan;

use super::buffer::bytes_of;
use super::{Memory, Residence};
use crate::{Buffer, Command, Context, Queue, Result};

/// A `global` pointer as kernels see it. It can be a kernel's argument, or a member of a struct in a buffer.
///
/// A kernel that follows one into no live buffer of its context reads zeros and writes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pointer(pub u64);

impl Pointer {
    /// The null pointer.
    pub const NULL: Self = Self(0);

    /// A pointer to a part of a [`SharedMap`].
    pub fn to<T>(place: &T) -> Self {
        Self(std::ptr::from_ref(place).addr() as u64)
    }
}

/// An array of `T` that lies at one address for the host and for kernels, so it can hold [`Pointer`]s into itself and
/// into other shared buffers. Kernels may follow them without being given the buffer.
#[derive(Debug)]
pub struct SharedBuffer<T: Pod> {
    buffer: Buffer<T>,
    host: HostSpan,
}

impl<T: Pod> SharedBuffer<T> {
    /// A buffer of `len` elements, all zero.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let memory = Memory::allocate(context, bytes_of::<T>(len), align_of::<T>() as u64, Residence::Mapped)?;
        let host = memory.host_span().expect("mapped memory lies on the host too");
        let buffer = Buffer::over(memory);
        context.queue().enqueue(Command::fill(&buffer, 0u8))?;
        Ok(Self { buffer, host })
    }

    /// The same memory, for commands and as a kernel's argument.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.buffer
    }

    /// A pointer to an element, or just past the last.
    pub fn pointer(&self, index: usize) -> Result<Pointer> {
        let len = self.buffer.len();
        ensure!(index <= len, INVALID_VALUE, "the buffer has {len} elements, so no {index}");
        Ok(Pointer(self.buffer.memory().address() + bytes_of::<T>(index)))
    }

    /// Gives the host the elements, at their own address, once the queue's earlier commands are over. Blocks.
    pub fn map(&mut self, queue: &Queue) -> Result<SharedMap<'_, T>> {
        let mut map = SharedMap { shared: self, queue: queue.clone(), changed: false };
        let buffer = map.shared.buffer.clone();
        queue.read_into(&buffer, map.elements())?;
        Ok(map)
    }
}

/// The contents of a [`SharedBuffer`], on the host. Changes go back when it is unmapped or dropped.
pub struct SharedMap<'a, T: Pod> {
    shared: &'a mut SharedBuffer<T>,
    queue: Queue,
    changed: bool,
}

impl<T: Pod> SharedMap<'_, T> {
    /// The index of the element that a pointer points into, if it is one of these.
    pub fn index_of(&self, pointer: Pointer) -> Option<usize> {
        let offset = pointer.0.checked_sub(self.as_ptr().addr() as u64)?;
        usize::try_from(offset / size_of::<T>() as u64).ok().filter(|&index| index < self.len())
    }

    /// Enqueues the write of any changes.
    pub fn unmap(mut self) -> Result<()> {
        self.write_back()
    }

    fn write_back(&mut self) -> Result<()> {
        match std::mem::take(&mut self.changed) {
            true => self.queue.enqueue(Command::write(&self.shared.buffer, self)),
            false => Ok(()),
        }
    }

    fn elements(&mut self) -> &mut [T] {
        // SAFETY: only a map touches these bytes, and it has the one borrow of their buffer.
        bytemuck::cast_slice_mut(unsafe { self.shared.host.bytes_mut() })
    }
}

impl<T: Pod> Drop for SharedMap<'_, T> {
    fn drop(&mut self) {
        if let Err(error) = self.write_back() {
            self.queue.fail(error);
        }
    }
}

impl<T: Pod> Deref for SharedMap<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: as for `elements`.
        bytemuck::cast_slice(unsafe { self.shared.host.bytes() })
    }
}

impl<T: Pod> DerefMut for SharedMap<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.changed = true;
        self.elements()
    }
}
