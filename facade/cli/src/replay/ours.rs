//! A case on wgcl.

use std::cell::Cell;
use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use wgcl::internal::Value as Raw;
use wgcl::{Addressing, Buffer, ChannelOrder, ChannelType, Command, Context, Filter, Format, Image, Kernel, Local};
use wgcl::{NdRange, Options, Platform, Program, Queue, QueueOptions, Sampler, Shape, Source};
use wgcl_capture::{Case, Unit, Value};
use wgcl_opencl::sys::*;

use super::Loaded;

/// The best device that some options allow.
pub struct Ours(Queue);

struct OnOurs<'a> {
    queue: &'a Queue,
    kernel: Kernel,
    range: NdRange,
    /// By argument.
    memories: BTreeMap<usize, Buffer<u8>>,
    has_run: Cell<bool>,
}

impl Ours {
    pub fn open(options: Options) -> Result<Self> {
        let context = Context::new(&Platform::with_options(options)?.devices()[..1])?;
        Ok(Self(Queue::new(&context, &context.devices()[0], QueueOptions::new().profiling(true))?))
    }

    pub fn device(&self) -> &wgcl::Device {
        self.0.device()
    }

    /// Builds a case's program, with `more_options` after its own.
    pub fn build(&self, case: &Case, more_options: &str) -> Result<Program> {
        let source = |Unit { file, name, options, includes }: &Unit| {
            let source = Source::new(case.text(file)?)
                .name(name)
                .options(format!("{options} {} {more_options}", case.program.wgcl_options));
            includes.iter().try_fold(source, |source, (path, file)| anyhow::Ok(source.header(path, case.text(file)?)))
        };
        let (context, link_options) = (self.0.context(), &case.program.link_options);
        if let ([only], "") = (&case.program.units[..], link_options.as_str()) {
            return Ok(Program::build(context, source(only)?)?);
        }
        let objects = case.program.units.iter().map(|unit| Ok(Program::compile(context, source(unit)?)?));
        let objects: Vec<Program> = objects.collect::<Result<_>>()?;
        Ok(Program::link(context, &objects.iter().collect::<Vec<_>>(), link_options)?)
    }

    /// With `free_local`, wgcl chooses the size of a work-group.
    pub fn load(&self, program: &Program, case: &Case, contents: &[Vec<u8>], free_local: bool) -> Result<impl Loaded> {
        let (queue, kernel) = (&self.0, program.kernel(&case.kernel)?);
        let (wanted, given) = (kernel.parameters().len(), case.arguments.len());
        ensure!(wanted == given, "{} takes {wanted} arguments, but the case has {given}", case.kernel);
        let fill = |bytes: &Vec<u8>| {
            let buffer = Buffer::<u8>::new(queue.context(), bytes.len())?;
            queue.write(&buffer, bytes).map(|()| buffer)
        };
        let buffers: Vec<Buffer<u8>> = contents.iter().map(fill).collect::<Result<_, _>>()?;
        let mut memories = BTreeMap::new();
        for (index, argument) in case.arguments.iter().enumerate() {
            match &argument.value {
                Value::Bytes { hex } => kernel.set_value(index, Raw::Bytes(hex))?,
                Value::Null => kernel.set_value(index, Raw::Null)?,
                Value::Local { size } => kernel.set_arg(index, Local::<u8>::new(*size))?,
                Value::Sampler { bits } => kernel.set_arg(index, sampler(*bits)?)?,
                Value::Memory(memory) => {
                    let slice = buffers[memory.buffer].slice(memory.range())?;
                    match memory.image {
                        Some(shape) => kernel.set_arg(index, &image(&slice, shape)?)?,
                        None => kernel.set_arg(index, &slice)?,
                    }
                    memories.insert(index, slice);
                }
            }
        }
        queue.finish()?;
        let range = NdRange::new(&case.global).offset(&case.offset);
        let range = if free_local { range } else { range.local(&case.local) };
        Ok(OnOurs { queue, kernel, range, memories, has_run: Cell::new(false) })
    }
}

impl Loaded for OnOurs<'_> {
    fn launch(&self) -> Result<f64> {
        // What the kernel prints is shown once.
        if self.has_run.replace(true) {
            self.queue.context().on_print(|_| {});
        }
        let event = self.queue.submit(Command::launch(&self.kernel, self.range))?;
        event.wait()?;
        let profile = event.profile()?;
        Ok((profile.ended - profile.started) as f64 / 1e9)
    }

    fn read(&self, argument: usize, bytes: &mut [u8]) -> Result<()> {
        Ok(self.queue.read_into(&self.memories[&argument], bytes)?)
    }

    fn write(&self, argument: usize, bytes: &[u8]) -> Result<()> {
        self.queue.write(&self.memories[&argument], bytes)?;
        Ok(self.queue.finish()?)
    }
}

fn sampler(bits: u32) -> Result<Sampler> {
    use Addressing::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
    let mut modes = [Addressing::None, ClampToEdge, Clamp, Repeat, MirroredRepeat].into_iter();
    let addressing = modes.find(|&mode| mode as u32 == bits & 0xe).context("no such addressing mode")?;
    let filter = if bits & Filter::Linear as u32 != 0 { Filter::Linear } else { Filter::Nearest };
    Ok(Sampler::new(bits & 1 != 0, addressing, filter))
}

fn image(pixels: &Buffer<u8>, image: wgcl_capture::Image) -> Result<Image> {
    let format = ChannelOrder::from_code(image.channel_order).zip(ChannelType::from_code(image.channel_type));
    let ((order, channel_type), [x, y, z]) = (format.context("no such image format")?, image.extent);
    let shape = match image.image_type {
        CL_MEM_OBJECT_IMAGE1D => Shape::D1(x),
        CL_MEM_OBJECT_IMAGE1D_BUFFER => Shape::D1Buffer(x),
        CL_MEM_OBJECT_IMAGE1D_ARRAY => Shape::D1Array(x, y),
        CL_MEM_OBJECT_IMAGE2D => Shape::D2(x, y),
        CL_MEM_OBJECT_IMAGE2D_ARRAY => Shape::D2Array(x, y, z),
        CL_MEM_OBJECT_IMAGE3D => Shape::D3(x, y, z),
        other => bail!("{other} is no type of image"),
    };
    Ok(Image::from_buffer(pixels, Format::new(order, channel_type)?, shape)?)
}
