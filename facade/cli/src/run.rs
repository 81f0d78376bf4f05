//! `wgcl run`

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use wgcl::internal::Value;
use wgcl::internal::shaders::ir::Space;
use wgcl::internal::shaders::{ArgKind, Scalar};
use wgcl::{Buffer, Command, Context, Kernel, Local, NdRange, Options, Platform, Program, Queue, QueueOptions};

use crate::array::Array;
use crate::{Sizes, SourceFile, run_case};

const HELP: &str = "\
Give one value for each of the kernel's parameters:
  global or constant pointer   FILE.npy, or zeros:SHAPE such as zeros:4x256, or zeros for one element a work-item
  local pointer                the number of elements
  number or vector             2.5, or 1,2,3,4

The file may also be a folder that `wgcl compare --save` made. That case is replayed, and its outputs are checked.

Example: wgcl run saxpy.cl 2.5 x.npy y.npy --save y=result.npy";

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Run {
    #[command(flatten)]
    pub source: SourceFile,
    /// The kernel's arguments
    #[arg(value_name = "VALUE")]
    pub values: Vec<String>,
    /// The kernel, if the file has several
    #[arg(short, long)]
    pub kernel: Option<String>,
    /// The range, such as 1024 or 640x480 [default: the elements of the first array]
    #[arg(short, long, value_name = "SIZES")]
    pub global: Option<Sizes>,
    /// The work-group size [default: a good one]
    #[arg(short, long, value_name = "SIZES")]
    pub local: Option<Sizes>,
    /// Save the array of the parameter NAME afterwards. Writable arrays that are not saved are shown
    #[arg(short, long, value_name = "NAME=FILE.npy")]
    pub save: Vec<String>,
    /// Report accesses out of bounds and other mistakes
    #[arg(long)]
    check: bool,
}

/// An array that is an argument.
struct Bound {
    index: usize,
    scalar: Scalar,
    shape: Vec<u64>,
    buffer: Buffer<u8>,
}

impl Run {
    pub fn run(self, out: &mut impl Write) -> Result<ExitCode> {
        let options = Options::from_env()?.log(true);
        let options = if self.check { options.check(true) } else { options };
        match run_case::folder_of(&self.source.file) {
            Some(folder) => run_case::run(&self, folder, options, out),
            None => self.launch(options, out).map(|()| ExitCode::SUCCESS),
        }
    }

    fn launch(self, options: Options, out: &mut impl Write) -> Result<()> {
        let (source, platform) = (self.source.read()?, Platform::with_options(options)?);
        let context = Context::new(&platform.devices()[..1])?;
        let program = Program::build(&context, source)?;
        eprint!("{}", program.log());
        let kernel = match (&self.kernel, &program.kernel_names().collect::<Vec<_>>()[..]) {
            (Some(name), _) => program.kernel(name)?,
            (None, [only]) => program.kernel(only)?,
            (None, names) => bail!("choose a kernel with --kernel; the file has [{}]", names.join(", ")),
        };
        let signature: Vec<String> = kernel.parameters().map(|it| format!("{} {}", it.type_name, it.name)).collect();
        let given = self.values.len();
        ensure!(
            given == signature.len(),
            "{} takes ({}), but {given} values were given",
            kernel.name(),
            signature.join(", ")
        );

        // Arrays of a bare `zeros` take their shape from the range, which may come from the other arrays.
        let (mut arrays, mut global) = (Vec::new(), self.global.clone().map(|sizes| sizes.0));
        let mut order: Vec<usize> = (0..given).collect();
        order.sort_by_key(|&index| self.values[index] == "zeros");
        for index in order {
            let (text, parameter) = (&self.values[index], &signature[index]);
            arrays.extend(bind(&kernel, index, text, &mut global).with_context(|| format!("{text}, for {parameter}"))?);
        }
        let find = |save: &'_ String| {
            let (name, file) = parse_save(save)?;
            let array = arrays.iter().find(|array| kernel.info().args[array.index].name == name);
            Ok((array.with_context(|| format!("{} has no array {name}", kernel.name()))?.index, file.to_owned()))
        };
        let saves: Vec<(usize, String)> = self.save.iter().map(find).collect::<Result<_>>()?;

        let range = NdRange::new(global.context("there is no array to take the range from; give --global")?);
        let queue = Queue::new(&context, &context.devices()[0], QueueOptions::new().profiling(true))?;
        let launch = queue.submit(Command::launch(&kernel, self.local.map_or(range, |local| range.local(local.0))))?;
        launch.wait()?;
        let profile = launch.profile()?;
        eprintln!("{} took {:.3} ms", kernel.name(), (profile.ended - profile.started) as f64 / 1e6);

        arrays.sort_by_key(|array| array.index);
        for Bound { index, scalar, shape, buffer } in arrays {
            let (info, array) = (&kernel.info().args[index], Array { scalar, shape, bytes: queue.read(&buffer)? });
            let files: Vec<_> = saves.iter().filter(|(saved, _)| *saved == index).collect();
            for (_, file) in &files {
                array.save(Path::new(file)).with_context(|| format!("cannot write {file}"))?;
            }
            if files.is_empty() && !info.is_const {
                writeln!(out, "{} = {}", info.name, array.preview(16)?)?;
            }
        }
        Ok(())
    }
}

/// The parameter's name and the file in a value of `--save`.
pub fn parse_save(save: &str) -> Result<(&str, &str)> {
    save.split_once('=').with_context(|| format!("--save takes NAME=FILE.npy, not {save}"))
}

/// Sets one argument from its text. The first array decides the range, unless it is known.
fn bind(kernel: &Kernel, index: usize, text: &str, global: &mut Option<Vec<usize>>) -> Result<Option<Bound>> {
    let info = &kernel.info().args[index];
    let scalars: Vec<Scalar> = info.scalars().collect();
    match info.kind {
        ArgKind::Value { scalar, lanes } => {
            let parsed = scalars.iter().find_map(|&scalar| Array::parse(text, scalar).ok());
            let Array { mut bytes, shape, .. } = parsed.map_or_else(|| Array::parse(text, scalar), Ok)?;
            ensure!(shape == [u64::from(lanes)], "expected {lanes} numbers, with commas between them");
            bytes.resize(bytes.len().next_power_of_two(), 0);
            kernel.set_value(index, Value::Bytes(&bytes))?;
        }
        ArgKind::Pointer { space: Space::Local, element_size, .. } => {
            let elements: usize = text.parse().context("expected a number of elements")?;
            kernel.set_arg(index, Local::<u8>::new(elements.saturating_mul(element_size.max(1) as usize)))?;
        }
        ArgKind::Pointer { element, element_size, .. } => {
            // Structs come as bytes.
            let scalar = element.map_or(Scalar::Uchar, |(scalar, _)| scalar);
            let (scalar_size, element_size) = (scalar.bytes() as usize, element_size.max(1) as usize);
            let (scalar, shape, buffer) = match zeros(text, global.as_deref(), element_size / scalar_size)? {
                Some(shape) => {
                    let size = shape.iter().fold(scalar_size, |size, &side| size.saturating_mul(side as usize));
                    (scalar, shape, Buffer::new(kernel.context(), size)?)
                }
                None => {
                    let array = Array::load(
                        Path::new(text),
                        if element.is_some() { &scalars } else { &[Scalar::Uchar, Scalar::Char] },
                    )?;
                    (array.scalar, array.shape, Buffer::from_slice(kernel.context(), &array.bytes)?)
                }
            };
            global.get_or_insert_with(|| vec![buffer.len() / element_size]);
            kernel.set_arg(index, &buffer)?;
            return Ok(Some(Bound { index, scalar, shape, buffer }));
        }
        _ => bail!("images, samplers and structs by value need a host program"),
    }
    Ok(None)
}

/// The shape that `text` asks for, if it asks for zeros. An element has `lanes` scalars.
fn zeros(text: &str, global: Option<&[usize]>, lanes: usize) -> Result<Option<Vec<u64>>> {
    let shape: Vec<usize> = match (text.strip_prefix("zeros:"), global) {
        (Some(shape), _) => {
            shape.split('x').map(str::parse).collect::<Result<_, _>>().context("expected a shape such as 4x256")?
        }
        // The range's first axis varies fastest, like an array's last.
        (None, Some(global)) if text == "zeros" => {
            global.iter().rev().copied().chain((lanes > 1).then_some(lanes)).collect()
        }
        (None, None) if text == "zeros" => bail!("its size is not known; give --global, or a shape as in zeros:256"),
        _ => return Ok(None),
    };
    Ok(Some(shape.into_iter().map(|side| side as u64).collect()))
}
