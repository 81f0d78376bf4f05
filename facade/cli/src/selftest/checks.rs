//! The checks, and the process that runs them on one adapter.

use std::cell::OnceCell;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wgcl::internal::shaders::{FloatOps, Quirks, Target};
use wgcl::{Options, Support};
use wgcl_conformance::precision::{self, Format};
use wgcl_conformance::{Runner, expressions};
use wgcl_corpus::CASES;

use crate::worker;

const FORMATS: [Format; 3] = [Format::Float, Format::Double, Format::Half];
/// Random arguments for each function, beyond its edge values. The reference for `double` is slow.
const SAMPLES: usize = 20_000;
const DOUBLE_SAMPLES: usize = 200;
const EXPRESSIONS_PER_SEED: usize = 50;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Check {
    /// Opens the device, which tries its instructions.
    Probes,
    /// The case with this index.
    Corpus(usize),
    /// The function and the format with these indices.
    Precision(usize, usize),
    /// Random expressions from this seed.
    Expressions(u64),
}

/// How a check that ran to its end went.
#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub failures: Vec<String>,
    /// The device lacks what it needs.
    pub skipped: bool,
    /// A function's worst error and its limit, in ulp.
    pub error: Option<(f64, f64)>,
    /// What wgcl does about the adapter's faults and gaps.
    pub workarounds: Vec<String>,
}

/// Every check, with its name: its part, and a slash before what tells it from the others there.
pub fn all(is_software: bool) -> Vec<(String, Check)> {
    let mut checks = vec![("probes".to_owned(), Check::Probes)];
    let cases = CASES.iter().map(|(name, _)| name.trim_end_matches(".cl")).enumerate();
    checks.extend(cases.map(|(index, name)| (format!("corpus/{name}"), Check::Corpus(index))));
    for (index, function) in precision::functions().iter().enumerate() {
        let name = |format: Format| format!("precision/{}/{}", format.name(), function.name);
        checks.extend((0..).zip(FORMATS).map(|(at, format)| (name(format), Check::Precision(index, at))));
    }
    // A software adapter compiles on the same cores that check it.
    let seeds = 1..=if is_software { 4 } else { 20 };
    checks.extend(seeds.map(|seed| (format!("expressions/{seed}"), Check::Expressions(seed))));
    checks
}

#[derive(clap::Args)]
pub struct Server {
    /// The adapter's index
    device: usize,
    #[arg(long)]
    without_workarounds: bool,
}

impl Server {
    pub fn run(self) -> Result<ExitCode> {
        // Without the cache, the probes really run.
        let options = Options::from_env()?.device(self.device.to_string()).cache(None);
        let options = options.without_workarounds(self.without_workarounds);
        let (runner, corpus) = (Runner::new(options)?, OnceCell::new());
        worker::serve(|check| match check {
            Check::Probes => Ok(probes(&runner)),
            Check::Corpus(index) => {
                let corpus = corpus.get_or_init(|| wgcl_corpus::Runner::on(runner.context.clone()));
                let summary = pollster::block_on(corpus.run_all(CASES.get(index).copied()));
                Ok(Outcome { failures: summary.failures, skipped: !summary.skipped.is_empty(), ..Outcome::default() })
            }
            Check::Precision(function, format) => precision(&runner, function, FORMATS[format]),
            Check::Expressions(seed) => {
                let failures = expressions::check(&runner, seed, EXPRESSIONS_PER_SEED, 1)?.failures;
                Ok(Outcome { failures: failures.iter().map(ToString::to_string).collect(), ..Outcome::default() })
            }
        })
    }
}

fn precision(runner: &Runner, function: usize, format: Format) -> Result<Outcome> {
    let function = precision::functions().into_iter().nth(function).context("there is no such function")?;
    let samples = if format == Format::Double { DOUBLE_SAMPLES } else { SAMPLES };
    let worst = precision::measure(runner, &function, format, samples, 1)?;
    let failure = (!worst.passes()).then(|| format!("{worst}, where the limit is {} ulp", worst.limit));
    let error = Some((worst.error.min(f64::MAX), worst.limit));
    Ok(Outcome { failures: failure.into_iter().collect(), error, ..Outcome::default() })
}

fn probes(runner: &Runner) -> Outcome {
    let device = &runner.context.devices()[0];
    let (info, Target { features, quirks, .. }) = (device.info(), device.target());
    let Quirks { wrong_float, wrong_double, .. } = quirks;
    let names = |ops: FloatOps| ops.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(", ");
    let found = [
        (info.long == Support::Emulated, "long is emulated".into()),
        (info.double == Support::Emulated, "double is emulated".into()),
        (info.half == Support::Emulated, "half is emulated".into()),
        (!features.fused_fma, "fma of floats is done in software".into()),
        (!features.fused_fma64 && info.double == Support::Native, "fma of doubles is done in software".into()),
        (!wrong_float.is_empty(), format!("these are replaced for float: {}", names(wrong_float))),
        (!wrong_double.is_empty(), format!("these are replaced for double: {}", names(wrong_double))),
        (quirks.nvidia_integers, "some integer expressions are hidden from NVIDIA's compiler".into()),
        (quirks.wrong_bit_select, "bitselect is hidden from the compiler".into()),
        (quirks.caps_loops, "a launch fails if the driver cuts its loops short".into()),
        (quirks.loses_loop_results, "loops get a second exit".into()),
        (quirks.wrong_sign_extension, "widening to long is spelled another way".into()),
        (quirks.traces_uniforms, "parameters are read through an index".into()),
    ];
    let workarounds = found.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect();
    Outcome { workarounds, ..Outcome::default() }
}
