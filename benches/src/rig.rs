//! One OpenCL device, reached through the system's loader as any program would.

use std::ptr::null_mut;

use anyhow::{Context as _, Result, anyhow};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_DEFAULT, Device};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::platform::{Platform, get_platforms};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

/// A platform's default device, with a context and an in-order queue.
pub struct Rig {
    pub platform: String,
    pub device: String,
    pub is_cpu: bool,
    context: Context,
    queue: CommandQueue,
}

/// A kernel's argument. Buffers are named by their index in a list.
#[derive(Clone, Copy)]
pub enum Arg {
    Buffer(usize),
    Word(usize),
    Local(usize),
}

impl Rig {
    /// A rig for wgcl, then for each other platform that has a device and `part` in its name, GPUs first.
    pub fn all(part: &str) -> Result<Vec<Rig>> {
        let mut platforms = get_platforms().context("the OpenCL loader found no platform")?;
        platforms.retain(|platform| platform.name().is_ok_and(|name| name == "wgcl" || name.contains(part)));
        let mut rigs =
            platforms.iter().filter_map(|platform| Rig::new(platform).transpose()).collect::<Result<Vec<_>>>()?;
        rigs.sort_by_key(|rig| (rig.platform != "wgcl", rig.is_cpu));
        Ok(rigs)
    }

    fn new(platform: &Platform) -> Result<Option<Rig>> {
        let Some(&id) = platform.get_devices(CL_DEVICE_TYPE_DEFAULT).unwrap_or_default().first() else {
            return Ok(None);
        };
        let device = Device::new(id);
        let context = Context::from_device(&device)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        let is_cpu = device.dev_type()? & CL_DEVICE_TYPE_CPU != 0;
        Ok(Some(Rig { platform: platform.name()?, device: device.name()?, is_cpu, context, queue }))
    }

    pub fn build(&self, source: &str) -> Result<Program> {
        Program::create_and_build_from_source(&self.context, source, "").map_err(|log| anyhow!(log))
    }

    pub fn buffer(&self, bytes: &[u8]) -> Result<Buffer<u8>> {
        // SAFETY: no host pointer is given.
        let mut buffer = unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, bytes.len(), null_mut()) }?;
        self.write(&mut buffer, bytes)?;
        Ok(buffer)
    }

    pub fn write(&self, buffer: &mut Buffer<u8>, bytes: &[u8]) -> Result<()> {
        // SAFETY: the call blocks, so the slice outlives its use.
        unsafe { self.queue.enqueue_write_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }?;
        Ok(())
    }

    pub fn read(&self, buffer: &Buffer<u8>, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the call blocks, so the slice outlives its use.
        unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }?;
        Ok(())
    }

    pub fn kernel(&self, program: &Program, name: &str, args: &[Arg], buffers: &[Buffer<u8>]) -> Result<Kernel> {
        let kernel = Kernel::create(program, name)?;
        for (index, arg) in (0..).zip(args) {
            // SAFETY: the driver checks each argument's size, and the buffers are live handles.
            unsafe {
                match *arg {
                    Arg::Buffer(buffer) => kernel.set_arg(index, &buffers[buffer].get()),
                    Arg::Word(word) => kernel.set_arg(index, &(word as u32)),
                    Arg::Local(bytes) => kernel.set_arg_local_buffer(index, bytes),
                }
            }?;
        }
        Ok(kernel)
    }

    pub fn launch(&self, kernel: &Kernel, global: &[usize], local: &[usize]) -> Result<()> {
        assert_eq!(global.len(), local.len());
        let (dimensions, no_offset) = (global.len() as u32, std::ptr::null());
        // SAFETY: both sizes have `dimensions` entries, and every workload keeps its kernels within their buffers.
        unsafe {
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                dimensions,
                no_offset,
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        }?;
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        Ok(self.queue.finish()?)
    }
}
