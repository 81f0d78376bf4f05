//! Commands on memory that is named by pointers: shared virtual memory, unified shared memory, and the host's own.

use opencl_sys::*;
use wgcl::internal::{HostSpan, Layout, Memory, Residence};
use wgcl::{Command, Result, UserEvent, ensure, error};

use super::{Call, EventArgs, enqueue};
use crate::event::Event;
use crate::handle::Id;
use crate::pointer::{HostPointer, In, Out, UserData};
use crate::queue::Queue;

/// Frees the pointers of `clEnqueueSVMFree` in the driver's place.
type OnFree = extern "system" fn(Id<Queue>, cl_uint, *mut usize, UserData);

/// The bytes that a pointer and a size name.
enum Side {
    Device(Memory),
    Host(HostSpan),
}

impl Call {
    fn side(&self, pointer: HostPointer, size: usize) -> Result<Side> {
        ensure!(pointer.address() != 0, INVALID_VALUE, "a pointer is null");
        let Some((allocation, offset)) = self.queue.context.find(pointer) else {
            ensure!(
                size == 0 || !Memory::is_device_address(pointer.address() as u64),
                INVALID_VALUE,
                "{:#x} is a device's address, but lies in no live allocation of this context",
                pointer.address()
            );
            return pointer.span(size as u64).map(Side::Host);
        };
        let memory = allocation.slice(offset, size as u64)?;
        let on_host = memory.host_span().filter(|_| memory.residence() == Some(Residence::Host));
        Ok(on_host.map_or(Side::Device(memory), Side::Host))
    }

    /// The bytes that a pointer names, if only the device has them. SYCL gives such a pointer as a buffer's host side.
    pub(super) fn on_device(&self, pointer: HostPointer, size: usize) -> Result<Option<Memory>> {
        let found = Memory::is_device_address(pointer.address() as u64).then(|| self.queue.context.find(pointer));
        found.flatten().map(|(allocation, offset)| allocation.slice(offset, size as u64)).transpose()
    }

    fn copy(
        &self,
        kind: cl_command_type,
        blocking: cl_bool,
        to: HostPointer,
        from: HostPointer,
        size: usize,
    ) -> Result<()> {
        let sides = (self.side(from, size)?, self.side(to, size)?);
        let distance = from.address().abs_diff(to.address());
        ensure!(
            distance >= size,
            MEM_COPY_OVERLAP,
            "the source and the destination are {distance} bytes apart, but {size} long"
        );
        let command = match &sides {
            (Side::Device(from), Side::Device(to)) => Command::copy(from.whole(), to.whole()),
            (Side::Device(from), Side::Host(to)) => Command::download(from.whole(), to.clone(), Layout::linear(0)),
            (Side::Host(from), Side::Device(to)) => Command::upload(to.whole(), from.clone(), Layout::linear(0)),
            (Side::Host(from), Side::Host(to)) => Command::copy_on_host(from.clone(), to.clone()),
        };
        self.send_blocking(kind, command, blocking)
    }

    fn fill(
        &self,
        kind: cl_command_type,
        to: HostPointer,
        pattern: In<u8>,
        pattern_size: usize,
        size: usize,
    ) -> Result<()> {
        let is_valid = pattern_size.is_power_of_two() && pattern_size <= 128;
        ensure!(is_valid, INVALID_VALUE, "a pattern has 1, 2, 4 ... 128 bytes, not {pattern_size}");
        let pattern = pattern.items(pattern_size).ok_or_else(|| error!(INVALID_VALUE, "the pattern is null"))?;
        self.fill_with(kind, to, pattern, size)
    }

    fn fill_with(&self, kind: cl_command_type, to: HostPointer, pattern: &[u8], size: usize) -> Result<()> {
        let pattern_size = pattern.len();
        ensure!(
            (to.address() | size).is_multiple_of(pattern_size),
            INVALID_VALUE,
            "the address {:#x} and the size {size} must be multiples of the pattern's {pattern_size} bytes",
            to.address()
        );
        match self.side(to, size)? {
            Side::Device(memory) => self.send(kind, Command::fill_bytes(memory.whole(), pattern)),
            Side::Host(to) => self.send(kind, Command::fill_on_host(to, pattern)),
        }
    }

    /// Moves the allocations with these pointers and sizes. A size of 0 means all of one.
    fn migrate(
        &self,
        kind: cl_command_type,
        ranges: &[(HostPointer, usize)],
        flags: cl_mem_migration_flags,
    ) -> Result<()> {
        let mut memories = Vec::new();
        for &(pointer, size) in ranges {
            ensure!(pointer.address() != 0, INVALID_VALUE, "a pointer is null");
            let Some((allocation, offset)) = self.queue.context.find(pointer) else { continue };
            allocation.range(offset, size as u64)?;
            memories.extend((allocation.residence() != Some(Residence::Host)).then_some(allocation));
        }
        self.send(kind, Command::migrate(&Vec::from_iter(&memories), super::is_toward_host(flags)?))
    }

    /// The allocation in which a pointer lies, and its offset there; or `None` if the host reaches that memory anyway.
    fn mappable(&self, pointer: HostPointer) -> Result<Option<(Memory, u64)>> {
        let found = self.queue.context.find(pointer);
        match found.as_ref().and_then(|(allocation, _)| allocation.residence()) {
            Some(Residence::Mapped) => Ok(found),
            Some(Residence::Host) => Ok(None),
            _ => {
                Err(error!(INVALID_VALUE, "{:#x} lies in no shared virtual memory of this context", pointer.address()))
            }
        }
    }
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueSVMMemcpy(
    queue: Id<Queue>,
    blocking: cl_bool,
    to: HostPointer,
    from: HostPointer,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueSVMMemcpy", queue, EventArgs(waits, wait_list, event), |call| {
        call.copy(CL_COMMAND_SVM_MEMCPY, blocking, to, from, size)
    })
}

pub extern "system" fn clEnqueueMemcpyINTEL(
    queue: Id<Queue>,
    blocking: cl_bool,
    to: HostPointer,
    from: HostPointer,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueMemcpyINTEL", queue, EventArgs(waits, wait_list, event), |call| {
        call.copy(CL_COMMAND_MEMCPY_INTEL, blocking, to, from, size)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueSVMMemFill(
    queue: Id<Queue>,
    to: HostPointer,
    pattern: In<u8>,
    pattern_size: usize,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueSVMMemFill", queue, EventArgs(waits, wait_list, event), |call| {
        call.fill(CL_COMMAND_SVM_MEMFILL, to, pattern, pattern_size, size)
    })
}

pub extern "system" fn clEnqueueMemFillINTEL(
    queue: Id<Queue>,
    to: HostPointer,
    pattern: In<u8>,
    pattern_size: usize,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueMemFillINTEL", queue, EventArgs(waits, wait_list, event), |call| {
        call.fill(CL_COMMAND_MEMFILL_INTEL, to, pattern, pattern_size, size)
    })
}

pub extern "system" fn clEnqueueMemsetINTEL(
    queue: Id<Queue>,
    to: HostPointer,
    byte: cl_int,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueMemsetINTEL", queue, EventArgs(waits, wait_list, event), |call| {
        call.fill_with(CL_COMMAND_MEMFILL_INTEL, to, &[byte as u8], size)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueSVMMigrateMem(
    queue: Id<Queue>,
    count: cl_uint,
    pointers: In<HostPointer>,
    sizes: In<usize>,
    flags: cl_mem_migration_flags,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueSVMMigrateMem", queue, EventArgs(waits, wait_list, event), |call| {
        let (pointers, sizes) = (pointers.list(count, "the list of pointers")?, sizes.items(count as usize));
        let ranges: Vec<_> =
            (0..).zip(pointers).map(|(index, &pointer)| (pointer, sizes.map_or(0, |sizes| sizes[index]))).collect();
        call.migrate(CL_COMMAND_SVM_MIGRATE_MEM, &ranges, flags)
    })
}

pub extern "system" fn clEnqueueMigrateMemINTEL(
    queue: Id<Queue>,
    pointer: HostPointer,
    size: usize,
    flags: cl_mem_migration_flags,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueMigrateMemINTEL", queue, EventArgs(waits, wait_list, event), |call| {
        call.migrate(CL_COMMAND_MIGRATEMEM_INTEL, &[(pointer, size)], flags)
    })
}

pub extern "system" fn clEnqueueMemAdviseINTEL(
    queue: Id<Queue>,
    _pointer: HostPointer,
    _size: usize,
    advice: cl_mem_advice_intel,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueMemAdviseINTEL", queue, EventArgs(waits, wait_list, event), |call| {
        ensure!(advice == 0, INVALID_VALUE, "{advice:#x} is no advice that the device takes");
        call.send(CL_COMMAND_MEMADVISE_INTEL, Command::marker())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueSVMMap(
    queue: Id<Queue>,
    blocking: cl_bool,
    flags: cl_map_flags,
    pointer: HostPointer,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueSVMMap", queue, EventArgs(waits, wait_list, event), |call| match call.mappable(pointer)? {
        Some((memory, offset)) => {
            call.map(CL_COMMAND_SVM_MAP, &memory, memory.range(offset, size as u64)?, None, flags, blocking).map(drop)
        }
        None => call.send_blocking(CL_COMMAND_SVM_MAP, Command::marker(), blocking),
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueSVMUnmap(
    queue: Id<Queue>,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueSVMUnmap", queue, EventArgs(waits, wait_list, event), |call| match call.mappable(pointer)? {
        Some((memory, _)) => call.send(CL_COMMAND_SVM_UNMAP, Command::unmap(&memory, pointer.raw())),
        None => call.send(CL_COMMAND_SVM_UNMAP, Command::marker()),
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueSVMFree(
    queue: Id<Queue>,
    count: cl_uint,
    pointers: In<usize>,
    on_free: Option<OnFree>,
    data: UserData,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueSVMFree", queue, EventArgs(waits, wait_list, event), |call| {
        let mut pointers = pointers.optional_list(count, "the list of pointers")?.to_vec();
        let (handle, freed) = (call.queue.clone(), UserEvent::new(call.queue.queue.context()));
        let ready = handle.queue.submit(Command::marker().after(&call.after))?;
        // The command is over only once the pointers are freed.
        let after = [ready.clone(), freed.event().clone()].into_iter().collect();
        Call { queue: handle.clone(), after, event: call.event }.send(CL_COMMAND_SVM_FREE, Command::marker())?;
        ready.on_complete(move |result| {
            match on_free {
                _ if result.is_err() => {}
                Some(on_free) => on_free(handle.id(), count, pointers.as_mut_ptr(), data),
                None => pointers.iter().filter_map(|&pointer| handle.context.free(pointer).err()).for_each(|error| {
                    handle.context.context.report(&format!("clEnqueueSVMFree: {error}"));
                }),
            }
            drop(freed.complete());
        });
        Ok(())
    })
}
