//! What wgpu does not offer, done one layer down. Each part is optional, and gives `None` on any other back end.

mod commands;
mod compile;
mod dedicated;
mod intercept;
mod pinned;
mod semaphore;
mod submit;

use ash::vk;
use wgpu::hal::api::Vulkan;

pub(crate) use self::commands::with_barriers;
pub(crate) use self::compile::catch_compile_error;
pub(crate) use self::dedicated::create_dedicated_buffer;
pub(crate) use self::pinned::Pinned;
pub(crate) use self::semaphore::TimelineSemaphore;
use crate::Hardware;
use crate::adapter::NVIDIA;

/// A wider dispatch would gain little, and the ends of dispatches are where a long launch can be cut.
const MAX_GROUPS_X: u32 = 1 << 20;

/// Whether [`commands`] and [`submit`] stand between wgpu and this adapter's driver. Their gain is measured on NVIDIA
/// alone. On a software adapter, the validation layer checks them.
pub(crate) fn is_streamlined(info: &wgpu::AdapterInfo) -> bool {
    info.backend == wgpu::Backend::Vulkan && (info.vendor == NVIDIA || info.device_type == wgpu::DeviceType::Cpu)
}

/// Opens a device as wgpu would, but with our choice of queue and with some functions of our own in place.
///
/// wgpu has one limit for the three sides of a dispatch, the least. With `wide_dispatches` it is that of x, and the
/// caller must keep the other two within the adapter's.
pub(crate) fn open(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
    wide_dispatches: bool,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    // SAFETY: the adapter is not destroyed.
    let vulkan = unsafe { adapter.as_hal::<Vulkan>() }?;
    let (instance, physical) = (vulkan.shared_instance().raw_instance(), vulkan.raw_physical_device());
    // SAFETY: the physical device belongs to this instance.
    let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
    // The round trip of a queue that cannot draw is a tenth shorter. That is measured on NVIDIA alone.
    let compute_only = families.iter().position(|family| {
        family.queue_flags & (vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS) == vk::QueueFlags::COMPUTE
            && family.timestamp_valid_bits == families[0].timestamp_valid_bits
    });
    let family = compute_only.filter(|_| adapter.get_info().vendor == NVIDIA).unwrap_or(0) as u32;

    let mut descriptor = descriptor.clone();
    if wide_dispatches {
        let width = vulkan.physical_device_capabilities().properties().limits.max_compute_work_group_count[0];
        let limit = &mut descriptor.required_limits.max_compute_workgroups_per_dimension;
        *limit = width.min(MAX_GROUPS_X).max(*limit);
    }
    let descriptor = &descriptor;
    let wgpu::DeviceDescriptor { required_features: features, required_limits: limits, memory_hints, .. } = descriptor;
    let extensions = vulkan.required_device_extensions(*features);
    let mut enabled = vulkan.physical_device_features(&extensions, *features);
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
    // SAFETY: the device has the extensions and features that wgpu asks for, and the limits are the driver's. The
    // queue does all that we ask: compute, copy and time.
    unsafe {
        let device = instance.create_device(physical, &enabled.add_to_device_create(info), None).ok()?;
        let queue = is_streamlined(&adapter.get_info()).then(|| device.get_device_queue(family, 0));
        let device = intercept::intercept(instance, &device, queue);
        let opened = vulkan.device_from_raw(device, None, &extensions, *features, limits, memory_hints, family, 0);
        adapter.create_device_from_hal(opened.ok()?, descriptor).ok()
    }
}

/// Makes another device on the same GPU, and destroys it at once.
pub(crate) fn open_and_close_device(beside: &wgpu::Device) {
    // SAFETY: the device is not destroyed.
    let Some(vulkan) = (unsafe { beside.as_hal::<Vulkan>() }) else { return };
    let (instance, physical) = (vulkan.shared_instance().raw_instance(), vulkan.raw_physical_device());
    let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(vulkan.queue_family_index());
    let queues = [queue.queue_priorities(&[1.0])];
    // SAFETY: the physical device belongs to this instance and has that queue, and nothing uses the new device.
    unsafe {
        if let Ok(device) =
            instance.create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)
        {
            device.destroy_device(None);
        }
    }
}

/// Whether wgpu will enable `robustBufferAccess2`, as it does wherever it keeps the extension and the driver has it.
pub(crate) fn has_robust_buffer_access2(adapter: &wgpu::Adapter) -> bool {
    // SAFETY: the adapter is only asked for its features.
    let Some(vulkan) = (unsafe { adapter.as_hal::<Vulkan>() }) else { return false };
    let (instance, capabilities) = (vulkan.shared_instance(), vulkan.physical_device_capabilities());
    let version = capabilities.properties().api_version.min(instance.instance_api_version());
    // wgpu hides the extension on drivers where it is broken.
    if version < vk::API_VERSION_1_1 || !capabilities.supports_extension(ash::ext::robustness2::NAME) {
        return false;
    }
    let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
    let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut robustness);
    // SAFETY: the call is part of Vulkan 1.1, and the chained structure's extension is supported.
    unsafe { instance.raw_instance().get_physical_device_features2(vulkan.raw_physical_device(), &mut query) };
    robustness.robust_buffer_access2 == vk::TRUE
}

pub(crate) fn describe(adapter: &wgpu::Adapter) -> Option<Hardware> {
    // SAFETY: the adapter is only asked for its properties.
    let vulkan = unsafe { adapter.as_hal::<Vulkan>() }?;
    let (instance, device) = (vulkan.shared_instance().raw_instance(), vulkan.raw_physical_device());
    // SAFETY: the physical device belongs to this instance.
    let memory = unsafe { instance.get_physical_device_memory_properties(device) };
    let heaps =
        memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));

    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    let capabilities = vulkan.physical_device_capabilities();
    let has_query = capabilities.properties().api_version.min(vulkan.shared_instance().instance_api_version());
    let mut ids = vk::PhysicalDeviceIDProperties::default();
    let properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
    let mut query = if capabilities.supports_extension(ash::nv::shader_sm_builtins::NAME) {
        properties.push_next(&mut nvidia)
    } else if capabilities.supports_extension(ash::amd::shader_core_properties2::NAME) {
        properties.push_next(&mut amd)
    } else {
        properties
    };
    if has_query >= vk::API_VERSION_1_1 {
        // SAFETY: the call is part of Vulkan 1.1, and the chained structure's extension is supported.
        unsafe { instance.get_physical_device_properties2(device, &mut query) };
    }
    Some(Hardware {
        memory_bytes: heaps.map(|heap| heap.size).max(),
        compute_units: Some(nvidia.shader_sm_count.max(amd.active_compute_unit_count)).filter(|&units| units > 0),
        uuid: Some(ids.device_uuid).filter(|uuid| *uuid != [0; 16]),
        luid: (ids.device_luid_valid == vk::TRUE).then_some((ids.device_luid, ids.device_node_mask)),
    })
}
