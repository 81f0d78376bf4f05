//! Commands on buffers.

use std::ffi::c_void;

use opencl_sys::*;
use wgcl::internal::{HostSpan, Layout};
use wgcl::{Command, Region, Result, ensure, error};

use super::{EventArgs, enqueue, enqueue_map};
use crate::event::Event;
use crate::handle::Id;
use crate::memory::Mem;
use crate::pointer::{HostPointer, In, Out};
use crate::queue::Queue;

/// A rectangle as a call gives it: its origin, and its row and slice pitch.
struct Rect(In<[usize; 3]>, usize, usize);

impl Rect {
    fn numbers(&self, size: In<[usize; 3]>) -> Result<([u64; 3], [u64; 3], [u64; 2])> {
        let wide = |numbers: [usize; 3]| numbers.map(|number| number as u64);
        Ok((wide(self.0.required("an origin")?), wide(size.required("the region")?), [self.1 as u64, self.2 as u64]))
    }

    fn in_buffer<'a>(&self, mem: &'a Mem, size: In<[usize; 3]>) -> Result<Region<'a>> {
        let (origin, extent, pitches) = self.numbers(size)?;
        mem.buffer()?.rect(origin, extent, pitches)
    }

    fn on_host(&self, pointer: HostPointer, size: In<[usize; 3]>) -> Result<(HostSpan, Layout)> {
        let (origin, extent, pitches) = self.numbers(size)?;
        let (layout, end) = Region::lay_out(origin, extent, pitches)?;
        Ok((pointer.span(end)?, layout))
    }
}

fn range(mem: &Mem, offset: usize, size: usize) -> Result<Region<'_>> {
    mem.buffer()?.range(offset as u64, size as u64)
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueReadBuffer(
    queue: Id<Queue>,
    buffer: Id<Mem>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueReadBuffer", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(buffer)?;
        let (region, allocation) = (range(&mem, offset, size)?, call.on_device(pointer, size)?);
        let command = match &allocation {
            Some(allocation) => Command::copy(region, allocation.whole()),
            None => Command::download(region, pointer.span(size as u64)?, Layout::linear(0)),
        };
        call.send_blocking(CL_COMMAND_READ_BUFFER, command, blocking)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueWriteBuffer(
    queue: Id<Queue>,
    buffer: Id<Mem>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueWriteBuffer", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(buffer)?;
        let (region, allocation) = (range(&mem, offset, size)?, call.on_device(pointer, size)?);
        let command = match &allocation {
            Some(allocation) => Command::copy(allocation.whole(), region),
            None => Command::upload(region, pointer.span(size as u64)?, Layout::linear(0)),
        };
        call.send_blocking(CL_COMMAND_WRITE_BUFFER, command, blocking)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueReadBufferRect(
    queue: Id<Queue>,
    buffer: Id<Mem>,
    blocking: cl_bool,
    origin: In<[usize; 3]>,
    host_origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueReadBufferRect", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(buffer)?;
        let region = Rect(origin, row_pitch, slice_pitch).in_buffer(&mem, size)?;
        let (host, layout) = Rect(host_origin, host_row_pitch, host_slice_pitch).on_host(pointer, size)?;
        call.send_blocking(CL_COMMAND_READ_BUFFER_RECT, Command::download(region, host, layout), blocking)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueWriteBufferRect(
    queue: Id<Queue>,
    buffer: Id<Mem>,
    blocking: cl_bool,
    origin: In<[usize; 3]>,
    host_origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueWriteBufferRect", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(buffer)?;
        let region = Rect(origin, row_pitch, slice_pitch).in_buffer(&mem, size)?;
        let (host, layout) = Rect(host_origin, host_row_pitch, host_slice_pitch).on_host(pointer, size)?;
        call.send_blocking(CL_COMMAND_WRITE_BUFFER_RECT, Command::upload(region, host, layout), blocking)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueCopyBuffer(
    queue: Id<Queue>,
    from: Id<Mem>,
    to: Id<Mem>,
    from_offset: usize,
    to_offset: usize,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueCopyBuffer", queue, EventArgs(waits, wait_list, event), |call| {
        let (from, to) = (call.mem(from)?, call.mem(to)?);
        call.send(CL_COMMAND_COPY_BUFFER, Command::copy(range(&from, from_offset, size)?, range(&to, to_offset, size)?))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueCopyBufferRect(
    queue: Id<Queue>,
    from: Id<Mem>,
    to: Id<Mem>,
    from_origin: In<[usize; 3]>,
    to_origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    from_row_pitch: usize,
    from_slice_pitch: usize,
    to_row_pitch: usize,
    to_slice_pitch: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueCopyBufferRect", queue, EventArgs(waits, wait_list, event), |call| {
        let (from, to) = (call.mem(from)?, call.mem(to)?);
        let source = Rect(from_origin, from_row_pitch, from_slice_pitch).in_buffer(&from, size)?;
        let target = Rect(to_origin, to_row_pitch, to_slice_pitch).in_buffer(&to, size)?;
        let (ours, theirs) = (source.layout(), target.layout());
        let alike = ours.row_pitch == theirs.row_pitch || ours.slice_pitch == theirs.slice_pitch;
        ensure!(from.id() != to.id() || alike, INVALID_VALUE, "a copy within one buffer cannot change both pitches");
        call.send(CL_COMMAND_COPY_BUFFER_RECT, Command::copy(source, target))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueFillBuffer(
    queue: Id<Queue>,
    buffer: Id<Mem>,
    pattern: In<u8>,
    pattern_size: usize,
    offset: usize,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueFillBuffer", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(buffer)?;
        ensure!(pattern_size <= 128, INVALID_VALUE, "a pattern has at most 128 bytes, not {pattern_size}");
        let pattern = pattern.items(pattern_size).ok_or_else(|| error!(INVALID_VALUE, "the pattern is null"))?;
        call.send(CL_COMMAND_FILL_BUFFER, Command::fill_bytes(range(&mem, offset, size)?, pattern))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueMapBuffer(
    queue: Id<Queue>,
    buffer: Id<Mem>,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
    code: Out<cl_int>,
) -> *mut c_void {
    enqueue_map("clEnqueueMapBuffer", queue, EventArgs(waits, wait_list, event), code, |call| {
        let mem = call.mem(buffer)?;
        call.map(CL_COMMAND_MAP_BUFFER, &mem.memory, range(&mem, offset, size)?, None, flags, blocking)
    })
}
