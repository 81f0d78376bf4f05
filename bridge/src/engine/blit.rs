//! Copies and fills. wgpu's own need whole words, single runs and two buffers; a shader does the rest.

use std::sync::Arc;

use super::bind_groups::{GroupKey, View};
use super::error::{RecordError, RecordResult};
use super::recorder::Recorder;
use super::staging::SMALL_CHUNK;
use crate::layout::volume;
use crate::pipeline::Compiler;
use crate::{Extent, Layout, Pipeline, PipelineSource, Slot, SlotKind};

/// As in blit.wgsl.
const GROUP_SIZE: u32 = 256;
const GROUPS_PER_ROW: u32 = 4096;
/// A program that makes fewer small transfers would not earn back the time to compile a shader for them.
const TRANSFERS_BEFORE_SHADER: u32 = 64;

/// A buffer, and where a box lies in it.
pub(super) type Place<'a> = (&'a View, Layout);

/// Where the shader's bytes come from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Pattern([u8; 16]),
    SameBuffer(Layout),
    OtherBuffer(Place<'a>),
}

pub(super) struct Blitter {
    compiler: Arc<Compiler>,
    /// One for each kind of source, compiled at first use.
    pipelines: [Option<Arc<Pipeline>>; 3],
    small_transfers: u32,
    /// The longest transfer that a shader does sooner than wgpu's commands.
    max_bytes: u64,
}

impl Blitter {
    pub fn new(device: &wgpu::Device, compiler: Arc<Compiler>) -> Self {
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let max_bytes = if is_software { 64 } else { SMALL_CHUNK };
        Self { compiler, pipelines: Default::default(), small_transfers: 0, max_bytes }
    }

    /// Whether a shader should do a transfer's work. It is slower than wgpu's commands, but does not end the compute
    /// pass, and for a small transfer that saves more.
    fn prefers_shader(&mut self, recorder: &Recorder, len: u64) -> bool {
        if len > self.max_bytes || !recorder.has_immediates() {
            return false;
        }
        self.small_transfers = self.small_transfers.saturating_add(1);
        self.small_transfers > TRANSFERS_BEFORE_SHADER
    }

    /// Copies whole words to or from staging memory, which shaders can reach only if it is pinned.
    pub fn copy_staged(
        &mut self,
        recorder: &mut Recorder,
        from: Place,
        to: Place,
        len: u64,
        pinned: bool,
    ) -> RecordResult {
        if pinned && self.prefers_shader(recorder, len) {
            return self.blit(recorder, Source::OtherBuffer(from), to, [len, 1, 1]);
        }
        recorder.encoder().copy_buffer_to_buffer(&from.0.buffer, from.1.offset, &to.0.buffer, to.1.offset, len);
        Ok(())
    }

    /// Zeroes whole words.
    pub fn clear(&mut self, recorder: &mut Recorder, view: &View, offset: u64, len: u64) {
        let (zeros, to) = (Source::Pattern([0; 16]), (view, Layout::linear(offset)));
        if !(self.prefers_shader(recorder, len) && self.blit(recorder, zeros, to, [len, 1, 1]).is_ok()) {
            recorder.encoder().clear_buffer(&view.buffer, offset, Some(len));
        }
    }

    pub fn copy(&mut self, recorder: &mut Recorder, from: Place, to: Place, extent: Extent) -> RecordResult {
        let (source, target, len) = (from.1, to.1, volume(extent));
        let is_one_run = source.is_packed(extent) && target.is_packed(extent);
        let extent = if is_one_run { [len, 1, 1] } else { extent };
        if from.0.key == to.0.key {
            return self.blit(recorder, Source::SameBuffer(source), to, extent);
        }
        if !is_one_run || !(source.offset | target.offset | len).is_multiple_of(4) {
            return self.blit(recorder, Source::OtherBuffer(from), to, extent);
        }
        recorder.encoder().copy_buffer_to_buffer(&from.0.buffer, source.offset, &to.0.buffer, target.offset, len);
        recorder.count_bytes_moved(len);
        Ok(())
    }

    pub fn fill(&mut self, recorder: &mut Recorder, to: Place, extent: Extent, pattern: [u8; 16]) -> RecordResult {
        let (target, len) = (to.1, volume(extent));
        if pattern != [0; 16] || !target.is_packed(extent) || !(target.offset | len).is_multiple_of(4) {
            return self.blit(recorder, Source::Pattern(pattern), to, extent);
        }
        self.clear(recorder, to.0, target.offset, len);
        recorder.count_bytes_moved(len);
        Ok(())
    }

    fn blit(&mut self, recorder: &mut Recorder, source: Source, to: Place, extent: Extent) -> RecordResult {
        let pipeline = self.pipeline(source, recorder.has_immediates())?;
        pipeline.validation.get().ok_or(RecordError::Stalled)?.map_err(crate::Error::Pipeline)?;
        let (views, from, pattern): (&[&View], Layout, [u32; 4]) = match source {
            Source::Pattern(pattern) => (&[to.0], Layout::default(), bytemuck::cast(pattern)),
            Source::SameBuffer(layout) => (&[to.0], layout, [0; 4]),
            Source::OtherBuffer((view, layout)) => (&[to.0, view], layout, [0; 4]),
        };
        let words_per_row = (extent[0] + 6) / 4;
        let words = |layout: Layout| [layout.offset, layout.row_pitch, layout.slice_pitch, 0].map(|n| n as u32);
        let size = [extent[0], extent[1], extent[2], words_per_row].map(|n| n as u32);
        let groups = (words_per_row * extent[1] * extent[2]).div_ceil(GROUP_SIZE.into()) as u32;
        let grid = [groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW), 1];
        let key: GroupKey = [(pipeline.interface.id, 0)].into_iter().chain(views.iter().map(|view| view.key)).collect();
        let group = recorder.bind_groups.get(&key).unwrap_or_else(|| recorder.bind(&key, pipeline, views, &[], None));
        let accesses = [(to.0.key.0, true), (views[views.len() - 1].key.0, false)];
        recorder.dispatch(pipeline, group, &accesses, [words(from), words(to.1), size, pattern].as_flattened(), grid);
        recorder.count_bytes_moved(volume(extent));
        Ok(())
    }

    fn pipeline(&mut self, source: Source, has_immediates: bool) -> RecordResult<&Arc<Pipeline>> {
        let (index, fetched) = match source {
            Source::Pattern(_) => (0, "params.pattern[word % 4u]"),
            Source::SameBuffer(_) => (1, "atomicLoad(&destination[word])"),
            Source::OtherBuffer(_) => (2, "source[word]"),
        };
        let vacant = match &mut self.pipelines[index] {
            Some(pipeline) => return Ok(pipeline),
            vacant => vacant,
        };
        let mut wgsl = String::from(include_str!("blit.wgsl"));
        let mut slots = vec![Slot { binding: 1, kind: SlotKind::ReadWrite }];
        if let Source::OtherBuffer(_) = source {
            slots.push(Slot { binding: 2, kind: SlotKind::ReadOnly });
            wgsl += "@group(0) @binding(2) var<storage, read> source: array<u32>;\n";
        }
        wgsl += &format!("fn fetch(word: u32) -> u32 {{ return {fetched}; }}\n");
        if has_immediates {
            wgsl += "var<immediate> params: Params;\n";
        } else {
            slots.push(Slot { binding: 0, kind: SlotKind::Parameters });
            wgsl += "@group(0) @binding(0) var<uniform> params: Params;\n";
        }
        let source = PipelineSource {
            label: "blit",
            wgsl: &wgsl,
            fences: None,
            slots: &slots,
            parameter_bytes: 64,
            invocations: GROUP_SIZE,
        };
        Ok(vacant.insert(self.compiler.checked(&source)?))
    }
}
