//! Recording dispatches, with cached bind groups.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::batch::Completion;
use super::residency::STORAGE_USAGE;
use super::staging::{LARGE_CHUNK, Staged};
use super::{Engine, RecordError, RecordResult};
use crate::pipeline::Interface;
use crate::signals::try_create_buffer;
use crate::{Dispatch, Error, Observer, Pipeline, SlotKind};

/// The cache starts afresh at this size.
const MAX_BIND_GROUPS: usize = 4096;
/// No adapter asks more of a binding's offset.
const BINDING_ALIGNMENT: u64 = 256;
/// A dispatch of this many invocations weighs as much as one small step.
const INVOCATIONS_PER_COST: u64 = 4096;

/// A block's id and the bytes of it that are bound.
type ViewKey = (u64, u64);
/// The interface's id and the report's offset, then each storage's view.
type GroupKey = SmallVec<[ViewKey; 12]>;

/// The start of a device buffer.
pub(super) struct View {
    pub key: ViewKey,
    pub buffer: wgpu::Buffer,
}

/// Bind groups, and the engine's own storage buffers.
#[derive(Default)]
pub(super) struct Bindings {
    groups: FxHashMap<GroupKey, wgpu::BindGroup>,
    /// Holds a piece of a transfer that a plain copy cannot place.
    bounce: Option<wgpu::Buffer>,
    reports: Option<wgpu::Buffer>,
    /// The bytes of `reports` that the open batch uses.
    reported: u64,
}

impl Bindings {
    /// Drops the bind groups that keep these blocks alive.
    pub fn purge(&mut self, mut blocks: Vec<u64>) {
        blocks.sort_unstable();
        self.groups.retain(|key, _| key[1..].iter().all(|(block, _)| blocks.binary_search(block).is_err()));
    }

    pub fn bytes(&self) -> u64 {
        self.bounce.iter().chain(&self.reports).map(wgpu::Buffer::size).sum()
    }
}

impl Engine {
    pub(super) fn bounce(&mut self) -> RecordResult<View> {
        if self.bindings.bounce.is_none() {
            self.bindings.bounce = try_create_buffer(&self.device, LARGE_CHUNK, STORAGE_USAGE);
        }
        let buffer = self.bindings.bounce.clone().ok_or(Error::OutOfDeviceMemory(LARGE_CHUNK))?;
        Ok(View { key: (0, LARGE_CHUNK), buffer })
    }

    pub(super) fn dispatch(&mut self, dispatch: &Dispatch, observer: Option<&Arc<dyn Observer>>) -> RecordResult {
        let Dispatch { pipeline, storages, parameters, groups } = dispatch;
        let interface = &pipeline.interface;
        let report = self.reserve_report(interface.report_bytes.into())?;

        let mut key: GroupKey = smallvec![(interface.id, report.start)];
        let slots = interface.slots.iter().filter(|slot| matches!(slot.kind, SlotKind::ReadOnly | SlotKind::ReadWrite));
        for (storage, slot) in storages.iter().zip(slots) {
            let serial = self.open.serial;
            let resident = self.resident(storage.id);
            resident.block.last_use = serial;
            key.push((resident.block.id, resident.padded_size));
            if slot.kind == SlotKind::ReadWrite && resident.history.written(true) {
                self.prefetch.push(storage.id);
            }
        }
        if !self.bindings.groups.contains_key(&key) {
            let views: Vec<View> = storages.iter().map(|storage| self.view(storage.id)).collect();
            self.create_group(key.clone(), interface, &views.iter().collect::<Vec<_>>());
        }
        self.recorder.dispatch(pipeline, &self.bindings.groups[&key], parameters, *groups);
        let invocations = groups.iter().fold(u64::from(pipeline.invocations), |all, &n| all.saturating_mul(n.into()));
        self.open.cost += invocations / INVOCATIONS_PER_COST;

        if let Some(observer) = observer.filter(|_| !report.is_empty()) {
            self.open
                .completions
                .push(Completion::Report(observer.clone(), report.start as usize..report.end as usize));
        }
        Ok(())
    }

    /// A part of the report buffer for one dispatch. A batch's reports are fetched together, so none splits the pass.
    fn reserve_report(&mut self, len: u64) -> RecordResult<Range<u64>> {
        if len == 0 {
            return Ok(0..0);
        }
        if self.bindings.reports.is_none() {
            let reports = try_create_buffer(&self.device, LARGE_CHUNK, STORAGE_USAGE);
            self.bindings.reports = Some(reports.ok_or(Error::OutOfDeviceMemory(LARGE_CHUNK))?);
        }
        if self.bindings.reported + len > LARGE_CHUNK && !self.submit() {
            return Err(RecordError::Stalled);
        }
        let start = self.bindings.reported;
        self.bindings.reported += len.next_multiple_of(BINDING_ALIGNMENT);
        Ok(start..start + len)
    }

    /// Ends the open batch with the copy of its reports, and leaves their buffer zeroed for the next.
    pub(super) fn fetch_reports(&mut self) -> Option<Staged> {
        let len = std::mem::take(&mut self.bindings.reported);
        let reports = self.bindings.reports.clone().filter(|_| len > 0)?;
        let staged = self.stage_own(&reports, len).ok();
        self.recorder.encoder().clear_buffer(&reports, 0, Some(len));
        if staged.is_none() {
            // A fault might go unseen.
            self.signals.set_lost("there was no memory to read the kernels' reports".into());
        }
        staged
    }

    /// Records a dispatch of one of the engine's own shaders.
    pub(super) fn dispatch_on(&mut self, pipeline: &Arc<Pipeline>, views: &[&View], words: &[u32], groups: [u32; 3]) {
        let key: GroupKey = [(pipeline.interface.id, 0)].into_iter().chain(views.iter().map(|view| view.key)).collect();
        if !self.bindings.groups.contains_key(&key) {
            self.create_group(key.clone(), &pipeline.interface, views);
        }
        self.recorder.dispatch(pipeline, &self.bindings.groups[&key], words, groups);
    }

    fn create_group(&mut self, key: GroupKey, interface: &Interface, views: &[&View]) {
        let uniforms = (interface.uniform_bytes > 0).then(|| self.recorder.uniforms().clone());
        let mut views = views.iter().map(|view| (&view.buffer, view.key.1));
        let entries = interface.slots.iter().filter_map(|slot| {
            let (buffer, size) = match slot.kind {
                SlotKind::ReadOnly | SlotKind::ReadWrite => views.next()?,
                SlotKind::Parameters => (uniforms.as_ref()?, interface.uniform_bytes.into()),
                SlotKind::Report(bytes) => (self.bindings.reports.as_ref()?, bytes.into()),
            };
            let offset = if matches!(slot.kind, SlotKind::Report(_)) { key[0].1 } else { 0 };
            let binding = wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) };
            Some(wgpu::BindGroupEntry { binding: slot.binding, resource: wgpu::BindingResource::Buffer(binding) })
        });
        let entries: Vec<_> = entries.collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &interface.layout, entries: &entries };
        let group = self.device.create_bind_group(&descriptor);
        if self.bindings.groups.len() >= MAX_BIND_GROUPS {
            self.bindings.groups.clear();
        }
        self.bindings.groups.insert(key, group);
    }
}
