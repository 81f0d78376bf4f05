//! Copies and fills. wgpu's own need whole words, single runs and two buffers; a shader does the rest.

use std::sync::Arc;

use super::dispatch::View;
use super::staging::SMALL_CHUNK;
use super::{Engine, RecordResult};
use crate::layout::volume;
use crate::{Extent, Layout, Pipeline, PipelineSource, Slot, SlotKind};

/// As in blit.wgsl.
const GROUP_SIZE: u32 = 256;
const GROUPS_PER_ROW: u32 = 4096;
/// A program that makes fewer small transfers would not earn back the time to compile a shader for them.
const TRANSFERS_BEFORE_SHADER: u32 = 64;

/// Where the shader's bytes come from.
#[derive(Clone, Copy)]
enum Origin {
    Pattern,
    SameBuffer,
    OtherBuffer,
}

pub(super) struct Blitters {
    /// One for each origin, compiled at first use.
    pipelines: [Option<Arc<Pipeline>>; 3],
    small_transfers: u32,
    /// The longest transfer that a shader does sooner than wgpu's commands.
    max_bytes: u64,
}

impl Blitters {
    pub fn new(device: &wgpu::Device) -> Self {
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            pipelines: Default::default(),
            small_transfers: 0,
            max_bytes: if is_software { 64 } else { SMALL_CHUNK },
        }
    }
}

impl Engine {
    /// Whether a shader should do a transfer's work. It is slower than wgpu's commands, but does not end the compute
    /// pass, and for a small transfer that saves more.
    fn prefers_shader(&mut self, len: u64) -> bool {
        if len > self.blitters.max_bytes || !self.recorder.has_immediates() {
            return false;
        }
        self.blitters.small_transfers = self.blitters.small_transfers.saturating_add(1);
        self.blitters.small_transfers > TRANSFERS_BEFORE_SHADER
    }

    /// Copies whole words to or from staging memory, which shaders can reach only if it is pinned.
    pub(super) fn copy_staged(
        &mut self,
        from: &View,
        source: u64,
        to: &View,
        target: u64,
        len: u64,
        pinned: bool,
    ) -> RecordResult {
        if pinned && self.prefers_shader(len) {
            let (source, target) = (Layout::linear(source), Layout::linear(target));
            return self.blit(Origin::OtherBuffer, &[to, from], source, target, [len, 1, 1], [0; 4]);
        }
        self.recorder.encoder().copy_buffer_to_buffer(&from.buffer, source, &to.buffer, target, len);
        Ok(())
    }

    /// Zeroes whole words.
    pub(super) fn clear(&mut self, view: &View, offset: u64, len: u64) {
        let layout = Layout::linear(offset);
        if !(self.prefers_shader(len)
            && self.blit(Origin::Pattern, &[view], layout, layout, [len, 1, 1], [0; 4]).is_ok())
        {
            self.recorder.encoder().clear_buffer(&view.buffer, offset, Some(len));
        }
    }

    pub(super) fn copy(
        &mut self,
        from: &View,
        source: Layout,
        to: &View,
        target: Layout,
        extent: Extent,
    ) -> RecordResult {
        let is_one_run = source.is_packed(extent) && target.is_packed(extent);
        let len = volume(extent);
        let extent = if is_one_run { [len, 1, 1] } else { extent };
        if from.key == to.key {
            return self.blit(Origin::SameBuffer, &[to], source, target, extent, [0; 4]);
        }
        if !is_one_run || !(source.offset | target.offset | len).is_multiple_of(4) {
            return self.blit(Origin::OtherBuffer, &[to, from], source, target, extent, [0; 4]);
        }
        self.recorder.encoder().copy_buffer_to_buffer(&from.buffer, source.offset, &to.buffer, target.offset, len);
        self.open.cost += len >> 15;
        Ok(())
    }

    pub(super) fn fill(&mut self, to: &View, target: Layout, extent: Extent, pattern: [u8; 16]) -> RecordResult {
        let len = volume(extent);
        if pattern != [0; 16] || !target.is_packed(extent) || !(target.offset | len).is_multiple_of(4) {
            return self.blit(Origin::Pattern, &[to], Layout::default(), target, extent, bytemuck::cast(pattern));
        }
        self.clear(to, target.offset, len);
        self.open.cost += len >> 15;
        Ok(())
    }

    fn blit(
        &mut self,
        origin: Origin,
        views: &[&View],
        source: Layout,
        target: Layout,
        extent: Extent,
        pattern: [u32; 4],
    ) -> RecordResult {
        let pipeline = self.blitter(origin)?;
        let words_per_row = (extent[0] + 6) / 4;
        let layout = |layout: Layout| [layout.offset, layout.row_pitch, layout.slice_pitch, 0].map(|n| n as u32);
        let size = [extent[0], extent[1], extent[2], words_per_row].map(|n| n as u32);
        let groups = (words_per_row * extent[1] * extent[2]).div_ceil(GROUP_SIZE.into()) as u32;
        let grid = [groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW), 1];
        self.dispatch_on(&pipeline, views, [layout(source), layout(target), size, pattern].as_flattened(), grid);
        self.open.cost += volume(extent) >> 15;
        Ok(())
    }

    fn blitter(&mut self, origin: Origin) -> RecordResult<Arc<Pipeline>> {
        if let Some(pipeline) = &self.blitters.pipelines[origin as usize] {
            return Ok(pipeline.clone());
        }
        let mut wgsl = String::from(include_str!("blit.wgsl"));
        let mut slots = vec![Slot { binding: 1, kind: SlotKind::ReadWrite }];
        let fetched = match origin {
            Origin::Pattern => "params.pattern[word % 4u]",
            Origin::SameBuffer => "atomicLoad(&destination[word])",
            Origin::OtherBuffer => {
                slots.push(Slot { binding: 2, kind: SlotKind::ReadOnly });
                wgsl += "@group(0) @binding(2) var<storage, read> source: array<u32>;\n";
                "source[word]"
            }
        };
        wgsl += &format!("fn fetch(word: u32) -> u32 {{ return {fetched}; }}\n");
        if self.recorder.has_immediates() {
            wgsl += "var<immediate> params: Params;\n";
        } else {
            slots.push(Slot { binding: 0, kind: SlotKind::Parameters });
            wgsl += "@group(0) @binding(0) var<uniform> params: Params;\n";
        }
        let source =
            PipelineSource { label: "blit", wgsl: &wgsl, slots: &slots, parameter_bytes: 64, invocations: GROUP_SIZE };
        Ok(self.blitters.pipelines[origin as usize].insert(self.compiler.checked(&source)?).clone())
    }
}
