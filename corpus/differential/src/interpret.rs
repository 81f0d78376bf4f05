//! Runs the launches of a case through the compiler's pass-by-pass comparison.

use anyhow::{Context, Result, bail};
use wgcl_corpus::{Arg, Case, Run, fill_in};
use wgcl_shaders::{Experiment, Grid, ImageLayout, Launch, Memory, NoIncludes, Program, Source, Verdict};

use crate::Setup;

/// What became of one launch.
pub struct Outcome<'a> {
    /// The launch.
    pub run: &'a Run,
    /// What the comparison found. Its bindings are the launch's buffers and images, in order.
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
    let (mut args, mut bindings) = (Vec::new(), Vec::new());
    for arg in &run.args {
        args.push(match *arg {
            Arg::Value(ref bytes) => wgcl_shaders::Arg::Bytes(bytes),
            Arg::Local(bytes) => wgcl_shaders::Arg::Local(bytes.try_into()?),
            Arg::Sampler(bits) => wgcl_shaders::Arg::Sampler(bits),
            Arg::Same(earlier) => *args.get(earlier).context("'same' needs an earlier argument")?,
            Arg::Slice { parent, offset, size } => {
                let Some(&wgcl_shaders::Arg::Buffer(whole)) = args.get(parent) else { bail!("'slice' needs a buffer") };
                let (offset, size) = (offset.try_into()?, size.try_into()?);
                wgcl_shaders::Arg::Buffer(Memory { offset, size, whole: size == whole.size, ..whole })
            }
            Arg::Memory(ref memory) => {
                let (slot, mut bytes) = (bindings.len().try_into()?, memory.initial.clone());
                let place = Memory { slot, offset: 0, size: bytes.len().try_into()?, whole: true };
                bytes.resize(bytes.len().next_multiple_of(16), 0);
                bindings.push(bytes);
                memory.image.map_or(wgcl_shaders::Arg::Buffer(place), |image| {
                    let extent = image.size.map(|size| size as u32);
                    let layout = ImageLayout { order: image.order, channel_type: image.channel_type, extent };
                    wgcl_shaders::Arg::Image(place, layout)
                })
            }
        });
    }
    let launch =
        Launch { grid: grid(run, program.kernels()[index].required_local_size), args: &args, check: setup.check };
    let experiment = Experiment { launch, bindings: &bindings, subgroup_size: setup.subgroup_size };
    Ok(program.compare_passes(index, &experiment, &setup.target)?)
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
        let bindings = match &self.verdict {
            Verdict::Agrees { bindings, .. } => bindings,
            Verdict::Differs(difference) => &difference.expected,
            Verdict::Undefined(_) => return Vec::new(),
        };
        let memories =
            self.run.args.iter().filter_map(|arg| if let Arg::Memory(memory) = arg { Some(memory) } else { None });
        memories.zip(bindings).map(|(memory, bytes)| (memory, &bytes[..memory.initial.len()])).collect()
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
