//! Runs the launches of a case through the compiler's pass-by-pass comparison.

use std::ops::Range;

use anyhow::{Context, Result};
use wgcl_corpus::{Arg, Case, Run, fill_in};
use wgcl_shaders::{Experiment, Grid, ImageLayout, Launch, Memory, NoIncludes, Program, Source, Verdict};

use crate::Setup;

/// What became of one launch.
pub struct Outcome<'a> {
    /// The launch.
    pub run: &'a Run,
    /// What the comparison found. Its buffers are the launch's buffers and images, in order.
    pub verdict: Verdict,
}

/// Compares the passes on each launch of a case. One that needs a missing extension, or must not build, has none.
pub fn interpret<'a>(case: &'a Case, setup: &Setup) -> Result<Vec<Outcome<'a>>> {
    let extensions = setup.target.extensions();
    if case.runs.is_empty() || case.needs.iter().any(|need| !extensions.contains(&need.as_str())) {
        return Ok(Vec::new());
    }
    let source = Source { name: "case.cl", text: case.source.as_bytes(), options: &case.options };
    let program = wgcl_shaders::link(&[wgcl_shaders::compile(source, &mut NoIncludes, &setup.target)?], "")?;
    let outcome =
        |run: &'a Run| Ok(Outcome { run, verdict: launch(&program, run, setup).context(run.kernel.clone())? });
    case.runs.iter().map(outcome).collect()
}

fn launch(program: &Program, run: &Run, setup: &Setup) -> Result<Verdict> {
    let index = program.kernels().iter().position(|kernel| kernel.name == run.kernel).context("no such kernel")?;
    if run.global.iter().zip(&run.local).any(|(global, local)| !global.is_multiple_of(*local)) {
        return Ok(Verdict::Undefined("the interpreter has no uneven work-groups".into()));
    }
    let (mut args, mut buffers) = (Vec::new(), Buffers::default());
    // For each argument that is memory, the number of its buffer.
    let mut owners: Vec<Option<usize>> = Vec::new();
    for arg in &run.args {
        let owner = match *arg {
            Arg::Memory(ref memory) => Some(buffers.add(&memory.initial, memory.page_bytes)),
            Arg::Same(parent) | Arg::Slice { parent, .. } | Arg::Pointer { parent, .. } => {
                owners.get(parent).copied().flatten()
            }
            _ => None,
        };
        owners.push(owner);
        let buffer = || owner.context("it needs an earlier buffer");
        args.push(match *arg {
            Arg::Value(ref bytes) => wgcl_shaders::Arg::Bytes(bytes),
            Arg::Local(bytes) => wgcl_shaders::Arg::Local(bytes.try_into()?),
            Arg::Sampler(bits) => wgcl_shaders::Arg::Sampler(bits),
            Arg::Same(earlier) => *args.get(earlier).context("'same' needs an earlier argument")?,
            Arg::Slice { offset, size, .. } => {
                wgcl_shaders::Arg::Buffer(buffers.part(buffer()?, offset..offset + size))
            }
            Arg::Pointer { offset, .. } => wgcl_shaders::Arg::Pointer(buffers.whole(buffer()?), offset as u64),
            Arg::Memory(ref memory) => {
                let place = buffers.whole(buffer()?);
                memory.image.map_or(wgcl_shaders::Arg::Buffer(place), |image| {
                    let extent = image.size.map(|size| size as u32);
                    let layout = ImageLayout { order: image.order, channel_type: image.channel_type, extent };
                    wgcl_shaders::Arg::Image(place, layout)
                })
            }
        });
    }
    if program.variable_bytes() > 0 {
        let variables = buffers.add(&program.variables(Buffers::address(buffers.contents.len())), None);
        args.push(wgcl_shaders::Arg::Buffer(buffers.whole(variables)));
    }
    let launch = Launch::new(grid(run, program.kernels()[index].required_local_size), &args, setup.check);
    let (page_bytes, subgroup_size) = (&buffers.page_bytes, setup.target.limits.subgroup_size);
    let experiment = Experiment { launch, buffers: &buffers.contents, page_bytes, subgroup_size };
    Ok(program.compare_passes(index, &experiment, &setup.target)?)
}

/// The buffers of a launch, by their numbers.
#[derive(Default)]
struct Buffers {
    sizes: Vec<usize>,
    /// Padded as bindings are.
    contents: Vec<Vec<u8>>,
    page_bytes: Vec<usize>,
}

impl Buffers {
    fn add(&mut self, initial: &[u8], page_bytes: Option<usize>) -> usize {
        let mut padded = initial.to_vec();
        padded.resize(initial.len().next_multiple_of(16), 0);
        self.page_bytes.push(page_bytes.unwrap_or(padded.len()));
        self.sizes.push(initial.len());
        self.contents.push(padded);
        self.sizes.len() - 1
    }

    /// Just below a multiple of 2^32, so that sums carry.
    fn address(number: usize) -> u64 {
        0x8000_ffff_ff80 + ((number as u64) << 36)
    }

    fn whole(&self, number: usize) -> Memory {
        self.part(number, 0..self.sizes[number])
    }

    fn part(&self, number: usize, bytes: Range<usize>) -> Memory {
        let first_slot: usize = (0..number).map(|earlier| self.sizes[earlier].div_ceil(self.page_bytes[earlier])).sum();
        let (size, page_bytes, bytes) =
            (self.sizes[number] as u64, self.page_bytes[number] as u64, bytes.start as u64..bytes.end as u64);
        Memory {
            address: Self::address(number) + bytes.start,
            ..Memory::within(first_slot as u16, size, page_bytes, bytes)
        }
    }
}

fn grid(run: &Run, required: Option<[u32; 3]>) -> Grid {
    let along = |sizes: &[usize], axis: usize| sizes.get(axis).map(|&size| size as u64);
    let global = |axis: usize| along(&run.global, axis).unwrap_or(1);
    let chosen = |axis: usize| required.map_or(1 << global(axis).trailing_zeros().min(3), |size| size[axis].into());
    let local = |axis: usize| along(&run.local, axis).unwrap_or_else(|| chosen(axis));
    Grid {
        dimensions: run.global.len() as u32,
        offset: std::array::from_fn(|axis| along(&run.offset, axis).unwrap_or(0)),
        groups: std::array::from_fn(|axis| global(axis) / local(axis)),
        local_size: std::array::from_fn(|axis| local(axis) as u32),
    }
}

impl Outcome<'_> {
    /// Each buffer or image of the launch, with what the kernel left in it before any pass. Empty without a right result.
    pub fn results(&self) -> Vec<(&wgcl_corpus::Memory, &[u8])> {
        let buffers = match &self.verdict {
            Verdict::Agrees { buffers, .. } => buffers,
            Verdict::Differs(difference) => &difference.expected,
            Verdict::Undefined(_) => return Vec::new(),
        };
        let memories =
            self.run.args.iter().filter_map(|arg| if let Arg::Memory(memory) = arg { Some(memory) } else { None });
        memories.zip(buffers).map(|(memory, bytes)| (memory, &bytes[..memory.initial.len()])).collect()
    }
}

/// The text of a case, with each `-> ?` replaced by what its kernel computes before any pass. `None` if it has no right
/// result.
pub fn record(text: &str, setup: &Setup) -> Result<Option<String>> {
    let case = Case::parse(text)?;
    let outcomes = interpret(&case, setup)?;
    if outcomes.iter().any(|outcome| outcome.results().is_empty()) {
        return Ok(None);
    }
    let open = outcomes.iter().flat_map(Outcome::results).filter(|(memory, _)| memory.expected.is_none());
    Ok(Some(fill_in(text, open.map(|(memory, bytes)| memory.element.words(bytes)))))
}
