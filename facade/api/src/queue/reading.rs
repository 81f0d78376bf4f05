//! Device memory on its way to the host, or on loan to it.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytemuck::Pod;
use wgcl_bridge::{HostSpan, Layout};

use crate::{Buffer, Command, Event, Queue, Region, Result};

/// A read in progress. Await it or [`wait`](Self::wait) for the elements.
#[must_use]
pub struct Reading<T> {
    event: Event,
    bytes: HostSpan,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Reading<T> {
    pub(super) fn start(queue: &Queue, from: Region, after: &[Event]) -> Result<Self> {
        let (size, element) = (from.size(), size_of::<T>() as u64);
        ensure!(
            size.is_multiple_of(element),
            INVALID_VALUE,
            "{size} bytes are not a whole number of {element}-byte elements"
        );
        let bytes = HostSpan::zeroed(size)?;
        let event =
            queue.submit(Command::download(from, bytes.clone(), Layout::packed(0, from.extent)).after(after))?;
        Ok(Self { event, bytes, element: PhantomData })
    }

    /// The read's event.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the read is over.
    pub fn wait(self) -> Result<Vec<T>> {
        self.elements(self.event.wait())
    }

    fn elements(&self, ended: Result<()>) -> Result<Vec<T>> {
        // SAFETY: the only command that writes the bytes is over.
        ended.map(|()| bytemuck::pod_collect_to_vec(unsafe { self.bytes.bytes() }))
    }
}

impl<T: Pod> Future for Reading<T> {
    type Output = Result<Vec<T>>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.event.clone().into_future()).poll(context).map(|ended| self.elements(ended))
    }
}

/// A buffer's contents, on the host. Changes go back when it is unmapped or dropped.
pub struct Mapped<T: Pod> {
    queue: Queue,
    buffer: Buffer<T>,
    elements: Vec<T>,
    changed: bool,
}

impl<T: Pod> Mapped<T> {
    pub(super) fn new(queue: &Queue, buffer: &Buffer<T>) -> Result<Self> {
        Ok(Self { elements: queue.read(buffer)?, queue: queue.clone(), buffer: buffer.clone(), changed: false })
    }

    /// Enqueues the write of any changes.
    pub fn unmap(mut self) -> Result<()> {
        self.write_back()
    }

    fn write_back(&mut self) -> Result<()> {
        match std::mem::take(&mut self.changed) {
            true => self.queue.enqueue(Command::write(&self.buffer, &self.elements)),
            false => Ok(()),
        }
    }
}

impl<T: Pod> Drop for Mapped<T> {
    fn drop(&mut self) {
        if let Err(error) = self.write_back() {
            self.queue.fail(error);
        }
    }
}

impl<T: Pod> Deref for Mapped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.elements
    }
}

impl<T: Pod> DerefMut for Mapped<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.changed = true;
        &mut self.elements
    }
}
