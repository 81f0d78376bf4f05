//! The rings of mappable buffers that carry bytes between the host and the device.

use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use wgpu::{BufferUsages, MapMode};

use super::bind_groups::View;
use super::error::{RecordError, RecordResult};
use super::recorder::Recorder;
use crate::Error;
use crate::signals::{Signals, free_buffer, try_create_buffer};
use crate::vulkan::Pinned;

/// Small transfers of one batch share a chunk of this size.
pub(super) const SMALL_CHUNK: u64 = 256 << 10;
/// Long transfers go in pieces of this size, so that the host copies one while the device copies another.
pub(super) const LARGE_CHUNK: u64 = 4 << 20;
/// The most staging memory in each direction.
const RING_BYTES: u64 = 64 << 20;

/// A mappable buffer. An upload chunk is mapped while idle, a download chunk only while its batch retires.
pub(super) struct Chunk {
    id: u64,
    buffer: wgpu::Buffer,
    used: u64,
    mapped: Arc<AtomicBool>,
    /// Set for a chunk that needs no mapping.
    pinned: Option<Pinned>,
}

/// Bytes in one of a batch's download chunks.
pub(super) struct Staged {
    pub chunk: usize,
    pub bytes: Range<usize>,
}

impl Chunk {
    pub fn is_mapped(&self) -> bool {
        self.pinned.is_some() || self.mapped.load(Ordering::Acquire)
    }

    pub fn unmap(&self) {
        if self.pinned.is_none() {
            self.mapped.store(false, Ordering::Relaxed);
            self.buffer.unmap();
        }
    }

    /// The bytes of a download chunk whose batch has ended.
    pub fn read(&self) -> Result<Box<dyn Deref<Target = [u8]> + '_>, wgpu::MapRangeError> {
        Ok(match &self.pinned {
            // SAFETY: the chunk holds its buffer, and only its own batch wrote it.
            Some(pinned) => Box::new(unsafe { pinned.bytes() }),
            None => Box::new(self.buffer.get_mapped_range(..self.used)?),
        })
    }

    /// Lets `write` fill some bytes of an upload chunk of the open batch.
    pub fn write(&mut self, bytes: Range<u64>, write: impl FnOnce(wgpu::WriteOnly<'_, [u8]>)) -> Result<(), Error> {
        match &mut self.pinned {
            // SAFETY: the chunk holds its buffer, and no submitted batch has it.
            Some(pinned) => write(unsafe { pinned.bytes_mut() }.into_slice(bytes.start as usize..bytes.end as usize)),
            None => write(
                self.buffer.get_mapped_range_mut(bytes).map_err(|error| Error::Lost(error.to_string()))?.slice(..),
            ),
        }
        Ok(())
    }

    pub fn is_pinned(&self) -> bool {
        self.pinned.is_some()
    }

    pub fn view(&self) -> View {
        View { key: (self.id, self.buffer.size()), buffer: self.buffer.clone() }
    }
}

/// The chunks of one direction.
pub(super) struct Ring {
    mode: MapMode,
    idle: Vec<Chunk>,
    pub bytes: u64,
}

impl Ring {
    pub fn new(mode: MapMode) -> Self {
        Self { mode, idle: Vec::new(), bytes: 0 }
    }

    /// Finds `len` bytes at the end of a batch's last chunk, adding one if need be. Gives the chunk's number and the
    /// offset. `urgent` requests end a batch and cannot wait, so they may exceed the ring's size.
    pub fn reserve(
        &mut self,
        recorder: &mut Recorder,
        chunks: &mut Vec<Chunk>,
        len: u64,
        urgent: bool,
    ) -> RecordResult<(usize, u64)> {
        let len = len.next_multiple_of(16);
        if chunks.last().is_none_or(|chunk| chunk.used + len > chunk.buffer.size()) {
            let size = if len <= SMALL_CHUNK { SMALL_CHUNK } else { len.max(LARGE_CHUNK) };
            chunks.push(self.take(recorder, size, urgent)?);
        }
        let last = chunks.len() - 1;
        chunks[last].used += len;
        Ok((last, chunks[last].used - len))
    }

    fn take(&mut self, recorder: &mut Recorder, size: u64, urgent: bool) -> RecordResult<Chunk> {
        // Blocks count upward from one.
        static NEXT_ID: AtomicU64 = AtomicU64::new(u64::MAX);
        if let Some(at) = self.idle.iter().rposition(|chunk| chunk.buffer.size() == size) {
            return Ok(self.idle.remove(at));
        }
        if self.bytes + size > RING_BYTES {
            self.trim(recorder);
        }
        let busy = self.busy_bytes() > 0;
        if busy && !urgent && self.bytes + size > RING_BYTES {
            return Err(RecordError::Stalled);
        }
        let usage = match self.mode {
            MapMode::Write => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            MapMode::Read => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        };
        let device = &recorder.device;
        let no_memory = if busy { RecordError::Stalled } else { Error::OutOfDeviceMemory(size).into() };
        let (buffer, pinned) = (size == SMALL_CHUNK).then(|| Pinned::create(device, size, self.mode)).flatten().unzip();
        let buffer = buffer.or_else(|| try_create_buffer(device, size, usage)).ok_or(no_memory)?;
        self.bytes += size;
        Ok(Chunk { id: NEXT_ID.fetch_sub(1, Ordering::Relaxed), buffer, used: 0, mapped: Arc::default(), pinned })
    }

    fn busy_bytes(&self) -> u64 {
        self.bytes - self.idle.iter().map(|chunk| chunk.buffer.size()).sum::<u64>()
    }

    /// Whether a transfer of this size can be staged without waiting.
    pub fn has_room_for(&self, len: u64) -> bool {
        self.busy_bytes() + len + LARGE_CHUNK <= RING_BYTES
    }

    /// Maps the chunks of a batch that was just submitted.
    pub fn map(&self, chunks: &[Chunk], signals: &Arc<Signals>) {
        for chunk in chunks.iter().filter(|chunk| chunk.pinned.is_none()) {
            let len = if self.mode == MapMode::Read { chunk.used } else { chunk.buffer.size() };
            let (mapped, signals) = (chunk.mapped.clone(), signals.clone());
            chunk.buffer.map_async(self.mode, ..len, move |result| match result {
                Ok(()) => {
                    mapped.store(true, Ordering::Release);
                    signals.bump_epoch();
                }
                Err(error) => signals.set_lost(error.to_string()),
            });
        }
    }

    pub fn recycle(&mut self, chunks: Vec<Chunk>) {
        for chunk in chunks {
            if self.mode == MapMode::Read {
                chunk.unmap();
            }
            self.idle.push(Chunk { used: 0, ..chunk });
        }
    }

    pub fn trim(&mut self, recorder: &mut Recorder) {
        recorder.purge(self.idle.iter().map(|chunk| chunk.id).collect());
        for chunk in self.idle.drain(..) {
            self.bytes -= chunk.buffer.size();
            free_buffer(chunk.buffer);
        }
    }
}
