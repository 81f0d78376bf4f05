//! The `wgcl` command.

mod array;
mod bench;
mod compare;
mod devices;
mod exec;
mod interrupt;
mod progress;
mod replay;
mod report;
mod run;
mod run_case;
mod selftest;
mod translate;
mod windows_loader;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory, Parser, Subcommand};

/// OpenCL on WebGPU: runs OpenCL programs and kernels on any Vulkan, Metal or DX12 GPU.
#[derive(Parser)]
#[command(name = "wgcl", version, after_help = "WGCL_DEVICE chooses an adapter by its index or a part of its name.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices, with their limits and what they emulate
    Devices(devices::Devices),
    /// Print the WGSL for the kernels of an OpenCL C file
    Translate(translate::Translate),
    /// Launch a kernel on .npy files and numbers, or replay a saved case
    Run(run::Run),
    /// Run any OpenCL program on wgcl
    Exec(exec::Exec),
    /// Run a program on wgcl, and compare its kernels' results and speed with a native driver's
    Compare(compare::Compare),
    /// Check that wgcl's results are right on each adapter
    Selftest(selftest::Selftest),
    /// Measure wgcl's speed on this machine, beside the native OpenCL drivers
    Bench(bench::Bench),
    /// Print the script that completes this command in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The processes that this command starts. They are no part of [`Cli`], whose completions would offer them.
#[derive(Parser)]
enum Internal {
    ReplayWorker(replay::server::Server),
    SelftestWorker(selftest::checks::Server),
}

/// An OpenCL C file, and how to build it.
#[derive(Args)]
struct SourceFile {
    /// The OpenCL C file, or a SPIR-V module
    file: PathBuf,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for included files in this folder too
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<String>,
    /// More of OpenCL's build options, as in --options "-cl-std=CL3.0"
    #[arg(long, allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    options: String,
}

impl SourceFile {
    fn read(&self) -> Result<wgcl::Source> {
        let name = self.file.display().to_string();
        let text = std::fs::read(&self.file).with_context(|| format!("cannot read {name}"))?;
        let source =
            if wgcl::internal::shaders::is_spirv(&text) { wgcl::Source::spirv(text) } else { wgcl::Source::new(text) };
        Ok(source.name(name).options(self.all_options()))
    }

    fn all_options(&self) -> String {
        let quoted = |flag: &str, value: &String| format!("{flag} \"{}\" ", value.replace('"', "\\\""));
        let defines = self.defines.iter().map(|define| quoted("-D", define));
        let options: String = defines.chain(self.includes.iter().map(|folder| quoted("-I", folder))).collect();
        options + &self.options
    }
}

/// From one to three sizes.
#[derive(Clone)]
struct Sizes(Vec<usize>);

impl std::str::FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sizes: Option<Vec<usize>> =
            text.split(['x', ',']).map(|size| size.parse().ok().filter(|&size| size > 0)).collect();
        sizes
            .filter(|sizes| sizes.len() <= 3)
            .map(Self)
            .ok_or("expected up to three sizes, such as 256 or 16x16".into())
    }
}

fn dispatch(command: Command, out: &mut impl Write) -> Result<ExitCode> {
    match command {
        Command::Devices(devices) => return devices.run(out),
        Command::Exec(exec) => return exec.run(),
        Command::Bench(bench) => return bench.run(out),
        Command::Compare(compare) => return Ok(compare.run(out)),
        Command::Selftest(selftest) => return selftest.run(out),
        Command::Translate(translate) => translate.run(out)?,
        Command::Run(run) => return run.run(out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wgcl", &mut script);
            out.write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The command line. clap would take values such as `-1,2` and `-1e-3` for flags, so they get a space in front.
fn words() -> Vec<OsString> {
    let is_run = std::env::args_os().nth(1).is_some_and(|command| command == "run");
    let is_negative = |text: &str| text.starts_with('-') && text.split(',').all(|it| it.trim().parse::<f64>().is_ok());
    let shield = |word: OsString| match word.to_str() {
        Some(text) if is_run && is_negative(text) => format!(" {text}").into(),
        _ => word,
    };
    std::env::args_os().map(shield).collect()
}

fn main() -> ExitCode {
    let outcome = match Internal::try_parse() {
        Ok(Internal::ReplayWorker(server)) => server.run(),
        Ok(Internal::SelftestWorker(server)) => server.run(),
        Err(_) => dispatch(Cli::parse_from(words()).command, &mut io::stdout()),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        match error.downcast_ref::<wgcl::Error>().filter(|error| error.code() == wgcl::Code::BUILD_PROGRAM_FAILURE) {
            Some(build) => eprintln!("{}", build.message().trim_end()),
            None => eprintln!("wgcl: {error:#}"),
        }
        ExitCode::FAILURE
    })
}
