//! The allocations of `cl_intel_unified_shared_memory`. Its commands are in `enqueue::pointers`.

use std::ffi::c_void;

use opencl_sys::*;
use wgcl::internal::Residence;
use wgcl::{Code, Result, ensure};

use crate::allocations::Description;
use crate::call::{Answer, Reply, allocation, query, status, unknown_query};
use crate::context::Context;
use crate::device::{BASE_ALIGNMENT, Device};
use crate::handle::Id;
use crate::kernel::Kernel;
use crate::pointer::{HostPointer, In, Out};
use crate::svm::set_pointer;

const PLACEMENT: cl_mem_alloc_flags_intel =
    CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

/// The flags among the properties. They are hints, which change nothing here.
fn flags_of(
    properties: In<cl_mem_properties_intel>,
    kind: cl_unified_shared_memory_type_intel,
) -> Result<cl_mem_alloc_flags_intel> {
    let properties = properties.properties();
    let is_known = matches!(properties[..], [] | [0] | [CL_MEM_ALLOC_FLAGS_INTEL, _, 0]);
    ensure!(is_known, INVALID_PROPERTY, "the only property is CL_MEM_ALLOC_FLAGS_INTEL, but these are {properties:x?}");
    let flags = properties.get(1).copied().unwrap_or(0);
    let allowed = CL_MEM_ALLOC_WRITE_COMBINED_INTEL | if kind == CL_MEM_TYPE_SHARED_INTEL { PLACEMENT } else { 0 };
    let is_valid = flags & !allowed == 0 && flags & PLACEMENT != PLACEMENT;
    ensure!(is_valid, INVALID_PROPERTY, "the allocation flags {flags:#x} are unknown or contradict each other");
    Ok(flags)
}

fn allocate(
    context: Id<Context>,
    device: Id<Device>,
    kind: cl_unified_shared_memory_type_intel,
    properties: In<cl_mem_properties_intel>,
    size: usize,
    align: cl_uint,
) -> Result<*mut c_void> {
    let (context, is_on_device) = (context.get()?, kind == CL_MEM_TYPE_DEVICE_INTEL);
    if is_on_device || !device.is_null() {
        context.device(device)?;
    }
    ensure!(
        align.count_ones() <= 1 && align as usize <= BASE_ALIGNMENT,
        INVALID_VALUE,
        "the alignment is {align}, but must be 0 or a power of two up to {BASE_ALIGNMENT}"
    );
    let description = Description { kind, device, flags: flags_of(properties, kind)? };
    context.allocate(size, align, if is_on_device { Residence::Device } else { Residence::Host }, description)
}

pub extern "system" fn clHostMemAllocINTEL(
    id: Id<Context>,
    properties: In<cl_mem_properties_intel>,
    size: usize,
    align: cl_uint,
    code: Out<cl_int>,
) -> *mut c_void {
    allocation("clHostMemAllocINTEL", id, code, || {
        allocate(id, Id::NULL, CL_MEM_TYPE_HOST_INTEL, properties, size, align)
    })
}

pub extern "system" fn clDeviceMemAllocINTEL(
    id: Id<Context>,
    device: Id<Device>,
    properties: In<cl_mem_properties_intel>,
    size: usize,
    align: cl_uint,
    code: Out<cl_int>,
) -> *mut c_void {
    allocation("clDeviceMemAllocINTEL", id, code, || {
        allocate(id, device, CL_MEM_TYPE_DEVICE_INTEL, properties, size, align)
    })
}

pub extern "system" fn clSharedMemAllocINTEL(
    id: Id<Context>,
    device: Id<Device>,
    properties: In<cl_mem_properties_intel>,
    size: usize,
    align: cl_uint,
    code: Out<cl_int>,
) -> *mut c_void {
    allocation("clSharedMemAllocINTEL", id, code, || {
        allocate(id, device, CL_MEM_TYPE_SHARED_INTEL, properties, size, align)
    })
}

pub extern "system" fn clMemFreeINTEL(id: Id<Context>, pointer: HostPointer) -> cl_int {
    status("clMemFreeINTEL", id, || id.get()?.free(pointer.address()))
}

/// It has no need to wait: memory is not reused until the commands that were enqueued before its release are over.
pub extern "system" fn clMemBlockingFreeINTEL(id: Id<Context>, pointer: HostPointer) -> cl_int {
    status("clMemBlockingFreeINTEL", id, || id.get()?.free(pointer.address()))
}

pub extern "system" fn clGetMemAllocInfoINTEL(
    id: Id<Context>,
    pointer: HostPointer,
    name: cl_mem_info_intel,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetMemAllocInfoINTEL", id, Reply(room, value, size), || -> Result<Answer> {
        let context = id.get()?;
        let memory = context.find(pointer).map(|(memory, _)| memory);
        let description = memory.as_ref().map_or(Description::UNKNOWN, |memory| context.describe(memory));
        let memory = memory.filter(|_| description.kind != CL_MEM_TYPE_UNKNOWN_INTEL);
        Ok(match name {
            CL_MEM_ALLOC_TYPE_INTEL => description.kind.into(),
            CL_MEM_ALLOC_BASE_PTR_INTEL => memory.map_or(0, |memory| memory.address() as usize).into(),
            CL_MEM_ALLOC_SIZE_INTEL => memory.map_or(0, |memory| memory.size() as usize).into(),
            CL_MEM_ALLOC_DEVICE_INTEL => description.device.into(),
            _ if cl_mem_properties_intel::from(name) == CL_MEM_ALLOC_FLAGS_INTEL => description.flags.into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

pub extern "system" fn clSetKernelArgMemPointerINTEL(id: Id<Kernel>, index: cl_uint, pointer: HostPointer) -> cl_int {
    set_pointer("clSetKernelArgMemPointerINTEL", id, index, pointer.address() as u64, Code::INVALID_ARG_VALUE)
}
