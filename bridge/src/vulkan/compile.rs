//! Surviving a driver that cannot compile a shader.
//!
//! wgpu loses the device on any error from `vkCreateComputePipelines`, though Vulkan leaves it usable. So the device's
//! function table points here, and the error goes to our caller while wgpu gets a null pipeline, which it only destroys.

use std::cell::Cell;

use ash::vk;

use super::intercept::Originals;

pub(super) static ORIGINALS: Originals<vk::PFN_vkCreateComputePipelines> = Originals::new();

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

pub(super) unsafe extern "system" fn create_compute_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    let Some(original) = ORIGINALS.get(device) else { return vk::Result::ERROR_UNKNOWN };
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
