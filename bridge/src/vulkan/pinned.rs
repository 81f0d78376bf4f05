//! Staging memory that stays mapped, and that shaders can reach.
//!
//! wgpu's own must be mapped anew for each batch, and only a copy can reach it, which ends the compute pass.

use std::ptr::NonNull;

use wgpu::hal::api::Vulkan;
use wgpu::hal::{self, Device as _};
use wgpu::{BufferUsages, BufferUses, MapMode, WriteOnly};

/// The bytes of a pinned buffer. They are valid for as long as the buffer is.
pub(crate) struct Pinned(NonNull<[u8]>);

// SAFETY: it is the only pointer to its bytes, like a `Box`.
unsafe impl Send for Pinned {}

impl Pinned {
    /// Memory for reading lies in the host's RAM, and memory for writing in the GPU's if the host can reach that.
    pub fn create(device: &wgpu::Device, size: u64, mode: MapMode) -> Option<(wgpu::Buffer, Self)> {
        let mapping = if mode == MapMode::Read { BufferUses::MAP_READ } else { BufferUses::MAP_WRITE };
        let usage = mapping | BufferUses::COPY_SRC | BufferUses::COPY_DST | BufferUses::STORAGE_READ_WRITE;
        let below = hal::BufferDescriptor { label: None, size, usage, memory_flags: hal::MemoryFlags::empty() };
        let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST | BufferUsages::STORAGE;
        let above = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        // SAFETY: the buffer is made, mapped and zeroed on this device, and then has one owner. Vulkan lets the GPU use
        // mapped memory, and coherent memory needs no flushing.
        unsafe {
            let vulkan = device.as_hal::<Vulkan>()?;
            let (raw, _) = vulkan.create_buffer(&below).ok()?;
            let Some(mapping) = vulkan.map_buffer(&raw, 0..size).ok().filter(|mapping| mapping.is_coherent) else {
                vulkan.destroy_buffer(raw);
                return None;
            };
            mapping.ptr.write_bytes(0, size as usize);
            let bytes = NonNull::slice_from_raw_parts(mapping.ptr, size as usize);
            Some((device.create_buffer_from_hal::<Vulkan>(raw, &above), Self(bytes)))
        }
    }

    /// # Safety
    /// The buffer must be alive, and no submitted work may be writing it.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    /// The buffer must be alive, and no submitted work may be reading it.
    pub unsafe fn bytes_mut(&mut self) -> WriteOnly<'_, [u8]> {
        // SAFETY: the caller's promise, and the borrow is exclusive.
        unsafe { WriteOnly::new(self.0) }
    }
}
