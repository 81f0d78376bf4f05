//! Runs the same checked workloads on wgcl and on every other OpenCL platform that the system's loader finds.

mod host;
mod kernels;
mod report;
mod rig;
mod trial;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use report::Row;
use rig::Rig;
use trial::Workload;

/// How large the workloads are.
#[derive(Clone, Copy, ValueEnum)]
enum Scale {
    /// For CPUs and software adapters.
    Small,
    /// For GPUs.
    Full,
}

impl Scale {
    fn pick<T>(self, small: T, full: T) -> T {
        match self {
            Scale::Small => small,
            Scale::Full => full,
        }
    }
}

/// Compares wgcl's speed with that of the other OpenCL platforms on this machine.
#[derive(Parser)]
struct Options {
    /// Run only the workloads whose names contain one of these.
    only: Vec<String>,
    /// Compare only with the platforms whose names contain this.
    #[arg(long, default_value = "")]
    against: String,
    /// The workloads' size [default: small if wgcl's device is a CPU].
    #[arg(long)]
    scale: Option<Scale>,
    /// The number of samples of each workload on each platform.
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The folder for compare.md, compare.json and compare.svg.
    #[arg(long, default_value = "target/compare")]
    out: PathBuf,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let rigs = Rig::all(&options.against)?;
    ensure!(
        rigs.first().is_some_and(|rig| rig.platform == "wgcl"),
        "the loader does not list wgcl; `make bench` adds it"
    );
    rigs.iter().for_each(|rig| eprintln!("{}: {}", rig.platform, rig.device));
    let scale = options.scale.unwrap_or(if rigs[0].is_cpu { Scale::Small } else { Scale::Full });

    let wanted = |name: &str| options.only.is_empty() || options.only.iter().any(|part| name.contains(part));
    let hosts: Vec<_> = host::ALL.into_iter().filter(|(name, _)| wanted(name)).collect();
    let kernels: Vec<_> = kernels::ALL.into_iter().filter(|(name, _)| wanted(name)).collect();
    let (total, mut rows) = (hosts.len() + kernels.len(), Vec::new());
    ensure!(total > 0, "no workload has such a name");
    let mut run = |name: &'static str, is_kernel: bool, workload: &dyn Workload| {
        eprint!("[{}/{total}] {name}", rows.len() + 1);
        let row = Row { name, is_kernel, outcomes: trial::measure(workload, &rigs, options.rounds) };
        eprintln!("{}", row.ratio(1).map_or(String::new(), |ratio| format!(": {ratio:.2}")));
        for (rig, outcome) in rigs.iter().zip(&row.outcomes) {
            outcome.as_ref().err().into_iter().for_each(|error| eprintln!("  failed on {}: {error:#}", rig.platform));
        }
        rows.push(row);
    };
    hosts.into_iter().for_each(|(name, action)| run(name, false, &host::Host(action, scale)));
    kernels.into_iter().for_each(|(name, recipe)| run(name, true, &recipe(scale)));

    let table = report::table(&rigs, &rows);
    print!("{table}");
    std::fs::create_dir_all(&options.out)?;
    std::fs::write(options.out.join("compare.md"), table)?;
    std::fs::write(options.out.join("compare.json"), format!("{:#}\n", report::json(&rigs, &rows)))?;
    if rows.iter().any(|row| row.ratio(1).is_some()) {
        report::chart(&options.out.join("compare.svg"), &rigs, &rows)?;
    }
    eprintln!("Results are in {}.", options.out.display());
    ensure!(rows.iter().all(|row| row.outcomes[0].is_ok()), "some workloads failed on wgcl");
    Ok(())
}
