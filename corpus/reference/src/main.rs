//! Compares wgcl with a native OpenCL driver.

mod generate;
mod native;

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use wgcl_corpus::{Case, Runner};

use self::native::Native;

const POCL: &str = "Portable Computing Language";

/// Building costs the native driver the same for one small kernel as for several.
const PROGRAMS_PER_FILE: u64 = 10;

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
        Command::Show { seed, programs } => print!("{}", native.record(&generate::case(seed..seed + programs))?),
        Command::Random { from, programs } => {
            compare(&native, from..from + programs)?;
            println!("{programs} programs agree in both modes");
        }
    }
    Ok(())
}

fn compare(native: &Native, seeds: Range<u64>) -> Result<()> {
    let options = wgcl::Options::from_env()?.cache(None);
    let open = |web| pollster::block_on(Runner::new(options.clone().web_limits(web)));
    let (modes, mut failures) = ([("default", open(false)?), ("web", open(true)?)], 0);
    for first in seeds.clone().step_by(PROGRAMS_PER_FILE as usize) {
        let batch = first..seeds.end.min(first + PROGRAMS_PER_FILE);
        let case = Case::parse(&native.record(&generate::case(batch.clone())).context(format!("seeds {batch:?}"))?)?;
        for (mode, runner) in &modes {
            for failure in pollster::block_on(runner.run("generated.cl", &case)) {
                println!("{mode} mode, seeds {batch:?}: {failure:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} launches disagree; `wgcl-reference show N` prints the kernel kN");
    Ok(())
}

#[test]
fn generated_programs_agree_with_pocl() {
    compare(&Native::open(POCL).unwrap(), 0..20).unwrap();
}
