//! The sequence of batches: the open one, and those that the GPU has.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::batch::{Batch, Deferred, MAX_STEPS};
use super::bind_groups::View;
use super::encoder::Encoder;
use super::error::{RecordError, RecordResult};
use super::prefetch::Prefetcher;
use super::reports::Reports;
use super::staging::LARGE_CHUNK;
use crate::Error;
use crate::clock::Timeline;
use crate::signals::{STORAGE_USAGE, Signals, poll_device, try_create_buffer};

/// Metal caps open command buffers, and each batch pins a staging chunk or two.
const MAX_BATCHES: usize = 64;

/// The last job to have reached each stage.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tickets {
    pub issued: u64,
    pub recorded: u64,
    /// Jobs up to here are submitted as soon as they are recorded.
    pub flushed: u64,
    pub submitted: u64,
    pub retired: u64,
}

pub(super) struct Stream {
    pub signals: Arc<Signals>,
    pub encoder: Encoder,
    pub prefetcher: Prefetcher,
    pub reports: Reports,
    pub tickets: Tickets,
    /// The last batch to have retired.
    pub retired_serial: u64,
    in_flight: VecDeque<Batch>,
    /// A batch that is closed, but held back so that dispatches of the open one can join it.
    held: Option<Batch>,
    timeline: Timeline,
    /// Holds a piece of a transfer that a plain copy cannot place.
    bounce: Option<wgpu::Buffer>,
}

impl Stream {
    pub fn new(signals: Arc<Signals>, encoder: Encoder, timeline: Timeline) -> Self {
        let (prefetcher, reports, tickets, in_flight, held, bounce) = Default::default();
        Self { signals, encoder, prefetcher, reports, tickets, retired_serial: 0, in_flight, held, timeline, bounce }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.encoder.recorder.device
    }

    pub fn open_serial(&self) -> u64 {
        self.encoder.batch.serial
    }

    pub fn batches_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Runs wgpu's callbacks.
    pub fn poll(&self) {
        poll_device(self.device(), &self.signals, wgpu::PollType::Poll);
    }

    /// Makes room in the open batch for one more step.
    pub fn begin_step(&mut self) -> RecordResult {
        if self.encoder.batch.steps >= MAX_STEPS || self.encoder.recorder.is_full() {
            self.submit()?;
        }
        self.encoder.batch.steps += 1;
        self.encoder.recorder.cost += 1;
        Ok(())
    }

    /// A part of the report buffer for one dispatch.
    pub fn reserve_report(&mut self, len: u64) -> RecordResult<Range<u64>> {
        if !self.reports.has_room_for(len) {
            self.submit()?;
        }
        Ok(self.reports.reserve(&self.encoder.recorder.device, len)?)
    }

    pub fn bounce(&mut self) -> RecordResult<View> {
        if self.bounce.is_none() {
            self.bounce = try_create_buffer(self.device(), LARGE_CHUNK, STORAGE_USAGE);
        }
        let buffer = self.bounce.clone().ok_or(Error::OutOfDeviceMemory(LARGE_CHUNK))?;
        Ok(View { key: (0, LARGE_CHUNK), buffer })
    }

    /// Submits the open batch. It stalls if too many are in flight.
    pub fn submit(&mut self) -> RecordResult {
        self.close(0)?;
        self.release();
        Ok(())
    }

    /// Ends the open batch, and holds it so that up to `room` more dispatches can join it. It stalls in the same way.
    pub fn close(&mut self, room: u64) -> RecordResult {
        self.release();
        let Encoder { batch, recorder, .. } = &mut self.encoder;
        if recorder.is_empty() && batch.completions.is_empty() && self.tickets.recorded == self.tickets.submitted {
            batch.steps = 0;
            return Ok(());
        }
        if self.in_flight.len() >= MAX_BATCHES {
            return Err(RecordError::Stalled);
        }
        self.prefetcher.record(&mut self.encoder);
        if !self.reports.fetch(&mut self.encoder) {
            // A fault might go unseen.
            self.signals.set_lost("there was no memory to read the kernels' reports".into());
        }
        self.encoder.batch.last_ticket = self.tickets.recorded;
        self.held = Some(self.encoder.close(room));
        Ok(())
    }

    pub fn is_holding(&self) -> bool {
        self.held.is_some()
    }

    /// Submits the held batch.
    fn release(&mut self) {
        if let Some(batch) = &mut self.held {
            self.encoder.submit(batch, &self.signals);
            self.tickets.submitted = batch.last_ticket;
            self.in_flight.extend(self.held.take());
        }
    }

    pub fn release_unless_worth_holding(&mut self) {
        if !self.encoder.recorder.is_worth_holding() {
            self.release();
        }
    }

    /// Whether some batch has yet to write into these host addresses.
    pub fn has_readback_into(&self, addresses: &Range<usize>) -> bool {
        let mut unfinished = self.in_flight.iter().chain(&self.held).chain([&self.encoder.batch]);
        unfinished.any(|batch| batch.has_readback_into(addresses))
    }

    /// What to wait for to get the next batch retired.
    #[cfg(not(target_family = "wasm"))]
    pub fn oldest_submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.in_flight.iter().find_map(|batch| batch.submission.clone())
    }

    /// Retires the oldest batch, if the GPU has finished it.
    pub fn retire_next(&mut self, deferred: &mut Vec<Deferred>) -> Option<Batch> {
        let fence = self.signals.fence.load(Ordering::Acquire);
        // A lost device signals its fences too, but has not done the work.
        let batch = self.in_flight.front_mut().filter(|batch| batch.is_done(fence) && self.signals.check().is_ok())?;
        batch.complete(&mut self.timeline, deferred).map_err(|cause| self.signals.set_lost(cause)).ok()?;
        self.encoder.recycle(batch);
        (self.retired_serial, self.tickets.retired) = (batch.serial, batch.last_ticket);
        self.in_flight.pop_front()
    }

    /// Fails every batch, on a device that is lost.
    pub fn abandon(&mut self, error: &Error, deferred: &mut Vec<Deferred>) {
        let open = mem::take(&mut self.encoder.batch);
        self.in_flight.drain(..).chain(self.held.take()).chain([open]).for_each(|batch| batch.abandon(error, deferred));
        let last = self.tickets.issued;
        self.tickets = Tickets { issued: last, recorded: last, flushed: last, submitted: last, retired: last };
        self.retired_serial = u64::MAX;
    }

    /// The device memory that it holds.
    pub fn bytes(&self) -> u64 {
        self.encoder.bytes() + self.bounce.iter().chain(&self.reports.buffer).map(wgpu::Buffer::size).sum::<u64>()
    }
}
