//! Runs cases on a native OpenCL driver.

use std::ptr;

use anyhow::{Context as _, Result, anyhow, bail};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use wgcl_corpus::{Arg, Case, Run, fill_in};

/// The first device of a native platform.
pub struct Native {
    context: Context,
    queue: CommandQueue,
}

impl Native {
    /// Opens the platform whose name holds `wanted`.
    pub fn open(wanted: &str) -> Result<Native> {
        let platforms = opencl3::platform::get_platforms().unwrap_or_default();
        let platform = platforms.iter().find(|platform| platform.name().is_ok_and(|name| name.contains(wanted)));
        let remedy = "on Debian and Ubuntu, `sudo apt install pocl-opencl-icd` installs PoCL";
        let platform = platform.context(format!("no OpenCL platform is named '{wanted}'; {remedy}"))?;
        let device = *platform.get_devices(CL_DEVICE_TYPE_ALL)?.first().context("the platform has no device")?;
        let context = Context::from_device(&Device::new(device))?;
        Ok(Native { queue: CommandQueue::create_default(&context, 0)?, context })
    }

    /// The text of a case, with each `-> ?` replaced by what this driver computes.
    pub fn record(&self, text: &str) -> Result<String> {
        let case = Case::parse(text)?;
        let options = format!("-w {}", case.options);
        let program =
            Program::create_and_build_from_source(&self.context, text, &options).map_err(|log| anyhow!(log))?;
        let is_open = |arg: &Arg| matches!(arg, Arg::Memory(memory) if memory.expected.is_none());
        let mut results = Vec::new();
        for run in case.runs.iter().filter(|run| run.args.iter().any(is_open)) {
            results.extend(self.launch(&program, run).context(run.kernel.clone())?);
        }
        Ok(fill_in(text, results))
    }

    /// Gives the values of each buffer that is marked `?`.
    fn launch(&self, program: &Program, run: &Run) -> Result<Vec<Vec<String>>> {
        let kernel = Kernel::create(program, &run.kernel)?;
        let mut buffers = Vec::new();
        for (index, arg) in run.args.iter().enumerate() {
            if let Arg::Memory(memory) = arg {
                let (flags, bytes) = (opencl3::memory::CL_MEM_COPY_HOST_PTR, &memory.initial);
                // SAFETY: the driver only copies from the pointer, which has this many bytes.
                let buffer = unsafe { Buffer::<u8>::create(&self.context, flags, bytes.len(), bytes.as_ptr() as _) }?;
                buffers.push((index, memory, buffer));
            }
            let owner = if let &Arg::Same(owner) = arg { owner } else { index };
            let buffer = buffers.iter().find(|buffer| buffer.0 == owner && buffer.1.image.is_none());
            let handle = buffer.map(|buffer| buffer.2.get());
            let (size, value) = match (arg, &handle) {
                (Arg::Value(bytes), _) => (bytes.len(), bytes.as_ptr().cast()),
                (&Arg::Local(bytes), _) => (bytes, ptr::null()),
                (_, Some(handle)) => (size_of_val(handle), ptr::from_ref(handle).cast()),
                _ => bail!("only buffers, values and local memory can be recorded"),
            };
            // SAFETY: `value` is null or points to `size` bytes.
            let set = unsafe { cl3::kernel::set_kernel_arg(kernel.get(), index as u32, size, value) };
            set.map_err(opencl3::error_codes::ClError)?;
        }
        let dimensions = run.global.len();
        let sizes = |sizes: &[usize]| if sizes.len() == dimensions { sizes.as_ptr() } else { ptr::null() };
        let [offset, global, local] = [&run.offset, &run.global, &run.local].map(|list| sizes(list));
        // SAFETY: each list is null or has a size for every dimension. The kernel is trusted, as any test is.
        unsafe { self.queue.enqueue_nd_range_kernel(kernel.get(), dimensions as u32, offset, global, local, &[]) }?;
        let mut results = Vec::new();
        for (_, memory, buffer) in buffers.iter().filter(|buffer| buffer.1.expected.is_none()) {
            let mut bytes = vec![0; memory.initial.len()];
            // SAFETY: the read blocks, and the slice has the buffer's size.
            unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut bytes, &[]) }?;
            results.push(memory.element.words(&bytes));
        }
        Ok(results)
    }
}
