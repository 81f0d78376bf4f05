//! `wgcl exec`

use std::env::{self, consts};
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
#[command(after_help = "Except on Windows, the program sees wgcl as its only platform.\n\
    Example: wgcl exec --check -- python3 train.py")]
pub struct Exec {
    /// Report accesses out of bounds, leaks and other mistakes
    #[arg(long)]
    check: bool,
    /// Write a timeline that ui.perfetto.dev opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The driver to use, instead of the installed one
    #[arg(long, value_name = "LIBRARY")]
    driver: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

impl Exec {
    pub fn run(self) -> Result<ExitCode> {
        let mut command = on_wgcl(&self.command, self.driver)?;
        if self.check {
            command.env("WGCL_CHECK", "1");
        }
        if let Some(trace) = self.trace {
            command.env("WGCL_TRACE", path::absolute(trace)?);
        }
        replace_with(command).with_context(|| format!("cannot run {}", self.command[0].display()))
    }
}

/// A command that runs a program, given with its arguments, on this driver or else the installed one.
pub fn on_wgcl(words: &[OsString], driver: Option<PathBuf>) -> Result<Command> {
    let driver = choose_driver(driver)?;
    if cfg!(windows) {
        eprintln!("wgcl: {}", crate::windows_loader::warning(&driver));
    }
    let mut command = Command::new(&words[0]);
    // Debian's loader reads the first variable, and the Khronos one the second.
    command.args(&words[1..]).env("OCL_ICD_VENDORS", &driver).env("OCL_ICD_FILENAMES", &driver);
    Ok(command)
}

/// The full path of this driver, or else of the installed one.
pub fn choose_driver(given: Option<PathBuf>) -> Result<PathBuf> {
    let driver = path::absolute(given.map_or_else(find_driver, Ok)?)?;
    ensure!(driver.is_file(), "there is no driver at {}", driver.display());
    Ok(driver)
}

#[cfg(unix)]
fn replace_with(mut command: Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn replace_with(mut command: Command) -> std::io::Result<ExitCode> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}

/// Looks beside this command, in the `lib` folder of its prefix, and among the system's drivers.
fn find_driver() -> Result<PathBuf> {
    let name = format!("{}wgcl_icd{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let this = env::current_exe()?;
    let beside = ["", "../lib", "../lib/wgcl"].map(|folder| this.with_file_name(folder).join(&name));
    let registered =
        std::fs::read_to_string("/etc/OpenCL/vendors/wgcl.icd").map(|path| Path::new(path.trim()).to_owned());
    beside.into_iter().chain(registered).find(|path| path.is_file()).with_context(|| {
        format!(
            "the driver, {name}, is not installed; `cargo install` gives only this command. Install wgcl's .deb, or \
             run `make install` in its source folder, or build it with `cargo build --release -p wgcl-icd` and pass \
             it with --driver"
        )
    })
}
