//! `wgcl bench`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wgcl_benches::{BareRig, CRig, Kind, Outcome, Plan, Platform, Results, Rig, RustRig, Scale};
use wgcl_opencl::{Library, native_devices};

use crate::report::{Axis, Block, Chart, Files, Report, Table, Tone, counted, ratio, time};
use crate::{exec, progress};

#[derive(clap::Args)]
#[command(after_help = "Example: wgcl bench --html speed.html\n         wgcl bench --merge vulkan.json browser.json")]
pub struct Bench {
    /// Run only the workloads whose names contain one of these
    #[arg(value_name = "WORKLOAD")]
    only: Vec<String>,
    /// Compare only with the native platforms or devices whose names contain this [default: every platform]
    #[arg(long, value_name = "PLATFORM")]
    against: Option<String>,
    /// The workloads' size, small or full [default: small on a software adapter]
    #[arg(long)]
    scale: Option<Scale>,
    /// The number of samples of each workload on each platform
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The driver to use, instead of the installed one
    #[arg(long, value_name = "LIBRARY")]
    driver: Option<PathBuf>,
    /// For `make bench-spirv`: compare these modules, each `X.spv` beside its `X.cl`, with their sources
    #[arg(long, hide = true, num_args = 1.., conflicts_with_all = ["against", "driver"])]
    spirv: Vec<PathBuf>,
    /// For `make bench-bare`: run models of the work that wgcl is slow at, also as hand-written WGSL on bare wgpu
    #[arg(long, hide = true, conflicts_with = "spirv")]
    bare: bool,
    /// Run nothing, but put the JSON files of earlier runs, or of the browser's page, in one table
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["only", "against", "scale", "rounds", "driver"])]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    files: Files,
}

impl Bench {
    pub fn run(self, out: &mut impl Write) -> Result<ExitCode> {
        self.files.check()?;
        let results = match &self.merge[..] {
            [] => self.measure()?,
            [first, others @ ..] => merge(first, others)?,
        };
        let report = report(&results, self.merge.len() > 1);
        self.files.deliver(&report, &results, out)?;
        Ok(if report.verdict.0 == Tone::Bad && self.merge.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn measure(&self) -> Result<Results> {
        let platform = wgcl::Platform::new()?;
        let device = &platform.devices()[0];
        let rigs = if self.spirv.is_empty() { self.rigs(device)? } else { self.spirv_rigs(device)? };
        let scale = self.scale.unwrap_or(Scale::for_device(device));
        let plan = Plan { only: self.only.clone(), models: self.bare, scale, rounds: self.rounds };
        let show = |so_far: &Results, name: &str, total| progress::step(so_far.workloads.len(), total, name);
        let results = pollster::block_on(wgcl_benches::run(&rigs, &plan, show));
        progress::end();
        results
    }

    fn rigs(&self, device: &wgcl::Device) -> Result<Vec<Box<dyn Rig>>> {
        let mut natives = native_devices(self.against.as_deref(), &device.info().name, device.info().vendor_id)?;
        let mut rigs = vec![self.own_rig(device)?];
        if self.bare {
            rigs.push(Box::new(pollster::block_on(BareRig::new(device.info()))?));
        }
        while let Some(native) = natives.first().cloned() {
            natives.retain(|other| other.label() != native.label());
            match CRig::new(Platform::of_native(&native), native.clone()) {
                Ok(rig) => rigs.push(Box::new(rig)),
                Err(error) => eprintln!("wgcl: {} is left out: {error:#}", native.label()),
            }
        }
        Ok(rigs)
    }

    fn spirv_rigs(&self, device: &wgcl::Device) -> Result<Vec<Box<dyn Rig>>> {
        let read = |path: &PathBuf| Ok((std::fs::read_to_string(path.with_extension("cl"))?, std::fs::read(path)?));
        let modules =
            self.spirv.iter().map(read).collect::<Result<_>>().context("a module or its source is missing")?;
        let open = || pollster::block_on(RustRig::new(device));
        Ok(vec![Box::new(open()?), Box::new(open()?.through_spirv(modules))])
    }

    /// The C driver, so that every platform is driven alike. `cargo install` gives the command without it.
    fn own_rig(&self, device: &wgcl::Device) -> Result<Box<dyn Rig>> {
        let path = match exec::choose_driver(self.driver.clone()) {
            Err(_) if self.driver.is_none() => return Ok(Box::new(pollster::block_on(RustRig::new(device))?)),
            path => path?,
        };
        let unusable = || format!("{} is not wgcl's driver", path.display());
        let devices = Library::open(&path).with_context(unusable)?.devices(|platform| platform == "wgcl");
        let first = devices.into_iter().next().with_context(unusable)?;
        Ok(Box::new(CRig::new(Platform::of_wgcl(device.info()), first)?))
    }
}

fn merge(first: &PathBuf, others: &[PathBuf]) -> Result<Results> {
    let refusal = |path: &PathBuf| format!("{} cannot be merged", path.display());
    let load = |path: &PathBuf| wgcl_capture::read_json(path).and_then(Results::checked).with_context(|| refusal(path));
    let mut merged = load(first)?;
    for path in others {
        merged.merge(load(path)?).with_context(|| refusal(path))?;
    }
    Ok(merged)
}

/// The platforms' names, numbered where they repeat.
fn column_names(platforms: &[Platform]) -> Vec<String> {
    let name = |(index, platform): (usize, &Platform)| {
        let count = |among: &[Platform]| among.iter().filter(|other| other.name == platform.name).count();
        let name = &platform.name;
        if count(platforms) > 1 { format!("{name} ({})", count(&platforms[..=index])) } else { name.clone() }
    };
    platforms.iter().enumerate().map(name).collect()
}

/// The platform and the baseline of each ratio: every wgcl against every native driver, or else against the first.
fn pairs(platforms: &[Platform]) -> Vec<(usize, usize)> {
    let (native, ours): (Vec<usize>, Vec<usize>) = (0..platforms.len()).partition(|&index| platforms[index].native);
    let baselines = if native.is_empty() { vec![0] } else { native };
    let all = baselines.iter().flat_map(|&baseline| ours.iter().map(move |&platform| (platform, baseline)));
    all.filter(|(platform, baseline)| platform != baseline).collect()
}

fn report(results: &Results, is_merged: bool) -> Report {
    let (names, pairs) = (column_names(&results.platforms), pairs(&results.platforms));
    let series: Vec<String> = pairs.iter().map(|&(ours, base)| format!("{} / {}", names[ours], names[base])).collect();
    let mut facts: Vec<_> = names.iter().cloned().zip(results.platforms.iter().map(Platform::description)).collect();
    facts.push(("Scale".into(), results.scale.name().into()));

    let mut method = "Each time is a median, with half the range of the samples' middle half.".to_owned();
    if !pairs.is_empty() {
        method += " A / B is the speed of A over that of B: above 1, A is faster.";
    }
    if is_merged {
        method += " Some ratios are between separate runs.";
    }
    let mut blocks = vec![Block::Chart(chart(results, &names, &pairs, &series))];
    blocks.extend([Block::Table(table(results, &names, &pairs, &series)), Block::Paragraph(method)]);

    let mut failures = 0;
    for row in &results.workloads {
        for ((outcome, platform), name) in row.results.iter().zip(&results.platforms).zip(&names) {
            match outcome {
                Outcome::Failed { error } => {
                    failures += usize::from(!platform.native);
                    blocks.push(Block::Finding(Tone::Bad, format!("{} failed on {name}", row.name), error.clone()));
                }
                Outcome::Skipped { skipped } if !is_merged => {
                    blocks.push(Block::Paragraph(format!("{} was skipped on {name}: {skipped}.", row.name)));
                }
                _ => {}
            }
        }
    }
    let mean = pairs.first().and_then(|&(ours, base)| Some((ours, base, results.mean_ratio(ours, base)?)));
    let verdict = match mean {
        _ if failures > 0 => (Tone::Bad, format!("{} failed on wgcl.", counted(failures, "workload"))),
        Some((ours, base, mean)) => {
            let (ours, base, mean) = (&names[ours], &names[base], ratio(mean));
            (
                Tone::Good,
                format!("{ours} runs these kernels at {mean} times the speed of {base}, with the right results."),
            )
        }
        None if pairs.is_empty() => {
            (Tone::Good, "The results were right. There is no native driver to compare with.".into())
        }
        None => (Tone::Good, "wgcl's results were right.".into()),
    };
    Report { title: "wgcl bench".into(), facts, blocks, verdict }
}

fn table(results: &Results, names: &[String], pairs: &[(usize, usize)], series: &[String]) -> Table {
    let mut table = Table::new("Workload", names.iter().chain(series));
    let plain = |text: Option<String>| (Tone::Plain, text.unwrap_or_default());
    for row in &results.workloads {
        let times = row.results.iter().map(|outcome| match outcome {
            Outcome::Timed { median_seconds, .. } => {
                plain(Some(format!("{} ± {:.0}%", time(*median_seconds), outcome.spread().unwrap_or(0.0) * 100.0)))
            }
            Outcome::Failed { .. } => (Tone::Bad, "failed".into()),
            Outcome::Skipped { .. } => plain(Some("not run".into())),
        });
        let ratios = pairs.iter().map(|&(ours, base)| plain(row.ratio(ours, base).map(ratio)));
        table.rows.push([plain(Some(row.name.clone()))].into_iter().chain(times).chain(ratios).collect());
    }
    let means: Vec<Option<f64>> = pairs.iter().map(|&(ours, base)| results.mean_ratio(ours, base)).collect();
    if means.iter().any(Option::is_some) {
        let cells = names.iter().map(|_| None).chain(means).map(|mean| mean.map(ratio).unwrap_or_default());
        table.push(["Geometric mean of the kernels".into()].into_iter().chain(cells));
    }
    table
}

fn chart(results: &Results, names: &[String], pairs: &[(usize, usize)], series: &[String]) -> Chart {
    let title = match series {
        [] => {
            let kernels = results.workloads.iter().filter(|row| row.kind == Kind::Kernel);
            let bars = kernels.map(|row| (row.name.clone(), row.results[0].median()));
            return Chart::simple(format!("The kernels' times: {}", names[0]), Axis::Seconds, bars);
        }
        [only] => format!("Speed, {only}, on a logarithmic scale: above 1 is faster"),
        _ => "Speed, on a logarithmic scale: above 1 is faster".into(),
    };
    let rows = results.workloads.iter();
    let rows = rows.map(|row| (row.name.clone(), pairs.iter().map(|&(ours, base)| row.ratio(ours, base)).collect()));
    Chart { title, axis: Axis::Ratio, series: series.into(), rows: rows.collect() }
}
