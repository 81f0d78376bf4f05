//! The cache of bind groups.

use std::num::NonZeroU64;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::SlotKind;
use crate::pipeline::Interface;

/// The cache starts afresh at this size.
const MAX_BIND_GROUPS: usize = 4096;

/// A buffer's id and the bytes of it that are bound.
pub(super) type ViewKey = (u64, u64);
/// The interface's id and the report's offset, then each storage's view.
pub(super) type GroupKey = SmallVec<[ViewKey; 12]>;

/// The start of a device buffer.
#[derive(Clone)]
pub(super) struct View {
    pub key: ViewKey,
    pub buffer: wgpu::Buffer,
}

/// The buffers behind a [`GroupKey`].
pub(super) struct Resources<'a> {
    pub views: &'a [&'a View],
    pub uniforms: Option<&'a wgpu::Buffer>,
    pub reports: Option<&'a wgpu::Buffer>,
}

#[derive(Default)]
pub(super) struct BindGroups(FxHashMap<GroupKey, wgpu::BindGroup>);

impl BindGroups {
    pub fn get(&self, key: &GroupKey) -> Option<&wgpu::BindGroup> {
        self.0.get(key)
    }

    pub fn create(&mut self, device: &wgpu::Device, key: GroupKey, interface: &Interface, resources: Resources) {
        let mut views = resources.views.iter().map(|view| (&view.buffer, view.key.1));
        let entries = interface.slots.iter().filter_map(|slot| {
            let (buffer, size) = match slot.kind {
                SlotKind::ReadOnly | SlotKind::ReadWrite => views.next()?,
                SlotKind::Parameters => (resources.uniforms?, interface.uniform_bytes.into()),
                SlotKind::Report(bytes) => (resources.reports?, bytes.into()),
            };
            let offset = if matches!(slot.kind, SlotKind::Report(_)) { key[0].1 } else { 0 };
            let binding = wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) };
            Some(wgpu::BindGroupEntry { binding: slot.binding, resource: wgpu::BindingResource::Buffer(binding) })
        });
        let entries: Vec<_> = entries.collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &interface.layout, entries: &entries };
        if self.0.len() >= MAX_BIND_GROUPS {
            self.0.clear();
        }
        self.0.insert(key, device.create_bind_group(&descriptor));
    }

    /// Drops the bind groups that keep these buffers alive.
    pub fn purge(&mut self, mut buffers: Vec<u64>) {
        buffers.sort_unstable();
        self.0.retain(|key, _| key[1..].iter().all(|(buffer, _)| buffers.binary_search(buffer).is_err()));
    }
}
