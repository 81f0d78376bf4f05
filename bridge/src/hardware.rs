//! Facts about an adapter that WebGPU does not give, and that programs size their work by.

/// What the driver says of its hardware, where it says anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hardware {
    /// The size of the largest heap of device memory.
    pub memory_bytes: Option<u64>,
    /// The number of multiprocessors or compute units.
    pub compute_units: Option<u32>,
}

#[cfg(any(windows, target_os = "linux", target_os = "android"))]
pub(crate) fn describe(adapter: &wgpu::Adapter) -> Hardware {
    use ash::vk;

    // SAFETY: the adapter is only asked for its properties.
    let Some(vulkan) = (unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }) else { return Hardware::default() };
    let (instance, device) = (vulkan.shared_instance().raw_instance(), vulkan.raw_physical_device());
    // SAFETY: the physical device belongs to this instance.
    let memory = unsafe { instance.get_physical_device_memory_properties(device) };
    let heaps =
        memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));

    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    let capabilities = vulkan.physical_device_capabilities();
    let has_query = capabilities.properties().api_version.min(vulkan.shared_instance().instance_api_version());
    let properties = vk::PhysicalDeviceProperties2::default();
    let query = if capabilities.supports_extension(ash::nv::shader_sm_builtins::NAME) {
        Some(properties.push_next(&mut nvidia))
    } else {
        capabilities.supports_extension(ash::amd::shader_core_properties2::NAME).then(|| properties.push_next(&mut amd))
    };
    if let Some(mut query) = query.filter(|_| has_query >= vk::API_VERSION_1_1) {
        // SAFETY: the call is part of Vulkan 1.1, and the chained structure's extension is supported.
        unsafe { instance.get_physical_device_properties2(device, &mut query) };
    }
    Hardware {
        memory_bytes: heaps.map(|heap| heap.size).max(),
        compute_units: Some(nvidia.shader_sm_count.max(amd.active_compute_unit_count)).filter(|&units| units > 0),
    }
}

#[cfg(not(any(windows, target_os = "linux", target_os = "android")))]
pub(crate) fn describe(_: &wgpu::Adapter) -> Hardware {
    Hardware::default()
}
