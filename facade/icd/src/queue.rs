//! Command queues.

use std::sync::atomic::{AtomicBool, Ordering};

use opencl_sys::*;
use parking_lot::Mutex;
use wgcl::{QueueOptions, Result, ensure, error};

use crate::call::{Answer, Reply, counted, create, query, status, unknown_query};
use crate::context::Context;
use crate::device::{Device, QUEUE_PROPERTIES};
use crate::handle::{Handle, Id, Object, kind};
use crate::pointer::{In, Out};
use crate::system::is_exiting;

pub struct Queue {
    pub queue: wgcl::Queue,
    pub context: Handle<Context>,
    device: Handle<Device>,
    flags: Mutex<cl_command_queue_properties>,
    properties: Vec<cl_queue_properties>,
    /// Whether a read or a map has been enqueued since the process began to exit.
    reads_at_exit: AtomicBool,
}
kind!(Queue, "cl_command_queue", INVALID_COMMAND_QUEUE);
counted!(Queue, clRetainCommandQueue, clReleaseCommandQueue);

impl Queue {
    fn create(
        context: Handle<Context>,
        device: Handle<Device>,
        flags: cl_command_queue_properties,
        properties: Vec<cl_queue_properties>,
    ) -> Result<Handle<Self>> {
        let queue = wgcl::Queue::new(&context.context, &device.0, options_of(flags)?)?;
        Ok(Object::create(Self {
            queue,
            context,
            device,
            flags: Mutex::new(flags),
            properties,
            reads_at_exit: false.into(),
        }))
    }

    /// Notes a command that is being enqueued.
    pub fn note(&self, kind: cl_command_type) {
        let reads = [
            CL_COMMAND_READ_BUFFER,
            CL_COMMAND_READ_BUFFER_RECT,
            CL_COMMAND_READ_IMAGE,
            CL_COMMAND_MAP_BUFFER,
            CL_COMMAND_MAP_IMAGE,
        ];
        if is_exiting() && reads.contains(&kind) {
            self.reads_at_exit.store(true, Ordering::Relaxed);
        }
    }

    /// At exit the device has been drained and its driver may be gone, so only a result is worth waking it for.
    fn skips_waiting(&self) -> bool {
        is_exiting() && !self.reads_at_exit.load(Ordering::Relaxed)
    }
}

fn options_of(flags: cl_command_queue_properties) -> Result<QueueOptions> {
    ensure!(flags & !QUEUE_PROPERTIES == 0, INVALID_VALUE, "{flags:#x} is not a set of queue properties");
    Ok(QueueOptions::new()
        .out_of_order(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0)
        .profiling(flags & CL_QUEUE_PROFILING_ENABLE != 0))
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.queue.flush();
    }
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateCommandQueue(
    context: Id<Context>,
    device: Id<Device>,
    flags: cl_command_queue_properties,
    code: Out<cl_int>,
) -> Id<Queue> {
    create("clCreateCommandQueue", context, code, || Queue::create(context.get()?, device.get()?, flags, Vec::new()))
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateCommandQueueWithProperties(
    context: Id<Context>,
    device: Id<Device>,
    properties: In<cl_queue_properties>,
    code: Out<cl_int>,
) -> Id<Queue> {
    create("clCreateCommandQueueWithProperties", context, code, || {
        let (context, device, properties) = (context.get()?, device.get()?, properties.properties());
        let (pairs, _) = properties.as_chunks();
        let is_flags = |&&[name, _]: &&[u64; 2]| name == u64::from(CL_QUEUE_PROPERTIES);
        let flags = pairs.iter().find(is_flags).map_or(0, |pair| pair[1]);
        let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        ensure!(flags & on_device != on_device, INVALID_QUEUE_PROPERTIES, "queues on the device are not supported");
        let only_flags = pairs.len() <= 1 && pairs.iter().all(|pair| is_flags(&pair));
        ensure!(only_flags, INVALID_VALUE, "a queue takes only CL_QUEUE_PROPERTIES, once, but was given {pairs:#x?}");
        Queue::create(context, device, flags, properties)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetCommandQueueInfo(
    id: Id<Queue>,
    name: cl_command_queue_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetCommandQueueInfo", id, Reply(room, value, size), || {
        let queue = id.get()?;
        Ok(match name {
            CL_QUEUE_CONTEXT => queue.context.id().into(),
            CL_QUEUE_DEVICE => queue.device.id().into(),
            CL_QUEUE_REFERENCE_COUNT => queue.references().into(),
            CL_QUEUE_PROPERTIES => (*queue.flags.lock()).into(),
            CL_QUEUE_PROPERTIES_ARRAY => Answer::list(&queue.properties),
            CL_QUEUE_DEVICE_DEFAULT => Id::<Queue>::NULL.into(),
            CL_QUEUE_SIZE => return Err(error!(INVALID_COMMAND_QUEUE, "only a queue on the device has a size")),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetCommandQueueProperty(
    id: Id<Queue>,
    flags: cl_command_queue_properties,
    enable: cl_bool,
    old: Out<cl_command_queue_properties>,
) -> cl_int {
    status("clSetCommandQueueProperty", id, || {
        let (queue, _) = (id.get()?, options_of(flags)?);
        let mut present = queue.flags.lock();
        let wanted = if enable == CL_FALSE { *present & !flags } else { *present | flags };
        queue.queue.set_options(options_of(wanted)?);
        old.set(std::mem::replace(&mut present, wanted));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clFlush(id: Id<Queue>) -> cl_int {
    status("clFlush", id, || {
        id.get().map(|queue| {
            if !queue.skips_waiting() {
                queue.queue.flush()
            }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clFinish(id: Id<Queue>) -> cl_int {
    status("clFinish", id, || {
        let queue = id.get()?;
        if queue.skips_waiting() { Ok(()) } else { queue.queue.finish() }
    })
}
