//! The format of a case: an OpenCL C file whose `//!` lines say how to run it. `corpus/README.md` describes it.

use anyhow::{Context, Result, bail, ensure};

use crate::data::{Element, Expected};

/// One file of the corpus.
#[derive(Debug, Default)]
pub struct Case {
    /// The whole file.
    pub source: String,
    /// The same kernels as SPIR-V, to be built in its place.
    pub spirv: Option<Vec<u8>>,
    /// The build options.
    pub options: String,
    /// The extensions without which the case is skipped.
    pub needs: Vec<String>,
    /// Text that the log must hold. If there is any, the build must fail.
    pub errors: Vec<String>,
    /// The launches, each with buffers of its own.
    pub runs: Vec<Run>,
}

/// One launch.
#[derive(Debug, Default)]
pub struct Run {
    /// The kernel's name.
    pub kernel: String,
    /// The global size.
    pub global: Vec<usize>,
    /// The local size; empty leaves the choice to the driver.
    pub local: Vec<usize>,
    /// The global offset, or nothing.
    pub offset: Vec<usize>,
    /// The kernel's arguments.
    pub args: Vec<Arg>,
    /// The lines that `printf` must give, in any order.
    pub prints: Vec<String>,
}

/// One argument of a launch.
#[derive(Debug)]
pub enum Arg {
    /// The bytes of a scalar, vector or struct.
    Value(Vec<u8>),
    /// A buffer, or an image if it has a shape.
    Memory(Memory),
    /// So many bytes of local memory.
    Local(usize),
    /// The buffer of the earlier argument with this index.
    Same(usize),
    /// A sub-buffer of an earlier argument.
    Slice {
        /// The index of that argument.
        parent: usize,
        /// Where it starts, in bytes.
        offset: usize,
        /// Its size in bytes.
        size: usize,
    },
    /// A pointer into an earlier argument.
    Pointer {
        /// The index of that argument.
        parent: usize,
        /// How many bytes past its start.
        offset: usize,
    },
    /// A sampler, as the sum of its `CLK_` constants.
    Sampler(u32),
}

/// The contents of a buffer or image, before and after.
#[derive(Debug)]
pub struct Memory {
    /// What the values are.
    pub element: Element,
    /// The bytes before the launch.
    pub initial: Vec<u8>,
    /// What they must be afterwards; `None` for a `?` that is still to be recorded.
    pub expected: Option<Expected>,
    /// What kind of image it is, if it is one.
    pub image: Option<ImageShape>,
    /// The size of its bindings, if it is to have smaller ones than the device allows.
    pub page_bytes: Option<usize>,
}

/// An image's kind, format and size.
#[derive(Clone, Copy, Debug)]
pub struct ImageShape {
    /// Its `CL_MEM_OBJECT_` constant.
    pub kind: u32,
    /// Its channel order, as OpenCL's constant.
    pub order: u32,
    /// Its channel type, as OpenCL's constant.
    pub channel_type: u32,
    /// The width, height and depth; an array's length follows its last dimension.
    pub size: [usize; 3],
}

impl ImageShape {
    /// `CL_MEM_OBJECT_IMAGE2D`, which the other kinds follow.
    pub(crate) const FIRST_KIND: u32 = 0x10F1;
}

const IMAGE_KINDS: (u32, &str) = (ImageShape::FIRST_KIND, "image2d image3d image2d_array image1d image1d_array");
const ORDERS: (u32, &str) =
    (0x10B0, "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA sBGRA");
const CHANNEL_TYPES: (u32, &str) = (
    0x10D0,
    "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 SIGNED_INT8 \
     SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT",
);

fn constant((first, names): (u32, &str), name: &str) -> Result<u32> {
    (first..)
        .zip(names.split(' '))
        .find(|entry| entry.1 == name)
        .map(|entry| entry.0)
        .context(format!("unknown word '{name}'"))
}

fn sizes(text: &str) -> Result<Vec<usize>> {
    text.split('x').map(|size| size.parse().context(format!("'{text}' is not a size such as 8 or 8x4"))).collect()
}

/// The text of a case, with each `-> ?` replaced by the next list of values.
pub fn fill_in(text: &str, results: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut pieces = text.split("-> ?");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (words, after) in results.into_iter().zip(pieces) {
        filled += "->";
        for word in words {
            if filled.len() - filled.rfind('\n').unwrap_or(0) + word.len() > 120 {
                filled += "\n//!     |";
            }
            filled.extend([" ", &word]);
        }
        filled += after;
    }
    filled
}

impl Case {
    /// Reads a case from the text of its file.
    pub fn parse(source: &str) -> Result<Case> {
        let mut directives: Vec<(usize, String)> = Vec::new();
        for (number, line) in (1..).zip(source.lines()) {
            let Some(line) = line.strip_prefix("//!") else { continue };
            match (line.trim().strip_prefix('|'), directives.last_mut()) {
                (Some(more), Some((_, last))) => last.push_str(more),
                _ => directives.push((number, line.trim().to_owned())),
            }
        }
        let mut case = Case { source: source.to_owned(), ..Case::default() };
        for (number, directive) in directives {
            case.directive(&directive).context(format!("line {number}"))?;
        }
        ensure!(case.runs.is_empty() != case.errors.is_empty(), "a case needs either a 'run' or an 'error'");
        Ok(case)
    }

    fn directive(&mut self, text: &str) -> Result<()> {
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let words: Vec<&str> = text.split_whitespace().collect();
        match (word, self.runs.last_mut()) {
            ("options", _) => self.options = rest.into(),
            ("needs", _) => self.needs.push(rest.into()),
            ("error", _) => self.errors.push(rest.into()),
            ("run", _) => self.runs.push(Run::parse(&words[1..])?),
            ("prints", Some(run)) => run.prints.push(rest.into()),
            (_, Some(run)) => run.args.push(Arg::parse(&words)?),
            (_, None) => bail!("'{word}' must follow a 'run'"),
        }
        Ok(())
    }
}

impl Run {
    fn parse(words: &[&str]) -> Result<Run> {
        let (kernel, settings) = words.split_first().context("'run' needs a kernel's name")?;
        let mut run = Run { kernel: kernel.to_string(), global: vec![1], ..Run::default() };
        for setting in settings.chunks(2) {
            match *setting {
                ["global", size] => run.global = sizes(size)?,
                ["local", size] => run.local = sizes(size)?,
                ["offset", size] => run.offset = sizes(size)?,
                _ => bail!("expected 'global', 'local' or 'offset' and a size"),
            }
        }
        Ok(run)
    }
}

impl Arg {
    fn parse(words: &[&str]) -> Result<Arg> {
        Ok(match *words {
            ["local", bytes] => Arg::Local(bytes.parse()?),
            ["same", index] => Arg::Same(index.parse()?),
            ["slice", parent, offset, size] => {
                Arg::Slice { parent: parent.parse()?, offset: offset.parse()?, size: size.parse()? }
            }
            ["pointer", parent, offset] => Arg::Pointer { parent: parent.parse()?, offset: offset.parse()? },
            ["pages", bytes, ref contents @ ..] => {
                let page_bytes: usize = bytes.parse()?;
                ensure!(page_bytes.is_power_of_two() && page_bytes >= 16, "a page has 16, 32, 64 ... bytes");
                let Arg::Memory(memory) = Arg::parse(contents)? else { bail!("'pages' needs a buffer or an image") };
                Arg::Memory(Memory { page_bytes: Some(page_bytes), ..memory })
            }
            ["sampler", bits] => Arg::Sampler(u32::from_str_radix(bits.trim_start_matches("0x"), 16)?),
            [kind, size, order, channel_type, ref contents @ ..] if kind.starts_with("image") => {
                let size = sizes(size)?;
                let shape = ImageShape {
                    kind: constant(IMAGE_KINDS, kind)?,
                    order: constant(ORDERS, order)?,
                    channel_type: constant(CHANNEL_TYPES, channel_type)?,
                    size: std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1)),
                };
                Arg::Memory(Memory { image: Some(shape), ..Memory::parse(contents)? })
            }
            [first, ..] if first.ends_with(']') => Arg::Memory(Memory::parse(words)?),
            [element, ref values @ ..] => {
                let element = Element::named(element)?;
                Arg::Value(element.encode(&element.values(values)?))
            }
            [] => bail!("the line is empty"),
        })
    }
}

impl Memory {
    fn parse(words: &[&str]) -> Result<Memory> {
        let head = words.first().and_then(|word| word.strip_suffix(']')?.split_once('['));
        let (element, length) = head.context("expected a type and a length, such as int[8]")?;
        let (element, length) = (Element::named(element)?, length.parse()?);
        let mut sides = words[1..].split(|&word| word == "->");
        let before = element.repeated(sides.next().filter(|words| !words.is_empty()).unwrap_or(&["_"]), length)?;
        let initial = element.encode(&before);
        let expected = match sides.next() {
            None => Some(Expected::exactly(element, &initial)),
            Some(["?"]) => None,
            Some([values @ .., "within", ulps, "ulp"]) => {
                Some(Expected { values: element.repeated(values, length)?, ulps: ulps.parse()? })
            }
            Some(values) => Some(Expected { values: element.repeated(values, length)?, ulps: 0 }),
        };
        Ok(Memory { element, initial, expected, image: None, page_bytes: None })
    }
}
