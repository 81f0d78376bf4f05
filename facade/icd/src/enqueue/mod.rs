//! Enqueueing: what all commands share, and those that move no memory.

pub mod buffer;
pub mod image;
pub mod pointers;

use std::ffi::c_void;

use opencl_sys::*;
use wgcl::internal::{Layout, MapMode, Memory};
use wgcl::{Code, Command, Error, NdRange, Region, Result, ensure, error};

use crate::call::status;
use crate::event::{self, Event, Events};
use crate::handle::{Handle, Id};
use crate::kernel::{self, Kernel};
use crate::memory::Mem;
use crate::pointer::{HostPointer, In, Out};
use crate::queue::Queue;

/// The last three arguments of an enqueue call: the wait list's length, the list, and where the event goes.
struct EventArgs(cl_uint, In<Id<Event>>, Out<Id<Event>>);

/// An enqueue call whose queue and wait list are valid.
struct Call {
    queue: Handle<Queue>,
    after: Events,
    event: Out<Id<Event>>,
}

fn enqueue(name: &'static str, id: Id<Queue>, events: EventArgs, body: impl FnOnce(&Call) -> Result<()>) -> cl_int {
    status(name, id, || {
        let (queue, EventArgs(count, list, event)) = (id.get()?, events);
        let after = list.optional_list(count, "the wait list").and_then(event::events);
        let after = after.map_err(|error| Error::new(Code::INVALID_EVENT_WAIT_LIST, error.message()))?;
        let is_ours = |event: &wgcl::Event| event.context() == queue.queue.context();
        ensure!(after.iter().all(is_ours), INVALID_CONTEXT, "an event in the wait list belongs to another context");
        body(&Call { queue, after, event })
    })
}

/// An enqueue call that returns the address of a map.
fn enqueue_map(
    name: &'static str,
    id: Id<Queue>,
    events: EventArgs,
    code: Out<cl_int>,
    body: impl FnOnce(&Call) -> Result<*mut u8>,
) -> *mut c_void {
    let mut mapped = std::ptr::null_mut();
    code.set(enqueue(name, id, events, |call| body(call).map(|pointer| mapped = pointer.cast())));
    mapped
}

fn is_toward_host(flags: cl_mem_migration_flags) -> Result<bool> {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure!(flags & !known == 0, INVALID_VALUE, "{flags:#x} is not a set of migration flags");
    Ok(flags & CL_MIGRATE_MEM_OBJECT_HOST != 0)
}

impl Call {
    fn mem(&self, id: Id<Mem>) -> Result<Handle<Mem>> {
        let mem = id.get()?;
        ensure!(
            mem.context.id() == self.queue.context.id(),
            INVALID_CONTEXT,
            "the memory object belongs to another context"
        );
        Ok(mem)
    }

    fn send(&self, kind: cl_command_type, command: Command) -> Result<()> {
        self.send_blocking(kind, command, CL_FALSE)
    }

    /// Clients such as pyopencl repeat a call that ran out of resources. The cause here is an earlier launch, so the
    /// second try would succeed and give them that launch's wrong results.
    fn without_retry(&self, error: Error) -> Error {
        let is_earlier = error.code() == Code::OUT_OF_RESOURCES && self.queue.queue.device().gpu().health().is_ok();
        if is_earlier { Error::new(Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, error.message()) } else { error }
    }

    fn send_blocking(&self, kind: cl_command_type, command: Command, blocking: cl_bool) -> Result<()> {
        let (queue, command, wants_event) = (&self.queue.queue, command.after(&self.after), !self.event.is_null());
        self.queue.note(kind);
        let event = match (blocking != CL_FALSE, wants_event) {
            (true, _) => queue.run(command, wants_event).map_err(|error| self.without_retry(error))?,
            (false, true) => queue.submit(command)?,
            (false, false) => return queue.enqueue(command),
        };
        if wants_event {
            self.event.set(Event::of_command(event, &self.queue, kind).id());
        }
        Ok(())
    }

    fn map(
        &self,
        kind: cl_command_type,
        memory: &Memory,
        region: Region,
        host_layout: Option<Layout>,
        flags: cl_map_flags,
        blocking: cl_bool,
    ) -> Result<*mut u8> {
        let (read, write) = (flags & CL_MAP_READ != 0, flags & CL_MAP_WRITE != 0);
        let mode = match flags {
            CL_MAP_WRITE_INVALIDATE_REGION => MapMode::Overwrite,
            CL_MAP_READ => MapMode::Read,
            _ if flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 => MapMode::Write,
            _ => return Err(error!(INVALID_VALUE, "the map flags {flags:#x} are unknown or contradict each other")),
        };
        memory.check_host_access(read, write)?;
        let (command, pointer) = Command::map(region, mode, host_layout)?;
        self.send_blocking(kind, command, blocking).inspect_err(|_| memory.cancel_map(pointer))?;
        Ok(pointer)
    }
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueNDRangeKernel(
    queue: Id<Queue>,
    kernel: Id<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueNDRangeKernel", queue, EventArgs(waits, wait_list, event), |call| {
        let (kernel, range) = (kernel.get()?, kernel::range(dimensions, offset, global, local)?);
        call.send(CL_COMMAND_NDRANGE_KERNEL, Command::launch(&kernel.kernel, range))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueTask(
    queue: Id<Queue>,
    kernel: Id<Kernel>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueTask", queue, EventArgs(waits, wait_list, event), |call| {
        call.send(CL_COMMAND_TASK, Command::launch(&kernel.get()?.kernel, NdRange::new([1]).local([1])))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueMarkerWithWaitList(
    queue: Id<Queue>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueMarkerWithWaitList", queue, EventArgs(waits, wait_list, event), |call| {
        call.send(CL_COMMAND_MARKER, Command::marker())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueBarrierWithWaitList(
    queue: Id<Queue>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueBarrierWithWaitList", queue, EventArgs(waits, wait_list, event), |call| {
        call.send(CL_COMMAND_BARRIER, Command::barrier())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueMarker(queue: Id<Queue>, event: Out<Id<Event>>) -> cl_int {
    enqueue("clEnqueueMarker", queue, EventArgs(0, In::NULL, event), |call| {
        ensure!(!event.is_null(), INVALID_VALUE, "the event is null");
        call.send(CL_COMMAND_MARKER, Command::marker())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueBarrier(queue: Id<Queue>) -> cl_int {
    enqueue("clEnqueueBarrier", queue, EventArgs(0, In::NULL, Out::NULL), |call| {
        call.send(CL_COMMAND_BARRIER, Command::barrier())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueWaitForEvents(queue: Id<Queue>, count: cl_uint, list: In<Id<Event>>) -> cl_int {
    status("clEnqueueWaitForEvents", queue, || {
        let (queue, after) = (queue.get()?, event::events(list.list(count, "the list of events")?)?);
        queue.queue.enqueue(Command::barrier().after(&after))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueUnmapMemObject(
    queue: Id<Queue>,
    mem: Id<Mem>,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueUnmapMemObject", queue, EventArgs(waits, wait_list, event), |call| {
        call.send(CL_COMMAND_UNMAP_MEM_OBJECT, Command::unmap(&call.mem(mem)?.memory, pointer.raw()))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueMigrateMemObjects(
    queue: Id<Queue>,
    count: cl_uint,
    list: In<Id<Mem>>,
    flags: cl_mem_migration_flags,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueMigrateMemObjects", queue, EventArgs(waits, wait_list, event), |call| {
        let mems: Vec<_> =
            list.list(count, "the list of memory objects")?.iter().map(|&id| call.mem(id)).collect::<Result<_>>()?;
        let memories: Vec<_> = mems.iter().map(|mem| &mem.memory).collect();
        call.send(CL_COMMAND_MIGRATE_MEM_OBJECTS, Command::migrate(&memories, is_toward_host(flags)?))
    })
}
