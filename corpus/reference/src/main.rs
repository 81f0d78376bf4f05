//! Compares wgcl with a native OpenCL driver.

mod generate;
mod native;

use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use wgcl_corpus::{Case, Runner};

use self::native::Native;

const POCL: &str = "Portable Computing Language";

/// Building costs the native driver the same for one small kernel as for several.
const PROGRAMS_PER_FILE: u64 = 10;
/// For each program. It takes PoCL half a second, unless it has miscompiled a loop.
const TIMEOUT: Duration = Duration::from_secs(3);

/// Compares wgcl with a native OpenCL driver.
#[derive(Parser)]
struct Arguments {
    /// A part of the native platform's name.
    #[arg(long, global = true, default_value = POCL)]
    platform: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Replaces each `-> ?` in case files with the native driver's results.
    Record { files: Vec<PathBuf> },
    /// Prints the generated program with this seed, and the native driver's results, as a case.
    Show {
        seed: u64,
        /// How many programs the case holds, from that seed on.
        #[arg(long, default_value_t = 1)]
        programs: u64,
    },
    /// Runs generated programs on both, with the adapter's own limits and with a browser's.
    Random {
        /// The first program's seed.
        #[arg(long, default_value_t = 0)]
        from: u64,
        /// How many to run.
        #[arg(long, default_value_t = 100)]
        programs: u64,
    },
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let native = Native::open(&arguments.platform)?;
    match arguments.command {
        Command::Record { files } => {
            for file in files {
                let recorded = native.record(&std::fs::read_to_string(&file)?).context(file.display().to_string())?;
                std::fs::write(file, recorded)?;
            }
        }
        Command::Show { seed, programs } => {
            std::thread::spawn(move || {
                std::thread::sleep(TIMEOUT * (programs as u32).saturating_add(3));
                eprintln!("the native driver does not finish");
                std::process::abort();
            });
            print!("{}", native.record(&generate::case(seed..seed + programs))?);
        }
        Command::Random { from, programs } => {
            let compared = compare(from..from + programs, &|seeds| record_apart(&arguments.platform, seeds))?;
            println!("{compared} programs agree in both modes; the native driver failed on {}", programs - compared);
        }
    }
    Ok(())
}

/// Records a case in a process of its own, since PoCL crashes on some kernels with barriers.
fn record_apart(platform: &str, seeds: Range<u64>) -> Result<String> {
    let (first, count) = (seeds.start.to_string(), seeds.count().to_string());
    let arguments = ["show", &first, "--programs", &count, "--platform", platform];
    let output = std::process::Command::new(std::env::current_exe()?).args(arguments).output()?;
    ensure!(output.status.success(), "the native driver ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Gives the number of programs that `record` had results for.
fn compare(seeds: Range<u64>, record: &dyn Fn(Range<u64>) -> Result<String>) -> Result<u64> {
    let options = wgcl::Options::from_env()?.cache(None);
    let open = |web| pollster::block_on(Runner::new(options.clone().web_limits(web)));
    let (modes, mut compared, mut failures) = ([("default", open(false)?), ("web", open(true)?)], 0, 0);
    let firsts = seeds.clone().step_by(PROGRAMS_PER_FILE as usize);
    let mut batches: VecDeque<_> = firsts.map(|first| first..seeds.end.min(first + PROGRAMS_PER_FILE)).collect();
    while let Some(batch) = batches.pop_front() {
        match record(batch.clone()) {
            Ok(text) => {
                let case = Case::parse(&text)?;
                for (mode, runner) in &modes {
                    for failure in pollster::block_on(runner.run("generated.cl", &case)) {
                        println!("{mode} mode: {failure:#}");
                        failures += 1;
                    }
                }
                compared += batch.end - batch.start;
            }
            Err(error) if batch.end - batch.start == 1 => println!("seed {} is left out: {error:#}", batch.start),
            Err(_) => batches.extend(batch.map(|seed| seed..seed + 1)),
        }
    }
    ensure!(failures == 0, "{failures} launches of {compared} programs disagree; `wgcl-reference show N` prints kN");
    ensure!(compared > 0, "the native driver ran no program");
    Ok(compared)
}

#[test]
fn generated_programs_agree_with_pocl() {
    let pocl = Native::open(POCL).unwrap();
    assert_eq!(compare(0..20, &|seeds| pocl.record(&generate::case(seeds))).unwrap(), 20);
}
