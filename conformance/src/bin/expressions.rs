//! Prints each random expression that differs from IEEE arithmetic, and fails if there is one.

use std::process::ExitCode;
use std::thread;

use anyhow::Result;
use clap::Parser;
use wgcl_conformance::{Runner, expressions};

/// Compares random float, double and integer expressions bit for bit with the host, on the device that WGCL_DEVICE
/// and WGCL_LIMITS choose.
#[derive(Parser)]
struct Options {
    /// The seed of the expressions and their inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The number of expressions
    #[arg(long, default_value_t = 20_000)]
    count: usize,
    /// The number of kernels to compile at once
    #[arg(long, default_value_t = thread::available_parallelism().map_or(1, usize::from))]
    threads: usize,
    /// Replace every instruction that a probe could find wrong
    #[arg(long)]
    fallbacks: bool,
}

fn main() -> Result<ExitCode> {
    let Options { seed, count, threads, fallbacks } = Options::parse();
    let runner = Runner::new(wgcl::Options::from_env()?.cache(None).every_fallback(fallbacks))?;
    let target = runner.context.devices()[0].target();
    println!("{:?}\n{:?}", target.features, target.quirks);
    let report = expressions::check(&runner, seed, count, threads)?;
    report.failures.iter().for_each(|failure| println!("{failure}"));
    let (wrong, compared) = (report.failures.len(), report.compared);
    println!("{wrong} of {count} expressions differ ({compared} results compared), on {}", runner.device_name());
    Ok(if wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
