//! The buffer in which dispatches leave their reports. A batch's are fetched together, so none splits the pass.

use std::ops::Range;

use super::encoder::Encoder;
use super::staging::LARGE_CHUNK;
use crate::Error;
use crate::signals::{STORAGE_USAGE, try_create_buffer};

/// No adapter asks more of a binding's offset.
const BINDING_ALIGNMENT: u64 = 256;

#[derive(Default)]
pub(super) struct Reports {
    pub buffer: Option<wgpu::Buffer>,
    /// The bytes that the open batch uses.
    used: u64,
}

impl Reports {
    pub fn has_room_for(&self, len: u64) -> bool {
        self.used + len <= LARGE_CHUNK
    }

    /// A part of the buffer for one dispatch.
    pub fn reserve(&mut self, device: &wgpu::Device, len: u64) -> Result<Range<u64>, Error> {
        if len == 0 {
            return Ok(0..0);
        }
        if self.buffer.is_none() {
            let buffer = try_create_buffer(device, LARGE_CHUNK, STORAGE_USAGE);
            self.buffer = Some(buffer.ok_or(Error::OutOfDeviceMemory(LARGE_CHUNK))?);
        }
        let start = self.used;
        self.used += len.next_multiple_of(BINDING_ALIGNMENT);
        Ok(start..start + len)
    }

    /// Ends the open batch with the copy of its reports, and leaves the buffer zeroed for the next. Says whether
    /// there was memory for the copy.
    pub fn fetch(&mut self, encoder: &mut Encoder) -> bool {
        let len = std::mem::take(&mut self.used);
        let Some(buffer) = self.buffer.as_ref().filter(|_| len > 0) else { return true };
        encoder.batch.reports = encoder.stage_own(buffer, len).ok();
        encoder.recorder.encoder().clear_buffer(buffer, 0, Some(len));
        encoder.batch.reports.is_some()
    }
}
