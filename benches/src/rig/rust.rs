//! A device of wgcl's that is reached through the Rust API: in a browser, or where the C driver is not installed.

use std::collections::BTreeMap;

use anyhow::Result;
use wgcl::{
    Buffer, ChannelOrder, ChannelType, Command, Context, Device, Format, Image, Kernel, Local, NdRange, Program, Queue,
    Shape, Source,
};

use super::{Arg, Launch, Pending, Rig, Session, Texel};
use crate::{Platform, Skip};

/// Elsewhere the blocking calls are used, as the C driver does.
const MUST_AWAIT: bool = cfg!(target_family = "wasm");

/// wgcl, in this process.
pub struct RustRig(Queue, Option<Modules>);

/// The SPIR-V that stands for each source text.
pub type Modules = BTreeMap<String, Vec<u8>>;

struct RustSession<'a> {
    queue: &'a Queue,
    modules: Option<&'a Modules>,
    launches: Vec<(Kernel, NdRange)>,
    buffers: Vec<Buffer<u8>>,
    images: Vec<Image>,
}

impl RustRig {
    /// Opens the device.
    pub async fn new(device: &Device) -> Result<Self> {
        Ok(Self(Context::request(std::slice::from_ref(device)).await?.queue(), None))
    }

    /// The same, building these modules in place of their sources.
    pub fn through_spirv(self, modules: Modules) -> Self {
        Self(self.0, Some(modules))
    }
}

impl Rig for RustRig {
    fn platform(&self) -> Platform {
        let platform = Platform::of_wgcl(self.0.device().info());
        if self.1.is_some() { Platform { name: "wgcl through SPIR-V".into(), ..platform } } else { platform }
    }

    fn session(&self, buffers: &[Vec<u8>]) -> Result<Box<dyn Session + '_>> {
        let buffers = buffers.iter().map(|bytes| Buffer::from_slice(self.0.context(), bytes));
        Ok(Box::new(RustSession {
            queue: &self.0,
            modules: self.1.as_ref(),
            launches: Vec::new(),
            buffers: buffers.collect::<Result<_, _>>()?,
            images: Vec::new(),
        }))
    }
}

impl Session for RustSession<'_> {
    fn build(&mut self, source: &str, launches: &[Launch]) -> Result<()> {
        let source = match self.modules {
            Some(modules) => Source::spirv(modules.get(source).ok_or(Skip("it has no SPIR-V".into()))?),
            None => Source::new(source),
        };
        let program = Program::build(self.queue.context(), source)?;
        let prepare = |launch: &Launch| {
            let kernel = program.kernel(launch.kernel)?;
            for (index, arg) in launch.args.iter().enumerate() {
                match *arg {
                    Arg::Buffer(buffer) => kernel.set_arg(index, &self.buffers[buffer])?,
                    Arg::Word(word) => kernel.set_arg(index, wgcl::ByValue(word as u32))?,
                    Arg::Local(bytes) => kernel.set_arg(index, Local::<u8>::new(bytes))?,
                    Arg::Image { buffer, texel, extent: [width, height, depth] } => {
                        let format = match texel {
                            Texel::Rgba8 => Format::RGBA8,
                            Texel::Float => Format::new(ChannelOrder::R, ChannelType::Float)?,
                        };
                        let shape = if depth == 1 { Shape::D2(width, height) } else { Shape::D3(width, height, depth) };
                        let image = Image::from_buffer(&self.buffers[buffer], format, shape)?;
                        kernel.set_arg(index, &image)?;
                        self.images.push(image);
                    }
                }
            }
            Ok((kernel, NdRange::new(&launch.global).local(&launch.local)))
        };
        self.launches = launches.iter().map(prepare).collect::<Result<_>>()?;
        Ok(())
    }

    fn launch(&self) -> Result<()> {
        Ok(self.launches.iter().try_for_each(|(kernel, range)| self.queue.launch(kernel, *range))?)
    }

    fn write<'a>(&'a self, buffer: usize, bytes: &'a [u8]) -> Pending<'a> {
        Box::pin(async move {
            match MUST_AWAIT {
                true => self.queue.submit(Command::write(&self.buffers[buffer], bytes))?.await?,
                false => self.queue.write(&self.buffers[buffer], bytes)?,
            }
            Ok(())
        })
    }

    fn read<'a>(&'a self, buffer: usize, bytes: &'a mut Vec<u8>) -> Pending<'a> {
        Box::pin(async move {
            match MUST_AWAIT {
                true => *bytes = self.queue.read_async(&self.buffers[buffer], &[])?.await?,
                false => self.queue.read_into(&self.buffers[buffer], bytes)?,
            }
            Ok(())
        })
    }

    fn finish(&self) -> Pending<'_> {
        Box::pin(async {
            match MUST_AWAIT {
                true => self.queue.submit(Command::marker())?.await?,
                false => self.queue.finish()?,
            }
            Ok(())
        })
    }
}
