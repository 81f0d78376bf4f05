//! The commands of the open batch. Dispatches wait in a list, so that they can be reordered, until something else is
//! recorded or the batch is submitted.

use std::mem;
use std::sync::Arc;

use smallvec::SmallVec;
use wgpu::{BufferUsages, Features};

use super::bind_groups::{BindGroups, GroupKey, Resources, View};
use super::commands::{Commands, Pass};
use super::repeats::Repeats;
use super::schedule::{Access, Levels, Parameters, Planned};
use super::timestamps::Timestamps;
use crate::vulkan::{self, TimelineSemaphore};
use crate::{Pipeline, Stage};

/// The uniform ring. A batch is full when half of it is used, so that any parameter block still fits.
const UNIFORM_BYTES: usize = 128 << 10;
/// Moving this many bytes costs as much as one small step.
const BYTES_PER_COST: u64 = 32 << 10;
/// A larger dispatch fills the GPU by itself, so it gains nothing by joining a closed batch.
const MAX_HOISTED_INVOCATIONS: u64 = 1 << 17;

pub(super) struct Recorder {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    semaphore: Option<Arc<TimelineSemaphore>>,
    features: Features,
    /// Whether dispatches of one level run together.
    overlaps: bool,
    open: Recording,
    /// The batch before, until it is submitted.
    closed: Option<Closed>,
    levels: Levels,
    repeats: Repeats,
    pub bind_groups: BindGroups,
    uniforms: Option<wgpu::Buffer>,
    uniform_alignment: usize,
    timestamps: Timestamps,
    /// How much work is recorded. A small step counts 1.
    pub cost: u64,
    /// For tests: imitates Apple's GPUs, which skip the timestamps of a pass with no dispatch.
    pub skips_empty_passes: bool,
}

#[derive(Default)]
struct Recording {
    commands: Commands,
    /// The dispatches that follow those.
    planned: Vec<Planned>,
    /// The parameter blocks of shaders without immediates.
    uniforms: Vec<u8>,
}

struct Closed {
    recording: Recording,
    /// So many more dispatches may be hoisted into it, each beside those that it has.
    room: u64,
    last_level: u32,
}

impl Recorder {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, semaphore: Option<Arc<TimelineSemaphore>>) -> Self {
        Self {
            features: device.features(),
            overlaps: vulkan::is_streamlined(&device.adapter_info()),
            uniform_alignment: device.limits().min_uniform_buffer_offset_alignment as usize,
            device,
            queue,
            semaphore,
            open: Recording::default(),
            closed: None,
            levels: Levels::default(),
            repeats: Repeats::default(),
            bind_groups: BindGroups::default(),
            uniforms: None,
            timestamps: Timestamps::default(),
            cost: 0,
            skips_empty_passes: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.open.commands.is_empty() && self.open.planned.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.open.uniforms.len() > UNIFORM_BYTES / 2
    }

    pub fn has_immediates(&self) -> bool {
        self.features.contains(Features::IMMEDIATES)
    }

    pub fn bytes(&self) -> u64 {
        self.uniforms.as_ref().map_or(0, wgpu::Buffer::size) + self.timestamps.bytes()
    }

    pub fn count_bytes_moved(&mut self, len: u64) {
        self.cost += len / BYTES_PER_COST;
    }

    /// Lets go of these buffers or textures.
    pub fn purge(&mut self, ids: Vec<u64>) {
        self.repeats.clear();
        self.bind_groups.purge(ids);
    }

    /// Records the planned dispatches. Nothing later will pass what follows.
    fn encode_planned(&mut self) {
        let Recording { commands, planned, .. } = &mut self.open;
        planned.sort_by_key(|dispatch| dispatch.level);
        commands.dispatch(&self.device, planned);
        planned.clear();
        self.levels.clear();
        if let Some(closed) = &mut self.closed {
            closed.room = 0;
        }
    }

    fn end_pass(&mut self) {
        self.encode_planned();
        if let Some(pass) = self.open.commands.pass.take().filter(|pass| self.skips_empty_passes && !pass.has_dispatch)
        {
            self.timestamps.skipped.extend(pass.stamps);
        }
    }

    /// The encoder, outside any pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        self.open.commands.encoder(&self.device)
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
            &*self.uniforms.get_or_insert_with(|| self.device.create_buffer(&descriptor))
        });
        self.bind_groups.create(
            &self.device,
            key.clone(),
            &pipeline.interface,
            Resources { views, textures, uniforms, reports },
        )
    }

    /// `accesses` has each buffer in the group, apart from those of the parameters and the reports.
    pub fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        group: wgpu::BindGroup,
        accesses: &[Access],
        words: &[u32],
        groups: [u32; 3],
    ) {
        let (uniforms, uniform_bytes) = (&mut self.open.uniforms, pipeline.interface.uniform_bytes as usize);
        let parameters = if uniform_bytes > 0 {
            let offset = uniforms.len();
            uniforms.extend_from_slice(bytemuck::cast_slice(words));
            uniforms.resize(offset + uniform_bytes.next_multiple_of(self.uniform_alignment), 0);
            Parameters::Uniform(offset as u32)
        } else {
            Parameters::Immediates(SmallVec::from_slice(words))
        };
        let level = if self.overlaps { self.levels.place(accesses) } else { self.open.planned.len() as u32 };
        let dispatch = Planned { pipeline: pipeline.clone(), group, parameters, groups, level };
        if let Some(closed) = self.closed.as_mut().filter(|closed| closed.room > 0) {
            // The ring is written only with the dispatch's own batch.
            let may_move = uniform_bytes == 0 && pipeline.invocations_of(groups) <= MAX_HOISTED_INVOCATIONS;
            if may_move && level <= closed.last_level {
                closed.room -= 1;
                return closed.recording.planned.push(dispatch);
            }
            closed.room = 0;
        }
        self.open.planned.push(dispatch);
    }

    /// Writes the timestamp of a job's start or end and returns its number in this batch, if the device has them.
    pub fn timestamp(&mut self, stage: Stage) -> Option<u32> {
        if !self.features.contains(Features::TIMESTAMP_QUERY) {
            return None;
        }
        self.encode_planned();
        if self.features.contains(Features::TIMESTAMP_QUERY_INSIDE_PASSES) {
            let (set, index) = self.timestamps.allocate(&self.device, 1)?;
            self.open.commands.open_pass(&self.device).raw.write_timestamp(&set, index);
            return Some(index);
        }
        // Only a pass's two ends can be stamped, and Apple's GPUs skip an empty pass. So a launch gets its own.
        let is_launch = |pass: &mut Pass| stage == Stage::Ended && pass.stamps.len() == 2 && pass.has_dispatch;
        if let Some(pass) = self.open.commands.pass.take_if(is_launch) {
            return Some(pass.stamps.start + 1);
        }
        let count = if stage == Stage::Started { 2 } else { 1 };
        let (set, index) = self.timestamps.allocate(&self.device, count)?;
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &set,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: (count == 2).then_some(index + 1),
        };
        self.end_pass();
        self.open.commands.begin_pass(&self.device, Some(writes), index..index + count);
        Some(index)
    }

    /// Resolves this batch's timestamps: the buffer that will hold them, and their size.
    pub fn resolve_timestamps(&mut self) -> Option<(wgpu::Buffer, u64)> {
        if self.timestamps.is_empty() {
            return None;
        }
        self.end_pass();
        self.timestamps.resolve(self.open.commands.encoder(&self.device))
    }

    /// Ends the open batch, into which up to `room` of the next dispatches may yet be hoisted. The batch before must have
    /// been submitted.
    pub fn close(&mut self, room: u64) {
        let recording = mem::take(&mut self.open);
        let last_level = recording.planned.iter().map(|dispatch| dispatch.level).max();
        // A batch with no commands would retire without waiting for one that joined it.
        let room = if self.overlaps && last_level.is_some() { room } else { 0 };
        self.closed = Some(Closed { recording, room, last_level: last_level.unwrap_or(0) });
        self.cost = 0;
    }

    /// Whether the closed batch may gain more dispatches, and the GPU has other work meanwhile.
    pub fn is_worth_holding(&self) -> bool {
        self.closed.as_ref().is_some_and(|closed| closed.room > 0) && self.is_known_busy()
    }

    /// Whether the GPU has work, if that can be told without polling wgpu, which costs more.
    pub fn is_known_busy(&self) -> bool {
        self.semaphore.as_ref().is_some_and(|semaphore| semaphore.is_pending())
    }

    /// Submits the closed batch, if it has any commands.
    pub fn submit(&mut self, serial: u64, when_done: impl FnOnce() + Send + 'static) -> Option<wgpu::SubmissionIndex> {
        let Recording { mut commands, mut planned, uniforms } = self.closed.take()?.recording;
        planned.sort_by_key(|dispatch| dispatch.level);
        let only_dispatches = commands.is_empty();
        if only_dispatches && planned.is_empty() {
            return None;
        }
        let commands = self.repeats.take(&planned).filter(|_| only_dispatches).or_else(|| {
            commands.dispatch(&self.device, &planned);
            commands.finish()
        });
        // This write runs after the previous submission and before this one, which is all that the ring needs.
        if let Some(buffer) = self.uniforms.as_ref().filter(|_| !uniforms.is_empty()) {
            self.queue.write_buffer(buffer, 0, &uniforms);
        }
        if let Some(semaphore) = &self.semaphore {
            semaphore.signal_after_next_submission(&self.queue, serial);
        }
        let submission = self.queue.submit(commands);
        self.queue.on_submitted_work_done(when_done);
        let spare = self.repeats.note(planned, only_dispatches);
        if self.open.planned.is_empty() {
            self.open.planned = spare;
            self.levels.clear();
        }
        submission
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn encode_ahead(&mut self) {
        self.repeats.encode_next(&self.device);
    }
}
