//! The allocations that a program names by pointers: shared virtual memory and unified shared memory.

use std::collections::HashMap;
use std::ffi::c_void;

use opencl_sys::*;
use parking_lot::Mutex;
use wgcl::internal::{Memory, Residence};
use wgcl::{Result, error};

use crate::context::Context;
use crate::device::Device;
use crate::handle::Id;
use crate::pointer::HostPointer;

/// What `clGetMemAllocInfoINTEL` says of an allocation.
#[derive(Clone, Copy)]
pub struct Description {
    pub kind: cl_unified_shared_memory_type_intel,
    pub device: Id<Device>,
    pub flags: cl_mem_alloc_flags_intel,
}

impl Description {
    /// Shared virtual memory, or no allocation at all.
    pub const UNKNOWN: Self = Self { kind: CL_MEM_TYPE_UNKNOWN_INTEL, device: Id::NULL, flags: 0 };
}

/// The live allocations of a context, by their addresses.
#[derive(Default)]
pub struct Allocations(Mutex<HashMap<u64, (Memory, Description)>>);

impl Context {
    pub fn allocate(
        &self,
        size: usize,
        align: cl_uint,
        residence: Residence,
        description: Description,
    ) -> Result<*mut c_void> {
        let memory = Memory::allocate(&self.context, size as u64, align.max(1).into(), residence)?;
        let (address, host) = (memory.address(), memory.host_span());
        self.allocations.0.lock().insert(address, (memory, description));
        Ok(host.map_or(std::ptr::without_provenance_mut(address as usize), |host| host.as_ptr().cast()))
    }

    /// Commands that have been enqueued may go on using the memory. Null is no error.
    pub fn free(&self, address: usize) -> Result<()> {
        let freed = self.allocations.0.lock().remove(&(address as u64));
        let is_known = freed.is_some() || address == 0;
        is_known
            .then_some(())
            .ok_or_else(|| error!(INVALID_VALUE, "{address:#x} is not the start of a live allocation"))
    }

    /// The allocation that a pointer points into, and the pointer's offset there.
    pub fn find(&self, pointer: HostPointer) -> Option<(Memory, u64)> {
        Memory::at(&self.context, pointer.address() as u64).filter(|(memory, offset)| *offset < memory.size())
    }

    pub fn describe(&self, allocation: &Memory) -> Description {
        self.allocations
            .0
            .lock()
            .get(&allocation.address())
            .map_or(Description::UNKNOWN, |&(_, description)| description)
    }
}
