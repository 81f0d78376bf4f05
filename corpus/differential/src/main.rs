//! The command line of the pass-by-pass comparison. `corpus/README.md` shows its use.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use wgcl_corpus::Case;
use wgcl_differential::{Setup, generate, interpret, record, reduce, search};
use wgcl_shaders::Verdict;

/// Interprets kernels before and after each of the compiler's passes.
#[derive(Parser)]
enum Command {
    /// Compares the passes on generated kernels.
    Search {
        /// The first kernel's seed.
        #[arg(long, default_value_t = 0)]
        from: u64,
        /// How many to try.
        #[arg(long, default_value_t = 1000)]
        kernels: u64,
        /// Stop after this many failures.
        #[arg(long, default_value_t = 10)]
        failures: usize,
    },
    /// Compares the passes on case files, in every setup.
    Check { files: Vec<PathBuf> },
    /// Prints a seed or a case file, with each `-> ?` replaced by the result before any pass.
    Show { seed_or_file: String },
    /// Shrinks a failing seed or case file of one launch, and prints it as a case.
    Reduce { seed_or_file: String },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Search { from, kernels, failures } => {
            let tally = search(from..from + kernels, failures);
            println!("{tally}");
            ensure!(tally.failures.is_empty(), "`wgcl-differential reduce SEED` shrinks a failure");
        }
        Command::Check { files } => check(&files)?,
        Command::Show { seed_or_file } => print_recorded(case_text(&seed_or_file)?, &Setup::WEB)?,
        Command::Reduce { seed_or_file } => {
            let text = case_text(&seed_or_file)?;
            let reduced = Setup::all().find_map(|setup| Some((reduce(&text, &setup).ok()?, setup)));
            let (text, setup) = reduced.context("no pass gets it wrong")?;
            print_recorded(text, &setup)?;
        }
    }
    Ok(())
}

fn case_text(seed_or_file: &str) -> Result<String> {
    seed_or_file
        .parse()
        .map(generate)
        .or_else(|_| std::fs::read_to_string(seed_or_file).context(seed_or_file.to_owned()))
}

fn print_recorded(text: String, setup: &Setup) -> Result<()> {
    print!("{}", record(&text, setup)?.unwrap_or(text));
    Ok(())
}

fn check(files: &[PathBuf]) -> Result<()> {
    let mut failures = 0;
    for file in files {
        let case = Case::parse(&std::fs::read_to_string(file)?).context(file.display().to_string())?;
        for setup in Setup::all() {
            for outcome in interpret(&case, &setup).context(file.display().to_string())? {
                let finding = match &outcome.verdict {
                    Verdict::Agrees { .. } => "agrees".into(),
                    Verdict::Undefined(reason) => format!("left out: {reason}"),
                    Verdict::Differs(difference) => format!("FAILED {difference}"),
                };
                failures += usize::from(matches!(outcome.verdict, Verdict::Differs(_)));
                println!("{} {} on {}: {finding}", file.display(), outcome.run.kernel, setup.name);
            }
        }
    }
    ensure!(failures == 0, "{failures} launches do not agree");
    Ok(())
}
