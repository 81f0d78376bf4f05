//! The open command encoder, with one compute pass that stays open for as long as it can.

use std::sync::Arc;

use wgpu::{BufferUsages, Features};

use crate::Pipeline;
use crate::vulkan::TimelineSemaphore;

/// The uniform ring. A batch is full when half of it is used, so that any parameter block still fits.
const UNIFORM_BYTES: usize = 128 << 10;
/// Two for each step of a batch, and to spare for a job that began in the batch before.
const TIMESTAMPS: u32 = 2 * super::BATCH_STEPS + 32;

pub(super) struct Recorder {
    device: wgpu::Device,
    queue: wgpu::Queue,
    semaphore: Option<Arc<TimelineSemaphore>>,
    features: Features,
    // A pass must be dropped before its encoder.
    pass: Option<Pass>,
    encoder: Option<wgpu::CommandEncoder>,
    uniforms: Option<wgpu::Buffer>,
    uniform_alignment: usize,
    uniform_bytes: Vec<u8>,
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    timestamps: u32,
}

/// The open pass, and what is set in it.
struct Pass {
    raw: wgpu::ComputePass<'static>,
    pipeline: Option<Arc<Pipeline>>,
    group: Option<wgpu::BindGroup>,
}

impl Recorder {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, semaphore: Option<Arc<TimelineSemaphore>>) -> Self {
        Self {
            features: device.features(),
            uniform_alignment: device.limits().min_uniform_buffer_offset_alignment as usize,
            device,
            queue,
            semaphore,
            pass: None,
            encoder: None,
            uniforms: None,
            uniform_bytes: Vec::new(),
            queries: None,
            timestamps: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.encoder.is_none()
    }

    pub fn is_full(&self) -> bool {
        self.uniform_bytes.len() > UNIFORM_BYTES / 2
    }

    pub fn has_immediates(&self) -> bool {
        self.features.contains(Features::IMMEDIATES)
    }

    pub fn bytes(&self) -> u64 {
        self.uniforms.iter().chain(self.queries.iter().map(|(_, buffer)| buffer)).map(wgpu::Buffer::size).sum()
    }

    /// The encoder, outside any pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| self.device.create_command_encoder(&Default::default()))
    }

    fn pass(&mut self) -> &mut Pass {
        if self.pass.is_none() {
            let raw = self.encoder().begin_compute_pass(&Default::default()).forget_lifetime();
            self.pass = Some(Pass { raw, pipeline: None, group: None });
        }
        self.pass.as_mut().expect("a pass was just opened")
    }

    pub fn uniforms(&mut self) -> &wgpu::Buffer {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        self.uniforms.get_or_insert_with(|| small_buffer(&self.device, UNIFORM_BYTES as u64, usage))
    }

    pub fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        group: &wgpu::BindGroup,
        parameters: &[u32],
        groups: [u32; 3],
    ) {
        let parameters: &[u8] = bytemuck::cast_slice(parameters);
        let uniform_bytes = pipeline.interface.uniform_bytes as usize;
        let uniform_offset = self.uniform_bytes.len();
        if uniform_bytes > 0 {
            self.uniform_bytes.extend_from_slice(parameters);
            self.uniform_bytes.resize(uniform_offset + uniform_bytes.next_multiple_of(self.uniform_alignment), 0);
        }
        let pass = self.pass();
        if !pass.pipeline.as_ref().is_some_and(|set| Arc::ptr_eq(set, pipeline)) {
            pass.raw.set_pipeline(&pipeline.raw);
            pass.pipeline = Some(pipeline.clone());
        }
        if uniform_bytes > 0 {
            pass.raw.set_bind_group(0, group, &[uniform_offset as u32]);
            pass.group = None;
        } else {
            if pass.group.as_ref() != Some(group) {
                pass.raw.set_bind_group(0, group, &[]);
                pass.group = Some(group.clone());
            }
            if !parameters.is_empty() {
                pass.raw.set_immediates(0, parameters);
            }
        }
        pass.raw.dispatch_workgroups(groups[0], groups[1], groups[2]);
    }

    /// Writes a timestamp and returns its number in this batch, if the device has them.
    pub fn timestamp(&mut self) -> Option<u32> {
        if !self.features.contains(Features::TIMESTAMP_QUERY) || self.timestamps == TIMESTAMPS {
            return None;
        }
        let (set, _) = self.queries.get_or_insert_with(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: TIMESTAMPS };
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            (self.device.create_query_set(&descriptor), small_buffer(&self.device, u64::from(TIMESTAMPS) * 8, usage))
        });
        let (set, index) = (set.clone(), self.timestamps);
        self.timestamps += 1;
        if self.features.contains(Features::TIMESTAMP_QUERY_INSIDE_PASSES) {
            self.pass().raw.write_timestamp(&set, index);
        } else {
            // The pass stays open, so a dispatch that follows begins at this stamp.
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: &set,
                beginning_of_pass_write_index: Some(index),
                end_of_pass_write_index: None,
            });
            let raw = self.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            self.pass = Some(Pass { raw: raw.forget_lifetime(), pipeline: None, group: None });
        }
        Some(index)
    }

    /// Resolves this batch's timestamps: the buffer that will hold them, and their size.
    pub fn resolve_timestamps(&mut self) -> Option<(wgpu::Buffer, u64)> {
        let count = std::mem::take(&mut self.timestamps);
        let (set, buffer) = self.queries.as_ref().filter(|_| count > 0)?.clone();
        self.encoder().resolve_query_set(&set, 0..count, &buffer, 0);
        Some((buffer, u64::from(count) * 8))
    }

    /// Submits what is recorded, if anything is.
    pub fn submit(&mut self, serial: u64, when_done: impl FnOnce() + Send + 'static) -> Option<wgpu::SubmissionIndex> {
        self.pass = None;
        let commands = self.encoder.take()?.finish();
        // This write runs after the previous submission and before this one, which is all that the ring needs.
        if let Some(uniforms) = self.uniforms.as_ref().filter(|_| !self.uniform_bytes.is_empty()) {
            self.queue.write_buffer(uniforms, 0, &self.uniform_bytes);
            self.uniform_bytes.clear();
        }
        if let Some(semaphore) = &self.semaphore {
            semaphore.signal_after_next_submission(&self.queue, serial);
        }
        let submission = self.queue.submit([commands]);
        self.queue.on_submitted_work_done(when_done);
        submission
    }
}

fn small_buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}
