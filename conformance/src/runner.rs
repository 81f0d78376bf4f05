//! Runs one-off kernels.

use anyhow::Result;
use wgcl::{Buffer, Context, Options, Platform, Program, Source};

/// A context on the best device that some options allow.
pub struct Runner {
    /// For work that [`Runner::run`] does not cover.
    pub context: Context,
}

impl Runner {
    /// Opens the device.
    pub fn new(options: Options) -> Result<Runner> {
        Ok(Runner { context: Context::new(&Platform::with_options(options.exact_filtering(true))?.devices()[..1])? })
    }

    /// The device and its driver.
    pub fn device_name(&self) -> String {
        let info = self.context.devices()[0].info();
        format!("{} ({})", info.name, info.driver)
    }

    /// Runs `test(global out, global const in)` for so many work-items, and gives the bytes of `out`.
    pub fn run(&self, source: impl Into<Source>, input: &[u8], items: usize, output_bytes: usize) -> Result<Vec<u8>> {
        let kernel = Program::build(&self.context, source)?.kernel("test")?;
        let (output, input) =
            (Buffer::<u8>::new(&self.context, output_bytes)?, Buffer::from_slice(&self.context, input)?);
        kernel.set_args((&output, &input))?;
        let queue = self.context.queue();
        queue.launch(&kernel, items)?;
        Ok(queue.read(&output)?)
    }
}
