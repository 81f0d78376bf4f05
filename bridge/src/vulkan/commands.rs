//! Recording with fewer barriers and fewer command buffers than wgpu uses.
//!
//! wgpu puts a barrier before each dispatch that writes a buffer, so no two overlap. It also precedes each pass, and
//! each submission, with a command buffer that mostly holds nothing but barriers. Each of these costs NVIDIA's GPU over
//! 2 microseconds.
//!
//! So a barrier on buffers is only noted, and becomes a barrier on all memory if a command follows that needs it. A
//! command buffer is begun by its first real command, and starts with such a barrier. One that was never begun is left
//! out of its submission. Every `vkCmd` function that wgpu calls for us must therefore be in [`replacement`].

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CStr, c_void};
use std::mem::{self, ManuallyDrop};
use std::slice;

use ash::vk::{self, CommandBuffer};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::intercept::Originals;

pub(super) static ORIGINALS: Originals<Functions> = Originals::new();
static BUFFERS: Mutex<FxHashMap<CommandBuffer, Buffer>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

thread_local! {
    /// Within [`with_barriers`]: whether each dispatch to come needs one. It has no destructor, since exit
    /// handlers may still launch kernels.
    static BARRIERS: RefCell<ManuallyDrop<VecDeque<bool>>> = const { RefCell::new(ManuallyDrop::new(VecDeque::new())) };
}

struct Buffer {
    pool: (vk::Device, vk::CommandPool),
    functions: Functions,
    /// `None` until its first real command.
    begun: Option<vk::Result>,
    owes_barrier: bool,
}

/// How a command relates to earlier ones.
#[derive(Clone, Copy)]
enum Kind {
    /// It reaches no buffer.
    State,
    /// It waits if wgpu asked for that.
    Action,
    Dispatch,
}

/// Runs `record`, in which wgpu records a dispatch for each of `barriers`. One with `false` may overlap all those since
/// the last with `true`, whatever wgpu thinks. A device that is not [streamlined](super::is_streamlined) ignores this.
pub(crate) fn with_barriers<T>(barriers: Vec<bool>, record: impl FnOnce() -> T) -> T {
    let count = barriers.len();
    BARRIERS.with_borrow_mut(|left| **left = barriers.into());
    let recorded = record();
    let left = BARRIERS.with_borrow_mut(|left| mem::take(&mut **left)).len();
    assert!(left == 0 || left == count, "wgpu left out a dispatch, so the barriers are misplaced");
    recorded
}

/// Leaves only the command buffers that hold something.
pub(super) fn begun<C: FromIterator<CommandBuffer>>(all: &[CommandBuffer]) -> C {
    let buffers = BUFFERS.lock();
    all.iter().copied().filter(|handle| buffers.get(handle).is_none_or(|buffer| buffer.begun.is_some())).collect()
}

/// Readies a command buffer for a command, and gives the driver's function for it. `None` if it cannot be begun.
///
/// # Safety
/// As for any `vkCmd` function.
unsafe fn prepare<F>(handle: CommandBuffer, kind: Kind, function: impl FnOnce(&Functions) -> F) -> Option<F> {
    let mut buffers = BUFFERS.lock();
    let Buffer { functions, begun, owes_barrier, .. } = buffers.get_mut(&handle)?;
    let begin = || {
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: wgpu asked for this earlier, with the same flags.
        unsafe { (functions.begin_command_buffer)(handle, &info) }
    };
    begun.get_or_insert_with(begin).result().ok()?;
    let waits = match kind {
        Kind::State => false,
        Kind::Action => mem::take(owes_barrier),
        Kind::Dispatch => BARRIERS.with_borrow_mut(|left| left.pop_front()).unwrap_or(true),
    };
    if waits {
        let stages = vk::PipelineStageFlags::COMPUTE_SHADER | vk::PipelineStageFlags::TRANSFER;
        let writes = vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE;
        let reads = vk::AccessFlags::SHADER_READ | vk::AccessFlags::UNIFORM_READ | vk::AccessFlags::TRANSFER_READ;
        let all = vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(reads | writes);
        let (flags, no_buffers, no_images) = (vk::DependencyFlags::empty(), std::ptr::null(), std::ptr::null());
        // SAFETY: the command buffer is recording, and every queue that computes has these stages.
        unsafe {
            (functions.cmd_pipeline_barrier)(handle, stages, stages, flags, 1, &all, 0, no_buffers, 0, no_images)
        };
    }
    Some(function(functions))
}

unsafe extern "system" fn allocate_command_buffers(
    device: vk::Device,
    info: *const vk::CommandBufferAllocateInfo<'_>,
    handles: *mut CommandBuffer,
) -> vk::Result {
    let Some(functions) = ORIGINALS.get(device) else { return vk::Result::ERROR_UNKNOWN };
    // SAFETY: the arguments are the caller's own, and a success fills in so many handles.
    unsafe {
        let result = (functions.allocate_command_buffers)(device, info, handles);
        if result == vk::Result::SUCCESS {
            let new = || Buffer { pool: (device, (*info).command_pool), functions, begun: None, owes_barrier: true };
            let handles = slice::from_raw_parts(handles, (*info).command_buffer_count as usize);
            BUFFERS.lock().extend(handles.iter().map(|&handle| (handle, new())));
        }
        result
    }
}

unsafe extern "system" fn destroy_command_pool(
    device: vk::Device,
    pool: vk::CommandPool,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    BUFFERS.lock().retain(|_, buffer| buffer.pool != (device, pool));
    if let Some(functions) = ORIGINALS.get(device) {
        // SAFETY: the arguments are the caller's own.
        unsafe { (functions.destroy_command_pool)(device, pool, allocator) };
    }
}

unsafe extern "system" fn begin_command_buffer(
    handle: CommandBuffer,
    _: *const vk::CommandBufferBeginInfo<'_>,
) -> vk::Result {
    let mut buffers = BUFFERS.lock();
    let Some(buffer) = buffers.get_mut(&handle) else { return vk::Result::ERROR_UNKNOWN };
    (buffer.begun, buffer.owes_barrier) = (None, true);
    vk::Result::SUCCESS
}

unsafe extern "system" fn end_command_buffer(handle: CommandBuffer) -> vk::Result {
    let found = BUFFERS.lock().get(&handle).and_then(|it| Some((it.begun?, it.functions.end_command_buffer)));
    match found {
        // SAFETY: the command buffer is recording.
        Some((vk::Result::SUCCESS, end)) => unsafe { end(handle) },
        Some((error, _)) => error,
        None => vk::Result::SUCCESS,
    }
}

unsafe extern "system" fn cmd_pipeline_barrier(
    handle: CommandBuffer,
    from: vk::PipelineStageFlags,
    to: vk::PipelineStageFlags,
    flags: vk::DependencyFlags,
    global_count: u32,
    globals: *const vk::MemoryBarrier<'_>,
    buffer_count: u32,
    buffers: *const vk::BufferMemoryBarrier<'_>,
    image_count: u32,
    images: *const vk::ImageMemoryBarrier<'_>,
) {
    if global_count == 0 && image_count == 0 && !to.contains(vk::PipelineStageFlags::HOST) {
        BUFFERS.lock().entry(handle).and_modify(|buffer| buffer.owes_barrier = true);
        return;
    }
    // SAFETY: the arguments are the caller's own.
    unsafe {
        if let Some(original) = prepare(handle, Kind::State, |functions| functions.cmd_pipeline_barrier) {
            original(handle, from, to, flags, global_count, globals, buffer_count, buffers, image_count, images);
        }
    }
}

/// Declares the table of the driver's functions, and a wrapper for each command.
macro_rules! functions {
    (
        replaced { $($own:ident: $own_type:ident = $own_name:literal,)* }
        wrapped { $($kind:ident $command:ident: $type:ident = $name:literal ($($arg:ident: $arg_type:ty),*),)* }
    ) => {
        /// The driver's own.
        #[derive(Clone, Copy)]
        pub(super) struct Functions {
            $($own: vk::$own_type,)*
            $($command: vk::$type,)*
        }

        impl Functions {
            pub fn of(all: &ash::DeviceFnV1_0) -> Self {
                Self { $($own: all.$own,)* $($command: all.$command,)* }
            }
        }

        /// Our function of this name.
        pub(super) fn replacement(name: &CStr) -> Option<*const c_void> {
            match name.to_bytes() {
                $($own_name => Some($own as vk::$own_type as _),)*
                $($name => Some($command as vk::$type as _),)*
                _ => None,
            }
        }

        $(unsafe extern "system" fn $command(handle: CommandBuffer, $($arg: $arg_type),*) {
            // SAFETY: the arguments are the caller's own.
            unsafe {
                if let Some(original) = prepare(handle, Kind::$kind, |functions| functions.$command) {
                    original(handle, $($arg),*);
                }
            }
        })*
    };
}

functions! {
    replaced {
        allocate_command_buffers: PFN_vkAllocateCommandBuffers = b"vkAllocateCommandBuffers",
        destroy_command_pool: PFN_vkDestroyCommandPool = b"vkDestroyCommandPool",
        begin_command_buffer: PFN_vkBeginCommandBuffer = b"vkBeginCommandBuffer",
        end_command_buffer: PFN_vkEndCommandBuffer = b"vkEndCommandBuffer",
        cmd_pipeline_barrier: PFN_vkCmdPipelineBarrier = b"vkCmdPipelineBarrier",
    }
    wrapped {
        State cmd_bind_pipeline: PFN_vkCmdBindPipeline = b"vkCmdBindPipeline"
            (point: vk::PipelineBindPoint, pipeline: vk::Pipeline),
        State cmd_bind_descriptor_sets: PFN_vkCmdBindDescriptorSets = b"vkCmdBindDescriptorSets"
            (point: vk::PipelineBindPoint, layout: vk::PipelineLayout, first: u32, count: u32,
                sets: *const vk::DescriptorSet, offset_count: u32, offsets: *const u32),
        State cmd_push_constants: PFN_vkCmdPushConstants = b"vkCmdPushConstants"
            (layout: vk::PipelineLayout, stages: vk::ShaderStageFlags, offset: u32, size: u32, values: *const c_void),
        State cmd_reset_query_pool: PFN_vkCmdResetQueryPool = b"vkCmdResetQueryPool"
            (pool: vk::QueryPool, first: u32, count: u32),
        State cmd_write_timestamp: PFN_vkCmdWriteTimestamp = b"vkCmdWriteTimestamp"
            (stage: vk::PipelineStageFlags, pool: vk::QueryPool, query: u32),
        Dispatch cmd_dispatch: PFN_vkCmdDispatch = b"vkCmdDispatch"
            (x: u32, y: u32, z: u32),
        Action cmd_copy_buffer: PFN_vkCmdCopyBuffer = b"vkCmdCopyBuffer"
            (from: vk::Buffer, to: vk::Buffer, count: u32, regions: *const vk::BufferCopy),
        Action cmd_copy_buffer_to_image: PFN_vkCmdCopyBufferToImage = b"vkCmdCopyBufferToImage"
            (from: vk::Buffer, to: vk::Image, layout: vk::ImageLayout, count: u32, regions: *const vk::BufferImageCopy),
        Action cmd_fill_buffer: PFN_vkCmdFillBuffer = b"vkCmdFillBuffer"
            (buffer: vk::Buffer, offset: u64, size: u64, word: u32),
        Action cmd_copy_query_pool_results: PFN_vkCmdCopyQueryPoolResults = b"vkCmdCopyQueryPoolResults"
            (pool: vk::QueryPool, first: u32, count: u32, to: vk::Buffer, offset: u64, stride: u64,
                flags: vk::QueryResultFlags),
    }
}
