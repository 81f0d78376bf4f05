//! Large buffers with an allocation of their own.
//!
//! On NVIDIA's driver, scattered reads of wgpu's own buffers take twice as long as those of a dedicated allocation, which
//! wgpu never asks for. They take 20 times as long or more once they span 4 GiB.

use ash::vk;
use wgpu::hal::api::Vulkan;

use crate::signals::STORAGE_USAGE;

/// Drivers allow as few as 4,096 allocations, and each is slow to make.
const MIN_BYTES: u64 = 32 << 20;
/// The size of NVIDIA's large pages.
const MIN_NVIDIA_BYTES: u64 = 2 << 20;

/// Buffers of this size can fill the device with half of the allocations that its driver allows.
fn min_bytes(properties: &vk::PhysicalDeviceProperties, memory: &vk::PhysicalDeviceMemoryProperties) -> u64 {
    if properties.vendor_id != crate::NVIDIA {
        return MIN_BYTES;
    }
    let local =
        memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let bytes: u64 = local.map(|heap| heap.size).sum();
    (2 * bytes / u64::from(properties.limits.max_memory_allocation_count.max(1))).clamp(MIN_NVIDIA_BYTES, MIN_BYTES)
}

/// A storage buffer that holds whatever its memory held before, so the caller must clear it.
pub(crate) fn create_dedicated_buffer(device: &wgpu::Device, size: u64) -> Option<wgpu::Buffer> {
    if size < MIN_NVIDIA_BYTES {
        return None;
    }
    // SAFETY: the device is not destroyed.
    let vulkan = unsafe { device.as_hal::<Vulkan>() }?;
    let (instance, physical, raw) = (vulkan.shared_instance(), vulkan.raw_physical_device(), vulkan.raw_device());
    // SAFETY: the physical device belongs to this instance.
    let (properties, memory) = unsafe {
        let instance = instance.raw_instance();
        (instance.get_physical_device_properties(physical), instance.get_physical_device_memory_properties(physical))
    };
    let version = properties.api_version.min(instance.instance_api_version());
    if version < vk::API_VERSION_1_1 || size < min_bytes(&properties, &memory) {
        return None;
    }
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER
        | vk::BufferUsageFlags::UNIFORM_BUFFER
        | vk::BufferUsageFlags::TRANSFER_SRC
        | vk::BufferUsageFlags::TRANSFER_DST;
    // SAFETY: dedicated allocations are part of Vulkan 1.1. The memory is made for this buffer alone, and both are
    // either freed here or handed to wgpu with the size and the usages that they have.
    unsafe {
        let buffer = raw.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None).ok()?;
        let needs = raw.get_buffer_memory_requirements(buffer);
        let allocate = |kind: u32| {
            let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            let memory = raw.allocate_memory(&info.push_next(&mut dedicated), None).ok()?;
            raw.bind_buffer_memory(buffer, memory, 0).inspect_err(|_| raw.free_memory(memory, None)).ok()?;
            Some(memory)
        };
        let Some(memory) = device_local_type(&memory, needs.memory_type_bits).and_then(allocate) else {
            raw.destroy_buffer(buffer, None);
            return None;
        };
        let below = wgpu::hal::vulkan::Buffer::from_raw_managed(buffer, memory, 0, needs.size);
        let above = wgpu::BufferDescriptor { label: None, size, usage: STORAGE_USAGE, mapped_at_creation: false };
        Some(device.create_buffer_from_hal::<Vulkan>(below, &above))
    }
}

/// Vulkan lists the plainer and the faster types first.
fn device_local_type(memory: &vk::PhysicalDeviceMemoryProperties, allowed: u32) -> Option<u32> {
    let is_local = |kind: &vk::MemoryType| kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL);
    (0..)
        .zip(memory.memory_types_as_slice())
        .find(|(index, kind)| allowed >> index & 1 == 1 && is_local(kind))
        .map(|found| found.0)
}
