//! Records a program's times and a sample of its launches, for `wgcl compare`.
//!
//! The command makes a folder with [`Settings`] in it, and names it in a variable. In each process that loads it, the
//! driver then makes a folder there with a [`Profile`], and a [`Case`] for each sample.

#![warn(missing_docs)]

mod case;
mod describe;
mod number;
mod profile;
mod recorder;
mod sample;
mod sampler;

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
pub use case::{Argument, Buffer, Case, Expected, Field, Image, Memory, Output, Program, Unit, Value};
pub use number::Number;
pub use profile::{HostTimes, KernelProfile, Profile, Sample, Settings};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The variable that names the folder. It is private to the command and the driver.
pub const VARIABLE: &str = "WGCL_CAPTURE";

/// Starts to record this process, if it runs under `wgcl compare`. The platform must be made afterwards.
pub fn start() {
    let Some(folder) = std::env::var_os(VARIABLE) else { return };
    match recorder::Recorder::new(Path::new(&folder)) {
        Ok(recorder) => wgcl::internal::watch(Box::new(recorder)),
        Err(error) => drop(writeln!(std::io::stderr(), "wgcl: this process is not recorded: {error:#}")),
    }
}

/// Reads a JSON file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || Ok::<T, anyhow::Error>(serde_json::from_slice(without_bom(&fs::read(path)?))?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a JSON file.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)? + "\n";
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Some editors put a byte order mark at the start.
fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
