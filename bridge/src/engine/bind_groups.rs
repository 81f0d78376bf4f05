//! The cache of bind groups.

use std::num::NonZeroU64;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wgpu::BindingResource;

use crate::pipeline::Interface;
use crate::{Slot, SlotKind};

/// The cache starts afresh at this size.
const MAX_BIND_GROUPS: usize = 4096;

/// A buffer's id and the bytes of it that are bound.
pub(super) type ViewKey = (u64, u64);
/// The interface's id and the report's offset, then each storage's view and each texture's id.
pub(super) type GroupKey = SmallVec<[ViewKey; 12]>;

/// The start of a device buffer.
#[derive(Clone)]
pub(super) struct View {
    pub key: ViewKey,
    pub buffer: wgpu::Buffer,
}

/// What lies behind a [`GroupKey`].
pub(super) struct Resources<'a> {
    pub views: &'a [&'a View],
    pub textures: &'a [wgpu::TextureView],
    pub uniforms: Option<&'a wgpu::Buffer>,
    pub reports: Option<&'a wgpu::Buffer>,
}

#[derive(Default)]
pub(super) struct BindGroups {
    groups: FxHashMap<GroupKey, wgpu::BindGroup>,
    /// The one that clamps and the one that repeats, made at first use.
    samplers: [OnceLock<wgpu::Sampler>; 2],
}

impl BindGroups {
    pub fn get(&self, key: &GroupKey) -> Option<wgpu::BindGroup> {
        self.groups.get(key).cloned()
    }

    pub fn create(
        &mut self,
        device: &wgpu::Device,
        key: GroupKey,
        interface: &Interface,
        resources: Resources,
    ) -> wgpu::BindGroup {
        let mut views = resources.views.iter().map(|view| (&view.buffer, view.key.1));
        let mut buffer = |slot: &Slot| {
            let (buffer, size) = match slot.kind {
                SlotKind::ReadOnly | SlotKind::ReadWrite => views.next()?,
                SlotKind::Uniform(bytes) => (views.next()?.0, bytes.into()),
                SlotKind::Parameters => (resources.uniforms?, interface.uniform_bytes.into()),
                SlotKind::Report(bytes) => (resources.reports?, bytes.into()),
                SlotKind::Texture(_) | SlotKind::Sampler { .. } => return None,
            };
            let offset = if matches!(slot.kind, SlotKind::Report(_)) { key[0].1 } else { 0 };
            Some(wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) })
        };
        let bindings = || interface.slots.chunk_by(Slot::shares_binding);
        let buffers: Vec<SmallVec<[_; 1]>> =
            bindings().map(|slots| slots.iter().filter_map(&mut buffer).collect()).collect();
        let mut textures = resources.textures.iter().map(BindingResource::TextureView);
        let entries = bindings().zip(&buffers).filter_map(|(slots, buffers)| {
            let resource = match (slots[0].kind, &buffers[..]) {
                (SlotKind::Texture(_), _) => textures.next()?,
                (SlotKind::Sampler { repeats }, _) => BindingResource::Sampler(
                    self.samplers[usize::from(repeats)].get_or_init(|| linear_sampler(device, repeats)),
                ),
                (_, [buffer]) => BindingResource::Buffer(buffer.clone()),
                (_, buffers) => BindingResource::BufferArray(buffers),
            };
            Some(wgpu::BindGroupEntry { binding: slots[0].binding, resource })
        });
        let entries: Vec<_> = entries.collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &interface.layout, entries: &entries };
        if self.groups.len() >= MAX_BIND_GROUPS {
            self.groups.clear();
        }
        self.groups.entry(key).or_insert(device.create_bind_group(&descriptor)).clone()
    }

    /// Drops the bind groups that keep these buffers or textures alive.
    pub fn purge(&mut self, mut buffers: Vec<u64>) {
        buffers.sort_unstable();
        self.groups.retain(|key, _| key[1..].iter().all(|(buffer, _)| buffers.binary_search(buffer).is_err()));
    }
}

fn linear_sampler(device: &wgpu::Device, repeats: bool) -> wgpu::Sampler {
    let mode = if repeats { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: mode,
        address_mode_v: mode,
        address_mode_w: mode,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}
