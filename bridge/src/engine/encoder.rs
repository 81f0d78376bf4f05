//! Fills the open batch: its commands, and the staging memory that they use.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use wgpu::{ErrorFilter, MapMode};

use super::batch::{Batch, Completion};
use super::bind_groups::View;
use super::blit::{Blitter, Place};
use super::error::RecordResult;
use super::recorder::Recorder;
use super::staging::{Chunk, Ring, Staged};
use crate::signals::{Signals, validate_later};
use crate::{Extent, Layout, Observer, Stage, now};

pub(super) struct Encoder {
    pub batch: Batch,
    pub recorder: Recorder,
    blitter: Blitter,
    uploads: Ring,
    downloads: Ring,
}

impl Encoder {
    pub fn new(recorder: Recorder, blitter: Blitter) -> Self {
        let (uploads, downloads) = (Ring::new(MapMode::Write), Ring::new(MapMode::Read));
        Self { batch: Batch::new(1), recorder, blitter, uploads, downloads }
    }

    pub fn copy(&mut self, from: Place, to: Place, extent: Extent) -> RecordResult {
        self.blitter.copy(&mut self.recorder, from, to, extent)
    }

    pub fn fill(&mut self, to: Place, extent: Extent, pattern: [u8; 16]) -> RecordResult {
        self.blitter.fill(&mut self.recorder, to, extent, pattern)
    }

    /// Zeroes whole words.
    pub fn clear(&mut self, view: &View, offset: u64, len: u64) {
        self.blitter.clear(&mut self.recorder, view, offset, len);
    }

    /// Records the time at which the GPU gets this far.
    pub fn stamp(&mut self, observer: &Arc<dyn Observer>, stage: Stage) {
        self.batch.completions.push(Completion::Stamp(observer.clone(), stage, self.recorder.timestamp(stage)));
    }

    /// Whether an upload of this size can be staged without waiting.
    pub fn has_room_to_upload(&self, len: u64) -> bool {
        self.uploads.has_room_for(len)
    }

    /// Records a copy of `len` bytes, which `write` provides now, to `target`. Both numbers are multiples of 4.
    pub fn stage_upload(
        &mut self,
        target: &View,
        offset: u64,
        len: u64,
        write: impl FnOnce(wgpu::WriteOnly<'_, [u8]>),
    ) -> RecordResult {
        let (chunk, at) = self.uploads.reserve(&mut self.recorder, &mut self.batch.uploads, len, false)?;
        let chunk = &mut self.batch.uploads[chunk];
        chunk.write(at..at + len, write)?;
        let (from, to) = ((&chunk.view(), Layout::linear(at)), (target, Layout::linear(offset)));
        self.blitter.copy_staged(&mut self.recorder, from, to, len, chunk.is_pinned())
    }

    /// Records a copy of any `len` bytes of `source` into memory that the host can read when the batch retires.
    pub fn stage_download(&mut self, source: &View, offset: u64, len: u64) -> RecordResult<Staged> {
        let skipped = offset % 4;
        let copied = (skipped + len).next_multiple_of(4);
        let (chunk, at) = self.downloads.reserve(&mut self.recorder, &mut self.batch.downloads, copied, false)?;
        let target = &self.batch.downloads[chunk];
        let (from, to) = ((source, Layout::linear(offset - skipped)), (&target.view(), Layout::linear(at)));
        self.blitter.copy_staged(&mut self.recorder, from, to, copied, target.is_pinned())?;
        Ok(Staged { chunk, bytes: (at + skipped) as usize..(at + skipped + len) as usize })
    }

    /// The same for the first words of one of the engine's own buffers, at the end of a batch.
    pub fn stage_own(&mut self, source: &wgpu::Buffer, len: u64) -> RecordResult<Staged> {
        let (chunk, at) = self.downloads.reserve(&mut self.recorder, &mut self.batch.downloads, len, true)?;
        self.recorder.encoder().copy_buffer_to_buffer(source, 0, &self.batch.downloads[chunk].view().buffer, at, len);
        Ok(Staged { chunk, bytes: at as usize..(at + len) as usize })
    }

    /// Ends the open batch, and opens the next. See [`Recorder::close`] for `room`.
    pub fn close(&mut self, room: u64) -> Batch {
        if let Some((resolved, bytes)) = self.recorder.resolve_timestamps() {
            self.batch.timestamps = self.stage_own(&resolved, bytes).ok();
        }
        self.batch.has_work = !self.recorder.is_empty();
        self.recorder.close(room);
        let next = Batch::new(self.batch.serial + 1);
        mem::replace(&mut self.batch, next)
    }

    /// Hands the batch that was closed last to the driver.
    pub fn submit(&mut self, batch: &mut Batch, signals: &Arc<Signals>) {
        batch.submitted_at = now();
        for completion in &batch.completions {
            if let Completion::Stamp(observer, ..) | Completion::Finish(observer, _) = completion {
                observer.reached(Stage::Submitted, batch.submitted_at);
            }
        }
        batch.uploads.iter().for_each(Chunk::unmap);
        let (serial, on_done) = (batch.serial, signals.clone());
        let when_done = move || {
            on_done.fence.fetch_max(serial, Ordering::Release);
            on_done.bump_epoch();
        };
        // A browser drops an invalid submission and then maps its staging memory, which holds older bytes.
        let validation = validate_later(&self.recorder.device, signals, &[ErrorFilter::Validation]);
        batch.submission = self.recorder.submit(serial, when_done);
        batch.validation = validation.finish();
        if batch.has_work && batch.submission.is_none() && !cfg!(target_family = "wasm") {
            signals.set_lost("it refused a submission".into());
        }
        self.uploads.map(&batch.uploads, signals);
        self.downloads.map(&batch.downloads, signals);
    }

    /// Takes back the staging memory of a batch that has retired.
    pub fn recycle(&mut self, batch: &mut Batch) {
        self.uploads.recycle(mem::take(&mut batch.uploads));
        self.downloads.recycle(mem::take(&mut batch.downloads));
    }

    /// Frees idle staging memory.
    pub fn trim(&mut self) {
        self.uploads.trim(&mut self.recorder);
        self.downloads.trim(&mut self.recorder);
    }

    pub fn bytes(&self) -> u64 {
        self.uploads.bytes + self.downloads.bytes + self.recorder.bytes()
    }
}
