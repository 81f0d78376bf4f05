//! Surviving a driver that cannot compile a shader.
//!
//! wgpu loses the device on any error from `vkCreateComputePipelines`, though Vulkan leaves it usable. So the device's
//! function table points here, and the error goes to our caller while wgpu gets a null pipeline, which it only destroys.

use std::cell::Cell;
use std::ffi::{CStr, c_void};

use ash::vk::{self, Handle};
use parking_lot::Mutex;

/// The driver's own function for each device. A destroyed device's entry stays until its handle is reused.
static ORIGINALS: Mutex<Vec<(u64, vk::PFN_vkCreateComputePipelines)>> = Mutex::new(Vec::new());

thread_local! {
    /// Set while this thread is in [`catch_compile_error`]: the result so far.
    static CAUGHT: Cell<Option<vk::Result>> = const { Cell::new(None) };
}

/// Runs `create`, which makes one compute pipeline and must not use it if an error comes back. For tests, `fail`
/// takes the place of a driver that gives up.
pub(crate) fn catch_compile_error<T>(fail: bool, create: impl FnOnce() -> T) -> Result<T, String> {
    CAUGHT.set(Some(if fail { vk::Result::ERROR_UNKNOWN } else { vk::Result::SUCCESS }));
    let created = create();
    match CAUGHT.take() {
        Some(vk::Result::SUCCESS) | None => Ok(created),
        Some(error) => Err(format!("its compiler failed with VK_{error:?}")),
    }
}

/// The same device, with [`create_compute_pipelines`] in its function table.
pub(super) fn intercept(instance: &ash::Instance, device: &ash::Device) -> ash::Device {
    let handle = device.handle();
    let mut originals = ORIGINALS.lock();
    originals.retain(|&(known, _)| known != handle.as_raw());
    originals.push((handle.as_raw(), device.fp_v1_0().create_compute_pipelines));
    let load = |name: &CStr| -> *const c_void {
        if name == c"vkCreateComputePipelines" {
            return create_compute_pipelines as vk::PFN_vkCreateComputePipelines as _;
        }
        // SAFETY: the device belongs to this instance, and the name is a C string.
        unsafe { instance.get_device_proc_addr(handle, name.as_ptr()) }.map_or(std::ptr::null(), |found| found as _)
    };
    // SAFETY: each name gets the device's own function, or one of the same type.
    unsafe { ash::Device::load_with(load, handle) }
}

unsafe extern "system" fn create_compute_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    let original = ORIGINALS.lock().iter().find(|&&(known, _)| known == device.as_raw()).copied();
    let Some((_, original)) = original else { return vk::Result::ERROR_UNKNOWN };
    let caught = CAUGHT.try_with(Cell::get).ok().flatten();
    let result = match caught {
        // SAFETY: the arguments are the caller's own.
        None | Some(vk::Result::SUCCESS) => unsafe { original(device, cache, count, infos, allocator, pipelines) },
        Some(injected) => injected,
    };
    if caught.is_none() || count != 1 || matches!(result, vk::Result::SUCCESS | vk::Result::ERROR_DEVICE_LOST) {
        return result;
    }
    CAUGHT.set(Some(result));
    // SAFETY: the caller has room for one pipeline.
    unsafe { pipelines.write(vk::Pipeline::null()) };
    vk::Result::SUCCESS
}
