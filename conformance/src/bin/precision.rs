//! Prints each maths function's worst error as a Markdown table, and fails if any is past its limit.

use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, ensure};
use clap::Parser;
use wgcl_conformance::Runner;
use wgcl_conformance::precision::{Format, Worst, functions, measure};

/// Measures the worst error of wgcl's maths functions, on the device that WGCL_DEVICE and WGCL_LIMITS choose.
#[derive(Parser)]
struct Options {
    /// The functions to measure [default: all]
    names: Vec<String>,
    /// The types to measure
    #[arg(long, value_delimiter = ',', default_value = "float,double,half")]
    types: Vec<Format>,
    /// Random arguments for each function, beyond the edge values; double, whose reference is slow, gets a hundredth
    #[arg(long, default_value_t = 200_000)]
    samples: usize,
    /// The seed of the random arguments
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn cell(worst: &Worst) -> String {
    match (worst.limit == 0.0, worst.passes()) {
        (true, true) => "exact".into(),
        (_, true) => format!("{:.2} / {}", worst.error, worst.limit),
        (_, false) => format!("**{:.2}** / {}", worst.error.min(1e9), worst.limit),
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let mut functions = functions();
    for name in &options.names {
        ensure!(functions.iter().any(|function| function.name == name), "no function is called `{name}`");
    }
    functions.retain(|function| options.names.is_empty() || options.names.iter().any(|name| name == function.name));
    let runner = Runner::new(wgcl::Options::from_env()?)?;

    let jobs: Vec<_> =
        functions.iter().flat_map(|f| options.types.iter().map(move |&ty| (f, ty, OnceLock::new()))).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some((function, format, slot)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let samples = if *format == Format::Double { options.samples / 100 } else { options.samples };
            slot.get_or_init(|| measure(&runner, function, *format, samples, options.seed));
        }
    };
    let names: Vec<&str> = options.types.iter().map(|format| format.name()).collect();
    println!("Worst error / limit in ulp, on {}\n", runner.device_name());
    println!("| Function | {} |\n|---|{}", names.join(" | "), "---|".repeat(names.len()));
    let mut failures = Vec::new();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
        for row in jobs.chunks(names.len()) {
            let cells = row.iter().map(|(function, format, slot)| match slot.wait() {
                Ok(worst) => {
                    failures.extend((!worst.passes()).then(|| format!("{}: {worst}", function.name)));
                    cell(worst)
                }
                Err(error) => {
                    failures.push(format!("{} in {}: {error:#}", function.name, format.name()));
                    "**error**".into()
                }
            });
            println!("| {} | {} |", row[0].0.name, cells.collect::<Vec<_>>().join(" | "));
        }
    });
    failures.iter().for_each(|failure| eprintln!("{failure}"));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
