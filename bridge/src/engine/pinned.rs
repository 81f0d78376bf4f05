//! Staging memory in the host's own RAM, which stays mapped.
//!
//! wgpu puts buffers that the host writes in a discrete GPU's memory, across the bus. Many threads together fill the
//! bus, but one thread writes there several times slower than to its own cache. So small uploads are staged in RAM,
//! from where the GPU fetches them. wgpu offers no such buffer, so it is made one layer down, on Vulkan only.

use std::ptr::NonNull;

use wgpu::WriteOnly;

/// The bytes of a pinned buffer. They are valid for as long as the buffer is.
pub(super) struct Pinned(NonNull<[u8]>);

// SAFETY: it is the only pointer to its bytes, like a `Box`.
unsafe impl Send for Pinned {}

impl Pinned {
    /// # Safety
    /// The buffer must be alive, and no submitted work may be reading it.
    pub unsafe fn bytes(&mut self) -> WriteOnly<'_, [u8]> {
        // SAFETY: the caller's promise, and the borrow is exclusive.
        unsafe { WriteOnly::new(self.0) }
    }
}

/// A source for copies, and its bytes; or `None` where there is no such thing, or no gain from it.
#[cfg(any(windows, target_os = "linux", target_os = "android"))]
pub(super) fn create(device: &wgpu::Device, size: u64) -> Option<(wgpu::Buffer, Pinned)> {
    use wgpu::hal::api::Vulkan;
    use wgpu::hal::{self, Device as _};

    if device.adapter_info().device_type == wgpu::DeviceType::IntegratedGpu {
        return None;
    }
    // Memory for reading is what lies in RAM.
    let usage = wgpu::BufferUses::MAP_READ | wgpu::BufferUses::COPY_SRC;
    let below = hal::BufferDescriptor { label: None, size, usage, memory_flags: hal::MemoryFlags::empty() };
    let above =
        wgpu::BufferDescriptor { label: None, size, usage: wgpu::BufferUsages::COPY_SRC, mapped_at_creation: false };
    // SAFETY: the buffer is made, mapped and zeroed on this device, and then has one owner. Vulkan lets the GPU read
    // mapped memory, and a submission sees all earlier writes to memory that is coherent.
    unsafe {
        let vulkan = device.as_hal::<Vulkan>()?;
        let (raw, _) = vulkan.create_buffer(&below).ok()?;
        let Some(mapping) = vulkan.map_buffer(&raw, 0..size).ok().filter(|mapping| mapping.is_coherent) else {
            vulkan.destroy_buffer(raw);
            return None;
        };
        mapping.ptr.write_bytes(0, size as usize);
        let bytes = NonNull::slice_from_raw_parts(mapping.ptr, size as usize);
        Some((device.create_buffer_from_hal::<Vulkan>(raw, &above), Pinned(bytes)))
    }
}

#[cfg(not(any(windows, target_os = "linux", target_os = "android")))]
pub(super) fn create(_: &wgpu::Device, _: u64) -> Option<(wgpu::Buffer, Pinned)> {
    None
}
