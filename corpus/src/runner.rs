//! Runs cases on a wgcl device.

use std::fmt;
use std::sync::{Arc, Mutex};

use anyhow::{Context as _, Result, bail, ensure};
use wgcl::internal::Value;
use wgcl::{Addressing, Buffer, ChannelOrder, ChannelType, Command, Context, Filter, Format, Image, Local, NdRange};
use wgcl::{Options, Platform, Pointer, Program, Queue, Region, Sampler, Shape, Source};

use crate::{Arg, Case, ImageShape, Memory, Run};

/// One device, ready to run cases.
pub struct Runner {
    context: Context,
    queue: Queue,
    printed: Arc<Mutex<Vec<u8>>>,
}

/// How a set of cases went.
#[derive(Debug, Default)]
pub struct Summary {
    /// The number of cases that passed.
    pub passed: usize,
    /// The cases that need an extension which the device lacks.
    pub skipped: Vec<String>,
    /// A message for each launch or build that went wrong.
    pub failures: Vec<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.failures.iter().try_for_each(|failure| writeln!(f, "FAILED {failure}"))?;
        write!(f, "{} cases passed, {} failures, {} skipped", self.passed, self.failures.len(), self.skipped.len())
    }
}

enum Object {
    Buffer(Buffer<u8>),
    Image(Image),
}

impl Runner {
    /// Opens the best device that `options` allow.
    pub async fn new(options: Options) -> Result<Runner> {
        let platform = Platform::request(options.exact_filtering(true)).await?;
        Ok(Runner::on(Context::request(&platform.devices()[..1]).await?))
    }

    /// Uses a context's first device, and takes over what its kernels print.
    pub fn on(context: Context) -> Runner {
        let printed = Arc::new(Mutex::new(Vec::new()));
        let sink = printed.clone();
        context.on_print(move |text| sink.lock().expect("no holder panics").extend(text));
        Runner { queue: context.queue(), context, printed }
    }

    /// The device's name and back end.
    pub fn device(&self) -> String {
        let info = self.context.devices()[0].info();
        format!("{} ({})", info.name, info.backend)
    }

    /// Runs cases, given as their names and texts.
    pub async fn run_all(&self, cases: impl IntoIterator<Item = (&str, &str)>) -> Summary {
        self.run_parsed(cases.into_iter().map(|(name, text)| (name, Case::parse(text)))).await
    }

    /// The same for cases that have been read.
    pub async fn run_parsed(&self, cases: impl IntoIterator<Item = (&str, Result<Case>)>) -> Summary {
        let (mut summary, extensions) = (Summary::default(), &self.context.devices()[0].info().extensions);
        for (name, case) in cases {
            let failures = match case {
                Ok(case) if case.needs.iter().any(|need| !extensions.contains(&need.as_str())) => {
                    summary.skipped.push(name.into());
                    continue;
                }
                Ok(case) => self.run(name, &case).await,
                Err(error) => vec![error],
            };
            summary.passed += usize::from(failures.is_empty());
            summary.failures.extend(failures.iter().map(|error| format!("{name}: {error:#}")));
        }
        summary
    }

    /// Runs one case, and gives what went wrong.
    pub async fn run(&self, name: &str, case: &Case) -> Vec<anyhow::Error> {
        let program = match self.build(name, case) {
            Ok(Some(program)) => program,
            other => return other.err().into_iter().collect(),
        };
        let mut failures = Vec::new();
        for run in &case.runs {
            failures.extend(self.launch(&program, run).await.context(run.kernel.clone()).err());
        }
        failures
    }

    /// Gives `None` for a build that fails as it should.
    fn build(&self, name: &str, case: &Case) -> Result<Option<Program>> {
        let source = case.spirv.as_ref().map_or_else(|| Source::new(&case.source), Source::spirv);
        match Program::build(&self.context, source.name(name).options(&case.options)) {
            Ok(_) if !case.errors.is_empty() => bail!("it builds, but must not"),
            Err(error) if !case.errors.is_empty() => {
                let missing = case.errors.iter().find(|text| !error.message().contains(*text));
                missing.map_or(Ok(None), |text| bail!("the log lacks '{text}':\n{}", error.message()))
            }
            built => Ok(Some(built?)),
        }
    }

    fn create(&self, memory: &Memory) -> Result<Object> {
        let buffer = match memory.page_bytes {
            Some(page_bytes) => Buffer::in_pages(&self.context, &memory.initial, page_bytes as u64)?,
            None => Buffer::from_slice(&self.context, &memory.initial)?,
        };
        let Some(ImageShape { kind, order, channel_type, size: [x, y, z] }) = memory.image else {
            return Ok(Object::Buffer(buffer));
        };
        let (order, channel_type) =
            ChannelOrder::from_code(order).zip(ChannelType::from_code(channel_type)).context("no such format")?;
        let shapes = [Shape::D2(x, y), Shape::D3(x, y, z), Shape::D2Array(x, y, z), Shape::D1(x), Shape::D1Array(x, y)];
        let shape = shapes[(kind - ImageShape::FIRST_KIND) as usize];
        Ok(Object::Image(Image::from_buffer(&buffer, Format::new(order, channel_type)?, shape)?))
    }

    async fn launch(&self, program: &Program, run: &Run) -> Result<()> {
        let kernel = program.kernel(&run.kernel)?;
        let mut objects: Vec<(usize, &Memory, Object)> = Vec::new();
        let mut slices = Vec::new();
        for (index, arg) in run.args.iter().enumerate() {
            if let Arg::Memory(memory) = arg {
                objects.push((index, memory, self.create(memory)?));
            }
            let owner = if let Arg::Same(owner)
            | Arg::Slice { parent: owner, .. }
            | Arg::Pointer { parent: owner, .. } = *arg
            {
                owner
            } else {
                index
            };
            match (arg, objects.iter().find(|object| object.0 == owner)) {
                (Arg::Value(bytes), _) => kernel.set_value(index, Value::Bytes(bytes))?,
                (&Arg::Local(bytes), _) => kernel.set_arg(index, Local::<u8>::new(bytes))?,
                (&Arg::Sampler(bits), _) => kernel.set_arg(index, sampler(bits)?)?,
                (&Arg::Slice { offset, size, .. }, Some((.., Object::Buffer(buffer)))) => {
                    let slice = buffer.slice(offset..offset + size)?;
                    kernel.set_arg(index, &slice)?;
                    slices.push(slice);
                }
                (&Arg::Pointer { offset, .. }, Some((.., Object::Buffer(buffer)))) => {
                    kernel.set_arg(index, Pointer(buffer.memory().address() + offset as u64))?;
                }
                (_, Some((.., Object::Buffer(buffer)))) => kernel.set_arg(index, buffer)?,
                (_, Some((.., Object::Image(image)))) => kernel.set_arg(index, image)?,
                (_, None) => bail!("argument {owner} is not an earlier buffer"),
            }
        }
        let mut range = NdRange::new(&run.global);
        if !run.local.is_empty() {
            range = range.local(&run.local);
        }
        if !run.offset.is_empty() {
            range = range.offset(&run.offset);
        }
        let launched = self.queue.submit(Command::launch(&kernel, range))?.await;
        let printed = std::mem::take(&mut *self.printed.lock().expect("no holder panics"));
        launched?;
        for (index, memory, object) in &objects {
            let region = match object {
                Object::Buffer(buffer) => Region::from(buffer),
                Object::Image(image) => Region::from(image),
            };
            let bytes: Vec<u8> = self.queue.read_async(region, &[])?.await?;
            let expected = memory.expected.as_ref().context("a '?' has not been recorded")?;
            expected.check(memory.element, &bytes).context(format!("argument {index}"))?;
        }
        let printed = String::from_utf8_lossy(&printed);
        let (mut lines, mut wanted) =
            (Vec::from_iter(printed.lines()), Vec::from_iter(run.prints.iter().map(String::as_str)));
        lines.sort_unstable();
        wanted.sort_unstable();
        ensure!(lines == wanted, "it printed {lines:?}, not {wanted:?}");
        Ok(())
    }
}

fn sampler(bits: u32) -> Result<Sampler> {
    use Addressing::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
    let modes = [Addressing::None, ClampToEdge, Clamp, Repeat, MirroredRepeat];
    let addressing = *modes.get((bits as usize & 0xe) / 2).context("no such addressing mode")?;
    Ok(Sampler::new(bits & 1 != 0, addressing, if bits & 0x20 != 0 { Filter::Linear } else { Filter::Nearest }))
}
