//! Submitting without the binary semaphores by which wgpu chains each submission to the one before.
//!
//! They cost NVIDIA's GPU about 3 microseconds each time. Nothing here needs them: barriers order every use of
//! a resource across submissions too, a timeline semaphore's signal waits for all earlier work, and we present nothing.

use std::slice;

use ash::vk;
use smallvec::SmallVec;

use super::commands;
use super::intercept::Originals;

pub(super) static ORIGINALS: Originals<vk::PFN_vkQueueSubmit> = Originals::new();

/// What wgpu gives as the value of a binary semaphore.
const BINARY: u64 = u64::MAX;

/// The submission must signal a timeline semaphore and wait for none, as all of wgpu's do on a device that has them.
pub(super) unsafe extern "system" fn queue_submit(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the pointers and their counts are the caller's own, and each structure begins with its type.
    unsafe {
        let (Some(original), [info]) = (ORIGINALS.get(queue), slice::from_raw_parts(infos, count as usize)) else {
            return vk::Result::ERROR_DEVICE_LOST;
        };
        let buffers: SmallVec<[_; 8]> = match info.command_buffer_count {
            0 => SmallVec::new(),
            count => commands::begun(slice::from_raw_parts(info.p_command_buffers, count as usize)),
        };
        let info = &info.command_buffers(&buffers);
        let next = info.p_next.cast::<vk::BaseInStructure>().as_ref();
        if next.is_none_or(|next| next.s_type != vk::StructureType::TIMELINE_SEMAPHORE_SUBMIT_INFO) {
            // Without timeline semaphores, the chain stays.
            return original(queue, 1, info, fence);
        }
        let timeline = &*info.p_next.cast::<vk::TimelineSemaphoreSubmitInfo>();
        let semaphores = slice::from_raw_parts(info.p_signal_semaphores, info.signal_semaphore_count as usize);
        let values = slice::from_raw_parts(timeline.p_signal_semaphore_values, semaphores.len());
        let (semaphores, values): (SmallVec<[vk::Semaphore; 2]>, SmallVec<[u64; 2]>) =
            semaphores.iter().copied().zip(values.iter().copied()).filter(|&(_, value)| value != BINARY).unzip();
        let mut timeline = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
        let info = vk::SubmitInfo { p_next: std::ptr::null(), wait_semaphore_count: 0, ..*info };
        original(queue, 1, &info.signal_semaphores(&semaphores).push_next(&mut timeline), fence)
    }
}
