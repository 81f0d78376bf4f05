//! The size of a GPU's memory on the back ends other than Vulkan. WebGPU does not give it.

#[cfg(windows)]
pub(crate) fn memory_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: the adapter is only asked for its description.
    let description = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>()?.raw_adapter().GetDesc2() }.ok()?;
    let is_discrete = adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
    let shared = if is_discrete { 0 } else { description.SharedSystemMemory };
    Some((description.DedicatedVideoMemory + shared) as u64).filter(|&bytes| bytes > 0)
}

#[cfg(target_vendor = "apple")]
pub(crate) fn memory_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    use objc2_metal::MTLDevice;
    // SAFETY: the adapter is only asked for a property.
    let metal = unsafe { adapter.as_hal::<wgpu::hal::api::Metal>() }?;
    Some(metal.raw_device().recommendedMaxWorkingSetSize()).filter(|&bytes| bytes > 0)
}

#[cfg(not(any(windows, target_vendor = "apple")))]
pub(crate) fn memory_bytes(_: &wgpu::Adapter) -> Option<u64> {
    None
}
