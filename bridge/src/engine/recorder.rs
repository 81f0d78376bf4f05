//! The open command encoder, with one compute pass that stays open for as long as it can.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use wgpu::{BufferUsages, Features};

use super::bind_groups::{BindGroups, GroupKey, Resources, View};
use super::timestamps::Timestamps;
use crate::vulkan::TimelineSemaphore;
use crate::{Pipeline, Stage};

/// The uniform ring. A batch is full when half of it is used, so that any parameter block still fits.
const UNIFORM_BYTES: usize = 128 << 10;
/// Moving this many bytes costs as much as one small step.
const BYTES_PER_COST: u64 = 32 << 10;

pub(super) struct Recorder {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    semaphore: Option<Arc<TimelineSemaphore>>,
    features: Features,
    // A pass must be dropped before its encoder.
    pass: Option<Pass>,
    encoder: Option<wgpu::CommandEncoder>,
    pub bind_groups: BindGroups,
    uniforms: Uniforms,
    timestamps: Timestamps,
    /// How much work is recorded. A small step counts 1.
    pub cost: u64,
    /// For tests: imitates Apple's GPUs, which skip the timestamps of a pass with no dispatch.
    pub skips_empty_passes: bool,
}

/// The open pass, and what is set in it.
struct Pass {
    raw: wgpu::ComputePass<'static>,
    pipeline: Option<Arc<Pipeline>>,
    group: Option<wgpu::BindGroup>,
    immediates: SmallVec<[u8; 128]>,
    /// The timestamps at its start and, if there are two, at its end.
    stamps: Range<u32>,
}

/// The parameter blocks of the open batch, for shaders without immediates.
struct Uniforms {
    buffer: Option<wgpu::Buffer>,
    alignment: usize,
    bytes: Vec<u8>,
}

impl Recorder {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, semaphore: Option<Arc<TimelineSemaphore>>) -> Self {
        let alignment = device.limits().min_uniform_buffer_offset_alignment as usize;
        Self {
            features: device.features(),
            device,
            queue,
            semaphore,
            pass: None,
            encoder: None,
            bind_groups: BindGroups::default(),
            uniforms: Uniforms { buffer: None, alignment, bytes: Vec::new() },
            timestamps: Timestamps::default(),
            cost: 0,
            skips_empty_passes: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.encoder.is_none()
    }

    pub fn is_full(&self) -> bool {
        self.uniforms.bytes.len() > UNIFORM_BYTES / 2
    }

    pub fn has_immediates(&self) -> bool {
        self.features.contains(Features::IMMEDIATES)
    }

    pub fn bytes(&self) -> u64 {
        self.uniforms.buffer.as_ref().map_or(0, wgpu::Buffer::size) + self.timestamps.bytes()
    }

    pub fn count_bytes_moved(&mut self, len: u64) {
        self.cost += len / BYTES_PER_COST;
    }

    /// The encoder, outside any pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        self.encoder.get_or_insert_with(|| self.device.create_command_encoder(&Default::default()))
    }

    fn begin_pass(&mut self, timestamp_writes: Option<wgpu::ComputePassTimestampWrites>, stamps: Range<u32>) {
        let raw = self.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        let (pipeline, group, immediates) = Default::default();
        self.pass = Some(Pass { raw: raw.forget_lifetime(), pipeline, group, immediates, stamps });
    }

    fn ensure_pass(&mut self) {
        if self.pass.is_none() {
            self.begin_pass(None, 0..0);
        }
    }

    fn end_pass(&mut self) {
        if let Some(pass) = self.pass.take().filter(|pass| self.skips_empty_passes && pass.pipeline.is_none()) {
            self.timestamps.skipped.extend(pass.stamps);
        }
    }

    /// Makes the bind group for `key`, and puts it in the cache.
    pub fn bind(
        &mut self,
        key: &GroupKey,
        pipeline: &Pipeline,
        views: &[&View],
        textures: &[wgpu::TextureView],
        reports: Option<&wgpu::Buffer>,
    ) -> wgpu::BindGroup {
        let uniforms = (pipeline.interface.uniform_bytes > 0).then(|| {
            let (size, usage) = (UNIFORM_BYTES as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            &*self.uniforms.buffer.get_or_insert_with(|| self.device.create_buffer(&descriptor))
        });
        self.bind_groups.create(
            &self.device,
            key.clone(),
            &pipeline.interface,
            Resources { views, textures, uniforms, reports },
        )
    }

    pub fn dispatch(&mut self, pipeline: &Arc<Pipeline>, group: wgpu::BindGroup, parameters: &[u32], groups: [u32; 3]) {
        let parameters: &[u8] = bytemuck::cast_slice(parameters);
        self.ensure_pass();
        let pass = self.pass.as_mut().expect("a pass is open");
        if !pass.pipeline.as_ref().is_some_and(|set| Arc::ptr_eq(set, pipeline)) {
            pass.raw.set_pipeline(&pipeline.raw);
            pass.pipeline = Some(pipeline.clone());
            pass.immediates.clear();
        }
        let uniform_bytes = pipeline.interface.uniform_bytes as usize;
        if uniform_bytes > 0 {
            let Uniforms { alignment, bytes, .. } = &mut self.uniforms;
            let offset = bytes.len();
            bytes.extend_from_slice(parameters);
            bytes.resize(offset + uniform_bytes.next_multiple_of(*alignment), 0);
            pass.raw.set_bind_group(0, &group, &[offset as u32]);
            pass.group = None;
        } else {
            if pass.group.as_ref() != Some(&group) {
                pass.raw.set_bind_group(0, &group, &[]);
                pass.group = Some(group);
            }
            if *pass.immediates != *parameters {
                pass.raw.set_immediates(0, parameters);
                pass.immediates = SmallVec::from_slice(parameters);
            }
        }
        pass.raw.dispatch_workgroups(groups[0], groups[1], groups[2]);
    }

    /// Writes the timestamp of a job's start or end and returns its number in this batch, if the device has them.
    pub fn timestamp(&mut self, stage: Stage) -> Option<u32> {
        if !self.features.contains(Features::TIMESTAMP_QUERY) {
            return None;
        }
        if self.features.contains(Features::TIMESTAMP_QUERY_INSIDE_PASSES) {
            let (set, index) = self.timestamps.allocate(&self.device, 1)?;
            self.ensure_pass();
            self.pass.as_mut()?.raw.write_timestamp(&set, index);
            return Some(index);
        }
        // Only a pass's two ends can be stamped, and Apple's GPUs skip an empty pass. So a launch gets its own.
        let is_launch = |pass: &mut Pass| stage == Stage::Ended && pass.stamps.len() == 2 && pass.pipeline.is_some();
        if let Some(pass) = self.pass.take_if(is_launch) {
            return Some(pass.stamps.start + 1);
        }
        let count = if stage == Stage::Started { 2 } else { 1 };
        let (set, index) = self.timestamps.allocate(&self.device, count)?;
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &set,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: (count == 2).then_some(index + 1),
        };
        self.begin_pass(Some(writes), index..index + count);
        Some(index)
    }

    /// Resolves this batch's timestamps: the buffer that will hold them, and their size.
    pub fn resolve_timestamps(&mut self) -> Option<(wgpu::Buffer, u64)> {
        if self.timestamps.is_empty() {
            return None;
        }
        self.end_pass();
        self.timestamps.resolve(self.encoder.as_mut()?)
    }

    /// Submits what is recorded, if anything is.
    pub fn submit(&mut self, serial: u64, when_done: impl FnOnce() + Send + 'static) -> Option<wgpu::SubmissionIndex> {
        self.end_pass();
        self.cost = 0;
        let commands = self.encoder.take()?.finish();
        // This write runs after the previous submission and before this one, which is all that the ring needs.
        if let Some(buffer) = self.uniforms.buffer.as_ref().filter(|_| !self.uniforms.bytes.is_empty()) {
            self.queue.write_buffer(buffer, 0, &self.uniforms.bytes);
            self.uniforms.bytes.clear();
        }
        if let Some(semaphore) = &self.semaphore {
            semaphore.signal_after_next_submission(&self.queue, serial);
        }
        let submission = self.queue.submit([commands]);
        self.queue.on_submitted_work_done(when_done);
        submission
    }
}
