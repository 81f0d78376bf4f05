//! Stands in for this module on systems without Vulkan.

use wgpu::{Adapter, Buffer, Device, DeviceDescriptor, MapMode, Queue, WriteOnly};

use crate::Hardware;

pub(crate) fn open(_: &Adapter, _: &DeviceDescriptor, _: bool) -> Option<(Device, Queue)> {
    None
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn open_and_close_device(_: &Device) {}

pub(crate) fn is_streamlined(_: &wgpu::AdapterInfo) -> bool {
    false
}

pub(crate) fn with_barriers<T>(_: Vec<bool>, record: impl FnOnce() -> T) -> T {
    record()
}

pub(crate) fn catch_compile_error<T>(_: bool, create: impl FnOnce() -> T) -> Result<T, String> {
    Ok(create())
}

pub(crate) fn create_dedicated_buffer(_: &Device, _: u64) -> Option<Buffer> {
    None
}

pub(crate) fn describe(_: &Adapter) -> Option<Hardware> {
    None
}

pub(crate) fn has_robust_buffer_access2(_: &Adapter) -> bool {
    false
}

pub(crate) enum TimelineSemaphore {}

impl TimelineSemaphore {
    pub fn new(_: &Device) -> Option<Self> {
        None
    }

    pub fn signal_after_next_submission(&self, _: &Queue, _: u64) {}

    pub fn is_pending(&self) -> bool {
        match *self {}
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn last_signalled(&self) -> Option<u64> {
        match *self {}
    }
}

pub(crate) enum Pinned {}

impl Pinned {
    pub fn create(_: &Device, _: u64, _: MapMode) -> Option<(Buffer, Self)> {
        None
    }

    pub unsafe fn bytes(&self) -> &[u8] {
        match *self {}
    }

    pub unsafe fn bytes_mut(&mut self) -> WriteOnly<'_, [u8]> {
        match *self {}
    }
}
