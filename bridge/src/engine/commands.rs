//! wgpu's command encoder, with one compute pass that stays open for as long as it can.

use std::ops::Range;

use super::schedule::{Parameters, Planned};
use crate::vulkan;

#[derive(Default)]
pub(super) struct Commands {
    // A pass must be dropped before its encoder.
    pub pass: Option<Pass>,
    encoder: Option<wgpu::CommandEncoder>,
    /// Whether each dispatch must wait for those before it.
    barriers: Vec<bool>,
}

pub(super) struct Pass {
    pub raw: wgpu::ComputePass<'static>,
    pub has_dispatch: bool,
    /// The timestamps at its start and, if there are two, at its end.
    pub stamps: Range<u32>,
}

impl Commands {
    pub fn is_empty(&self) -> bool {
        self.encoder.is_none()
    }

    /// The encoder, outside any pass.
    pub fn encoder(&mut self, device: &wgpu::Device) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }

    pub fn begin_pass(
        &mut self,
        device: &wgpu::Device,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
        stamps: Range<u32>,
    ) {
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let raw = self.encoder(device).begin_compute_pass(&descriptor).forget_lifetime();
        self.pass = Some(Pass { raw, has_dispatch: false, stamps });
    }

    pub fn open_pass(&mut self, device: &wgpu::Device) -> &mut Pass {
        if self.pass.is_none() {
            self.begin_pass(device, None, 0..0);
        }
        self.pass.as_mut().expect("a pass is open")
    }

    /// Records dispatches that are sorted by level, after everything else.
    pub fn dispatch(&mut self, device: &wgpu::Device, dispatches: &[Planned]) {
        self.barriers.reserve(dispatches.len());
        let mut previous: Option<&Planned> = None;
        for dispatch @ Planned { pipeline, group, parameters, groups, level } in dispatches {
            self.barriers.push(previous.is_none_or(|previous| previous.level != *level));
            let pass = self.open_pass(device);
            let same_pipeline = previous.filter(|previous| previous.pipeline.raw == pipeline.raw);
            if same_pipeline.is_none() {
                pass.raw.set_pipeline(&pipeline.raw);
            }
            match parameters {
                Parameters::Uniform(offset) => pass.raw.set_bind_group(0, group, &[*offset]),
                Parameters::Immediates(words) => {
                    if previous.is_none_or(|previous| previous.group != *group) {
                        pass.raw.set_bind_group(0, group, &[]);
                    }
                    if !words.is_empty() && same_pipeline.is_none_or(|previous| previous.parameters != *parameters) {
                        pass.raw.set_immediates(0, bytemuck::cast_slice(words));
                    }
                }
            }
            pass.raw.dispatch_workgroups(groups[0], groups[1], groups[2]);
            pass.has_dispatch = true;
            previous = Some(dispatch);
        }
    }

    /// `None` if nothing is recorded.
    pub fn finish(mut self) -> Option<wgpu::CommandBuffer> {
        self.pass = None;
        self.encoder.map(|encoder| vulkan::with_barriers(self.barriers, || encoder.finish()))
    }
}
