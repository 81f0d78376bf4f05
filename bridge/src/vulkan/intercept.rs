//! Puts functions of our own into a device's function table, between wgpu and the driver.

use std::ffi::{CStr, c_void};

use ash::vk::{self, Handle};
use parking_lot::Mutex;

use super::{commands, compile, submit};

/// The driver's own functions, by the handle that they take first. A destroyed handle's entry stays until it is reused.
pub(super) struct Originals<F>(Mutex<Vec<(u64, F)>>);

impl<F: Copy> Originals<F> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    fn set(&self, handle: impl Handle, original: F) {
        let (mut originals, handle) = (self.0.lock(), handle.as_raw());
        originals.retain(|&(known, _)| known != handle);
        originals.push((handle, original));
    }

    pub fn get(&self, handle: impl Handle) -> Option<F> {
        let handle = handle.as_raw();
        self.0.lock().iter().find(|&&(known, _)| known == handle).map(|&(_, original)| original)
    }
}

/// The same device, with [`compile`]'s function and, for a queue that is given, those of [`commands`] and [`submit`].
pub(super) fn intercept(instance: &ash::Instance, device: &ash::Device, queue: Option<vk::Queue>) -> ash::Device {
    let (handle, functions) = (device.handle(), device.fp_v1_0());
    compile::ORIGINALS.set(handle, functions.create_compute_pipelines);
    if let Some(queue) = queue {
        submit::ORIGINALS.set(queue, functions.queue_submit);
        commands::ORIGINALS.set(handle, commands::Functions::of(functions));
    }
    let load = |name: &CStr| -> *const c_void {
        if let Some(ours) = queue.and(commands::replacement(name)) {
            return ours;
        }
        match name.to_bytes() {
            b"vkCreateComputePipelines" => compile::create_compute_pipelines as vk::PFN_vkCreateComputePipelines as _,
            b"vkQueueSubmit" if queue.is_some() => submit::queue_submit as vk::PFN_vkQueueSubmit as _,
            // SAFETY: the device belongs to this instance, and the name is a C string.
            _ => unsafe { instance.get_device_proc_addr(handle, name.as_ptr()) }.map_or(std::ptr::null(), |it| it as _),
        }
    };
    // SAFETY: each name gets the device's own function, or one of the same type.
    unsafe { ash::Device::load_with(load, handle) }
}
