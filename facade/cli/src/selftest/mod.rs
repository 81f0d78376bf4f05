//! `wgcl selftest`

pub mod checks;
mod report;

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;
use wgcl::{Device, Platform};

use self::checks::{Check, Outcome};
use crate::report::Files;
use crate::worker::Worker;
use crate::{devices, progress};

const HELP: &str = "\
A check is named like corpus/pointers, precision/float/sin or expressions/3. WGCL_DEVICE chooses one adapter.

Example: wgcl selftest --html report.html";

/// Each process has a device of its own, which takes memory.
const MAX_PROCESSES: usize = 8;

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Selftest {
    /// Run only the checks whose names contain one of these
    #[arg(value_name = "CHECK")]
    only: Vec<String>,
    /// How long one check may take
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Take the driver to have no faults, to see which checks then fail
    #[arg(long, hide = true)]
    without_workarounds: bool,
    #[command(flatten)]
    files: Files,
}

/// What `--json` writes.
#[derive(Serialize)]
struct Findings {
    format: u32,
    version: &'static str,
    system: String,
    /// Those of wgcl and of the drivers under it.
    variables: BTreeMap<String, String>,
    passed: bool,
    adapters: Vec<Adapter>,
}

#[derive(Serialize)]
struct Adapter {
    #[serde(skip)]
    label: String,
    /// As `wgcl devices --json` gives it.
    device: Value,
    workarounds: Vec<String>,
    seconds: f64,
    checks: Vec<Checked>,
}

#[derive(Serialize)]
struct Checked {
    name: String,
    status: Status,
    seconds: f64,
    failures: Vec<String>,
    /// Of a function.
    worst_ulp: Option<f64>,
    limit_ulp: Option<f64>,
    #[serde(skip)]
    workarounds: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
    Skipped,
}

impl Adapter {
    fn failed(&self) -> impl Iterator<Item = &Checked> {
        self.checks.iter().filter(|check| check.status == Status::Failed)
    }
}

impl Selftest {
    pub fn run(self, out: &mut impl Write) -> Result<ExitCode> {
        self.files.check()?;
        let all = checks::all(false);
        for part in &self.only {
            let is_known = all.iter().any(|(name, _)| name.contains(part));
            ensure!(is_known, "no check is called {part:?}; the parts are probes, corpus, precision and expressions");
        }
        let platform = Platform::new()?;
        let adapters: Vec<Adapter> =
            platform.devices().iter().map(|device| self.test(device)).collect::<Result<_>>()?;
        progress::end();

        let is_ours = |name: &str| ["WGCL_", "WGPU_", "VK_", "MESA_", "GALLIUM_"].iter().any(|it| name.starts_with(it));
        let variables = env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        let findings = Findings {
            format: 1,
            version: env!("CARGO_PKG_VERSION"),
            system: format!("{} on {}", env::consts::OS, env::consts::ARCH),
            variables: variables.filter(|(name, _)| is_ours(name)).collect(),
            passed: adapters.iter().all(|adapter| adapter.failed().next().is_none()),
            adapters,
        };
        self.files.deliver(&report::report(&findings), &findings, out)?;
        Ok(if findings.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn test(&self, device: &Device) -> Result<Adapter> {
        let (start, info) = (Instant::now(), device.info());
        let is_wanted = |name: &str| self.only.is_empty() || self.only.iter().any(|part| name.contains(part));
        let mut list = checks::all(device.is_software() && self.only.is_empty());
        list.retain(|(name, check)| *check == Check::Probes || is_wanted(name));
        let next = AtomicUsize::new(0);
        let run_next = |worker: &mut Worker| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let (name, check) = list.get(index)?;
            progress::step(index, list.len(), &format!("{name} on {}", info.name));
            Some((index, run_check(worker, name, *check)))
        };

        let processes = thread::available_parallelism().map_or(1, usize::from).min(MAX_PROCESSES);
        let mut workers: Vec<Worker> = (0..processes).map(|_| self.worker(device)).collect::<Result<_>>()?;
        let mut done = Vec::from_iter(run_next(&mut workers[0]));
        // Nothing else can work on an adapter that does not open.
        if done.iter().all(|(_, probes)| probes.status == Status::Passed) {
            thread::scope(|scope| {
                let drain =
                    |mut worker| scope.spawn(move || Vec::from_iter(std::iter::from_fn(|| run_next(&mut worker))));
                for thread in workers.into_iter().map(drain).collect::<Vec<_>>() {
                    done.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
                }
            });
        }
        done.sort_by_key(|&(index, _)| index);
        let checks: Vec<Checked> = done.into_iter().map(|(_, checked)| checked).collect();
        Ok(Adapter {
            label: format!("{} on {}", info.name, info.backend),
            device: devices::to_json(device),
            workarounds: checks.iter().flat_map(|check| check.workarounds.clone()).collect(),
            seconds: start.elapsed().as_secs_f64(),
            checks,
        })
    }

    fn worker(&self, device: &Device) -> Result<Worker> {
        let mut worker = Worker::new("selftest-worker", Duration::from_secs(self.timeout.into()))?;
        worker
            .command()
            .arg(device.index().to_string())
            .args(self.without_workarounds.then_some("--without-workarounds"));
        Ok(worker)
    }
}

fn run_check(worker: &mut Worker, name: &str, check: Check) -> Checked {
    let start = Instant::now();
    let Outcome { failures, skipped, error, workarounds } = worker
        .ask(&check)
        .unwrap_or_else(|error| Outcome { failures: vec![format!("{error:#}")], ..Outcome::default() });
    let status = match failures[..] {
        [] if skipped => Status::Skipped,
        [] => Status::Passed,
        _ => {
            // The device may be lost.
            worker.stop();
            Status::Failed
        }
    };
    let ((worst_ulp, limit_ulp), seconds) = (error.unzip(), start.elapsed().as_secs_f64());
    Checked { name: name.into(), status, seconds, failures, worst_ulp, limit_ulp, workarounds }
}
