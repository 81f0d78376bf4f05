//! `wgcl compare`

mod details;
mod findings;
mod judge;
mod record;
mod replayer;
mod report;
mod save;

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::value_parser;
use wgcl_benches::Platform;
use wgcl_capture::{Case, KernelProfile, Profile, Settings};

use self::findings::{Findings, Kernel, Listing, Verdict};
use self::record::{Recording, Scratch};
use self::replayer::Replayer;
use crate::replay::difference::Tolerance;
use crate::report::{Files, Tone};
use crate::{exec, interrupt, progress};

const HELP: &str = "\
The exit status is 0 if the results agree, 1 if they differ, and 2 if the program failed or nothing was compared.
Ctrl-C stops the program, and what has run so far is compared.

Example: wgcl compare --html report.html -- python3 train.py";

/// The most of a program's source that the page shows.
const LISTING_BYTES: usize = 100_000;

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Compare {
    /// The native platform or device whose name contains this [default: the one most like wgcl's]
    #[arg(long, value_name = "PLATFORM")]
    against: Option<String>,
    /// Replay only the kernels whose names contain this; may be given several times
    #[arg(short, long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// The most launches of each kernel to replay
    #[arg(long, value_name = "COUNT", default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    samples: u16,
    /// The most that the samples may take in the temporary folder. One launch may have a quarter
    #[arg(long, value_name = "MiB", default_value_t = 8192)]
    max_data: u32,
    /// How far floats may differ [default: 256, and 4 for half]
    #[arg(long, value_name = "COUNT")]
    ulps: Option<u32>,
    /// How long a driver may take to build a program, or to replay a launch
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// Keep one launch of each kernel here, as a case for `wgcl run`
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
    /// The driver to use, instead of the installed one
    #[arg(long, value_name = "LIBRARY")]
    driver: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

impl Compare {
    /// As with `diff`, a status of 1 means that the results differ, so errors have 2.
    pub fn run(self, out: &mut impl Write) -> ExitCode {
        ExitCode::from(self.compare(out).unwrap_or_else(|error| {
            eprintln!("wgcl: {error:#}");
            2
        }))
    }

    fn compare(&self, out: &mut impl Write) -> Result<u8> {
        let command = exec::on_wgcl(&self.command, self.driver.clone())?;
        self.files.check()?;
        if let Some(folder) = &self.save {
            fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let platform = wgcl::Platform::new()?;
        interrupt::catch();
        let scratch = Scratch::new()?;
        let replayer = |device| {
            let timeout = Duration::from_secs(self.timeout.into());
            Replayer::new(device, self.against.as_deref(), Tolerance(self.ulps), timeout, scratch.path())
        };
        // A wrong name is better found before the program runs.
        replayer(&platform.devices()[0])?;

        let (samples, max_bytes) = (self.samples.into(), u64::from(self.max_data) << 20);
        let settings = Settings { samples, max_bytes, kernels: self.kernels.clone() };
        let recording = record::record(command, &settings, scratch.path())?;
        // The program's last line may be unfinished.
        let _ = writeln!(out);
        let busiest = recording.profile.kernels.first().map(|kernel| kernel.device);
        let device = platform.devices().iter().find(|device| Some(device.index()) == busiest);
        let device = device.unwrap_or(&platform.devices()[0]);
        let mut replayer = replayer(device)?;
        let mut findings = self.begin(&recording, Platform::of_wgcl(device.info()), replayer.platform.clone());
        let saved = self.replay(&mut replayer, &recording.profile.kernels, &mut findings);
        if device.is_software() {
            discount_compiling(&recording.profile.kernels, &mut findings);
        }
        findings.rank();

        let report = report::report(&findings);
        self.files.deliver(&report, &findings, out)?;
        saved?;
        interrupt::check()?;
        Ok(match report.verdict.0 {
            _ if findings.count(Verdict::Differs) > 0 => 1,
            Tone::Bad => 2,
            _ => 0,
        })
    }

    /// The findings, as far as the program's own run gives them.
    fn begin(&self, recording: &Recording, wgcl: Platform, native: Option<Platform>) -> Findings {
        let Profile { host, transfers, transfer_seconds, ref kernels } = recording.profile;
        let row = |(index, kernel): (usize, &KernelProfile)| Kernel {
            name: kernel.name.clone(),
            label: match kernels[..index].iter().filter(|other| other.name == kernel.name).count() {
                0 => kernel.name.clone(),
                earlier => format!("{} #{}", kernel.name, earlier + 1),
            },
            program: kernel.program.clone(),
            launches: kernel.launches,
            seconds: kernel.seconds,
            ..Kernel::default()
        };
        Findings {
            format: 1,
            command: self.command.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            failure: recording.failure.clone(),
            seconds: recording.seconds,
            processes: recording.processes,
            wgcl,
            native,
            host_seconds: host,
            transfers,
            transfer_seconds,
            kernels: kernels.iter().enumerate().map(row).collect(),
            listings: Vec::new(),
        }
    }

    /// Replays every kernel. An error is that of a case that could not be saved.
    fn replay(&self, replayer: &mut Replayer, profiles: &[KernelProfile], findings: &mut Findings) -> Result<()> {
        // A program's kernels follow one another, so that it is built once.
        let mut order: Vec<usize> = (0..profiles.len()).collect();
        order.sort_by_cached_key(|&index| profiles.iter().position(|first| first.program == profiles[index].program));
        let mut outcome = Ok(());
        for (done, index) in order.into_iter().enumerate() {
            let kernel = &mut findings.kernels[index];
            progress::step(done, profiles.len(), &format!("replaying {}", kernel.label));
            let Some(case) = replayer.replay(&profiles[index], kernel) else { continue };
            if findings.listings.last().is_none_or(|listing| listing.program != kernel.program) {
                findings.listings.push(Listing { program: kernel.program.clone(), text: listing(&case) });
            }
            if let Some(folder) = &self.save {
                outcome = outcome.and(save::save(&case, folder).map(|saved| kernel.case = Some(saved)));
            }
            replayer::discard(&case);
        }
        progress::end();
        outcome
    }
}

/// A software adapter compiles a shader as it first runs it. What that launch took beyond its replay was compiling.
fn discount_compiling(profiles: &[KernelProfile], findings: &mut Findings) {
    let host = &mut findings.host_seconds;
    for (profile, kernel) in profiles.iter().zip(&mut findings.kernels) {
        let Some((first, replayed)) = profile.first_seconds.zip(kernel.first_replay_seconds) else { continue };
        let excess = (first - replayed).max(0.0);
        let waited = excess.min(host.waiting);
        kernel.seconds -= excess;
        (host.waiting, host.compiling) = (host.waiting - waited, host.compiling + waited);
    }
}

/// A program's options and source, without the files that it includes.
fn listing(case: &Case) -> String {
    let unit = |unit: &wgcl_capture::Unit| {
        let text = case.text(&unit.file).unwrap_or_default();
        let options = if unit.options.is_empty() { String::new() } else { format!("// Options: {}\n", unit.options) };
        let options = match &case.program.wgcl_options[..] {
            "" => options,
            more => format!("{options}// On wgcl, also: {more}\n"),
        };
        let rest = if text.len() > LISTING_BYTES { "\n// The rest is left out." } else { "" };
        format!("{options}{}{rest}\n", String::from_utf8_lossy(&text[..text.len().min(LISTING_BYTES)]))
    };
    case.program.units.iter().map(unit).collect()
}
