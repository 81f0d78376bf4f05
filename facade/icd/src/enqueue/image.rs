//! Commands on images.

use std::ffi::c_void;

use opencl_sys::*;
use wgcl::internal::{HostSpan, Layout};
use wgcl::{Command, Region, Result, Shape, ensure};

use super::{EventArgs, enqueue, enqueue_map};
use crate::event::Event;
use crate::handle::Id;
use crate::memory::Mem;
use crate::pointer::{HostPointer, In, Out};
use crate::queue::Queue;

fn region(mem: &Mem, origin: In<[usize; 3]>, size: In<[usize; 3]>) -> Result<Region<'_>> {
    mem.image()?.image.region(origin.required("an origin")?, size.required("the region")?)
}

fn on_host(mem: &Mem, region: &Region, pitches: [usize; 2], pointer: HostPointer) -> Result<(HostSpan, Layout)> {
    let (layout, end) = crate::image::host_layout(mem.image()?.image.shape(), region.extent(), pitches)?;
    Ok((pointer.span(end)?, layout))
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueReadImage(
    queue: Id<Queue>,
    image: Id<Mem>,
    blocking: cl_bool,
    origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    row_pitch: usize,
    slice_pitch: usize,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueReadImage", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(image)?;
        let region = region(&mem, origin, size)?;
        let (host, layout) = on_host(&mem, &region, [row_pitch, slice_pitch], pointer)?;
        call.send_blocking(CL_COMMAND_READ_IMAGE, Command::download(region, host, layout), blocking)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueWriteImage(
    queue: Id<Queue>,
    image: Id<Mem>,
    blocking: cl_bool,
    origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    row_pitch: usize,
    slice_pitch: usize,
    pointer: HostPointer,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueWriteImage", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(image)?;
        let region = region(&mem, origin, size)?;
        let (host, layout) = on_host(&mem, &region, [row_pitch, slice_pitch], pointer)?;
        call.send_blocking(CL_COMMAND_WRITE_IMAGE, Command::upload(region, host, layout), blocking)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueCopyImage(
    queue: Id<Queue>,
    from: Id<Mem>,
    to: Id<Mem>,
    from_origin: In<[usize; 3]>,
    to_origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueCopyImage", queue, EventArgs(waits, wait_list, event), |call| {
        let (from, to) = (call.mem(from)?, call.mem(to)?);
        call.send(
            CL_COMMAND_COPY_IMAGE,
            Command::copy(region(&from, from_origin, size)?, region(&to, to_origin, size)?),
        )
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueCopyImageToBuffer(
    queue: Id<Queue>,
    from: Id<Mem>,
    to: Id<Mem>,
    origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    offset: usize,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueCopyImageToBuffer", queue, EventArgs(waits, wait_list, event), |call| {
        let (from, to) = (call.mem(from)?, call.mem(to)?);
        let source = region(&from, origin, size)?;
        call.send(
            CL_COMMAND_COPY_IMAGE_TO_BUFFER,
            Command::copy(source, to.buffer()?.range(offset as u64, source.size())?),
        )
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueCopyBufferToImage(
    queue: Id<Queue>,
    from: Id<Mem>,
    to: Id<Mem>,
    offset: usize,
    origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueCopyBufferToImage", queue, EventArgs(waits, wait_list, event), |call| {
        let (from, to) = (call.mem(from)?, call.mem(to)?);
        let target = region(&to, origin, size)?;
        call.send(
            CL_COMMAND_COPY_BUFFER_TO_IMAGE,
            Command::copy(from.buffer()?.range(offset as u64, target.size())?, target),
        )
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueFillImage(
    queue: Id<Queue>,
    image: Id<Mem>,
    color: In<u32>,
    origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
) -> cl_int {
    enqueue("clEnqueueFillImage", queue, EventArgs(waits, wait_list, event), |call| {
        let mem = call.mem(image)?;
        let region = region(&mem, origin, size)?;
        // A depth is given as one float.
        let channels = if mem.image()?.image.format().order() == wgcl::ChannelOrder::Depth { 1 } else { 4 };
        let given = color.list(channels, "the colour")?;
        let color: [u32; 4] = std::array::from_fn(|channel| given[channel % given.len()]);
        call.send(CL_COMMAND_FILL_IMAGE, Command::fill_color(region, color))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clEnqueueMapImage(
    queue: Id<Queue>,
    image: Id<Mem>,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: In<[usize; 3]>,
    size: In<[usize; 3]>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    waits: cl_uint,
    wait_list: In<Id<Event>>,
    event: Out<Id<Event>>,
    code: Out<cl_int>,
) -> *mut c_void {
    enqueue_map("clEnqueueMapImage", queue, EventArgs(waits, wait_list, event), code, |call| {
        let mem = call.mem(image)?;
        let (image, region) = (mem.image()?, region(&mem, origin, size)?);
        let [row, slice] = image.pitches(image.mapped_layout);
        ensure!(
            !row_pitch.is_null() && (slice == 0 || !slice_pitch.is_null()),
            INVALID_VALUE,
            "a pitch's result is null"
        );
        row_pitch.set(row);
        slice_pitch.set(slice);
        // An image in a buffer appears where the buffer does.
        let corner = image.mapped_layout.at(image.image.in_bytes(origin.required("the origin")?));
        let host_layout = (!matches!(image.image.shape(), Shape::D1Buffer(_))).then_some(corner);
        call.map(CL_COMMAND_MAP_IMAGE, &mem.memory, region, host_layout, flags, blocking)
    })
}
