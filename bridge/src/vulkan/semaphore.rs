//! A semaphore of our own, on which a waiting thread sees a batch end before wgpu has cleaned up after it.
//!
//! wgpu then cleans up after the next submission, while the GPU works.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use wgpu::hal::api::Vulkan;

pub(crate) struct TimelineSemaphore {
    semaphore: vk::Semaphore,
    /// The last serial that the GPU was asked to signal.
    requested: AtomicU64,
    raw_device: ash::Device,
    /// Keeps the raw device alive.
    _device: wgpu::Device,
}

impl TimelineSemaphore {
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        // wgpu turns timeline semaphores off on some integrated GPUs.
        if !matches!(device.adapter_info().device_type, wgpu::DeviceType::DiscreteGpu | wgpu::DeviceType::Cpu) {
            return None;
        }
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let description = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: the device is not destroyed, and Vulkan 1.2 has timeline semaphores, which wgpu enables.
        unsafe {
            let vulkan = device.as_hal::<Vulkan>()?;
            let (instance, raw_device) = (vulkan.shared_instance(), vulkan.raw_device().clone());
            let properties = instance.raw_instance().get_physical_device_properties(vulkan.raw_physical_device());
            if properties.api_version.min(instance.instance_api_version()) < vk::API_VERSION_1_2 {
                return None;
            }
            let semaphore = raw_device.create_semaphore(&description, None).ok()?;
            Some(Self { semaphore, requested: AtomicU64::new(0), raw_device, _device: device.clone() })
        }
    }

    /// Serials must grow.
    pub fn signal_after_next_submission(&self, queue: &wgpu::Queue, serial: u64) {
        // SAFETY: the queue is not destroyed, and `drop` spares a semaphore that has yet to be signalled.
        if let Some(vulkan) = unsafe { queue.as_hal::<Vulkan>() } {
            self.requested.store(serial, Ordering::Release);
            vulkan.add_signal_semaphore(self.semaphore, Some(serial));
        }
    }

    /// Whether some batch that was submitted has yet to end.
    pub fn is_pending(&self) -> bool {
        self.last_signalled().is_some_and(|serial| serial < self.requested.load(Ordering::Acquire))
    }

    /// The serial of the last batch that has ended, or `None` if the device is lost.
    pub fn last_signalled(&self) -> Option<u64> {
        // SAFETY: the semaphore and its device live as long as `self`.
        let signalled = unsafe { self.raw_device.get_semaphore_counter_value(self.semaphore) };
        signalled.ok().filter(|&serial| serial <= self.requested.load(Ordering::Acquire))
    }
}

impl Drop for TimelineSemaphore {
    fn drop(&mut self) {
        // Otherwise it goes with the device.
        if self.last_signalled() == Some(*self.requested.get_mut()) {
            // SAFETY: no submission uses the semaphore any longer.
            unsafe { self.raw_device.destroy_semaphore(self.semaphore, None) };
        }
    }
}
