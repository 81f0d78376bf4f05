//! Replays a kernel's samples on both drivers, each in a process of its own.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use wgcl_benches::Platform;
use wgcl_capture::{Case, Expected, KernelProfile, Value};

use super::findings::{Kernel, Output, Sample, Times, Verdict};
use super::judge;
use crate::interrupt;
use crate::replay::Repeats;
use crate::replay::difference::Tolerance;
use crate::replay::race::Race;
use crate::replay::server::{Located, Manner, Replay, Request};
use crate::worker::Worker;

/// Drivers' caches of compiled code would make compile times say nothing.
const WITHOUT_CACHES: [(&str, &str); 5] = [
    ("WGCL_CACHE", "off"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("__GL_SHADER_DISK_CACHE", "0"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("NEO_CACHE_PERSISTENT", "0"),
];
/// These would overwrite what the program's own run wrote, slow the replay, or repeat what its cases say.
const NOT_INHERITED: [&str; 4] = ["WGCL_TRACE", "WGCL_DUMP", "WGCL_CHECK", "WGCL_BUILD_OPTIONS"];

pub struct Replayer {
    /// The native driver, if there is one.
    pub platform: Option<Platform>,
    ours: Side,
    native: Side,
    usual: Manner,
}

struct Side {
    worker: Worker,
    /// The last program, with its build time or its error.
    built: Option<(String, Result<f64, String>)>,
}

/// One launch of the program.
struct Launch {
    /// Among its kernel's launches.
    number: u64,
    case: Case,
    located: Located,
    /// The hash of its program.
    program: String,
}

impl Side {
    fn new(timeout: Duration, scratch: &Path) -> Result<Self> {
        let mut worker = Worker::new("replay-worker", timeout)?;
        worker.command().envs(WITHOUT_CACHES).env("POCL_CACHE_DIR", scratch.join("pocl"));
        NOT_INHERITED.iter().fold(worker.command(), |command, name| command.env_remove(name));
        Ok(Self { worker, built: None })
    }

    fn run(&mut self, launch: &Launch, manner: Manner, times: &mut Times) -> Result<Replay> {
        let built = self.built.take().filter(|(program, _)| *program == launch.program).unwrap_or_else(|| {
            let seconds = self.worker.ask(&Request::Build(launch.located.clone()));
            (launch.program.clone(), seconds.map_err(|error| format!("{error:#}")))
        });
        let seconds = self.built.insert(built).1.clone().map_err(|error| anyhow!(error));
        times.build_seconds = Some(seconds.context("building it")?);
        let replay: Replay = self.worker.ask(&Request::Run(launch.located.clone(), manner))?;
        times.first_launch_seconds.get_or_insert(replay.first_run_seconds);
        Ok(replay)
    }
}

impl Replayer {
    /// Uses this device of wgcl's, and the native one that is most like it.
    pub fn new(
        device: &wgcl::Device,
        against: Option<&str>,
        tolerance: Tolerance,
        timeout: Duration,
        scratch: &Path,
    ) -> Result<Self> {
        let (mut ours, mut native, info) = (Side::new(timeout, scratch)?, Side::new(timeout, scratch)?, device.info());
        ours.worker.command().env("WGCL_DEVICE", device.index().to_string());
        native.worker.command().args(["--like", &info.name, "--vendor", &info.vendor_id.to_string()]);
        native.worker.command().args(against.iter().flat_map(|against| ["--against", against]));
        let platform = native.worker.ask(&Request::Identify).context("looking for a native driver")?;
        let usual = Manner { free_local: false, strict: false, repeats: Repeats::USUAL, tolerance };
        Ok(Self { platform, ours, native, usual })
    }

    /// Fills in a kernel's row, and gives the case of the launch that it shows.
    pub fn replay(&mut self, profile: &KernelProfile, kernel: &mut Kernel) -> Option<Case> {
        let mut shown: Option<((Verdict, u64), Case)> = None;
        for sample in &profile.samples {
            let case = Case::load(&sample.folder).inspect_err(|error| kernel.problem = Some(format!("{error:#}")));
            let Ok(case) = case else { break };
            let located = Located { folder: sample.folder.clone(), directory: profile.directory.clone() };
            let mut launch = Launch { number: sample.launch, case, located, program: profile.program.clone() };
            let rank = (self.compare(&mut launch, kernel), sample.items);
            if shown.as_ref().is_none_or(|(best, _)| rank > *best) {
                (kernel.verdict, kernel.shown_launch) = (rank.0, Some(launch.number));
                shown.replace((rank, launch.case)).inspect(|(_, case)| discard(case));
            } else {
                discard(&launch.case);
            }
            // Its other launches would most likely fail too, and perhaps take the timeout each.
            if kernel.problem.is_some() {
                break;
            }
        }
        kernel.problem = kernel.problem.take().or(profile.obstacle.clone());
        kernel.average();
        shown.map(|(_, case)| case)
    }

    /// Adds a sample or a problem to the kernel's row, and notes in the case what the native driver gave.
    fn compare(&mut self, launch: &mut Launch, kernel: &mut Kernel) -> Verdict {
        let ours = self.ours.run(launch, self.usual, &mut kernel.wgcl);
        if let Ok(Replay { seconds, .. }) = ours {
            kernel.wgcl.launch_seconds = Some(seconds);
            kernel.first_replay_seconds = kernel.first_replay_seconds.or((launch.number == 1).then_some(seconds));
        }
        let native = self.on_native(launch, Manner { free_local: launch.case.local_is_free, ..self.usual }, kernel);
        let (verdict, error) = match (ours, native) {
            (Ok(ours), native) => match native.and_then(|native| self.judge(launch, &ours, native, kernel)) {
                Ok(sample) => return kernel.samples.push_mut(sample).verdict(),
                Err(error) => (Verdict::NotReplayed, error),
            },
            (Err(_), _) if let Err(interrupted) = interrupt::check() => (Verdict::NotReplayed, interrupted),
            (Err(error), native) => {
                native.iter().for_each(|native| expect(&mut launch.case, native, |_| true));
                (Verdict::Failed, error.context(format!("launch {} on wgcl", launch.number)))
            }
        };
        kernel.problem = Some(format!("{error:#}"));
        verdict
    }

    fn on_native(&mut self, launch: &Launch, manner: Manner, kernel: &mut Kernel) -> Result<Replay> {
        let name = &self.platform.as_ref().context("there is no native OpenCL driver")?.name;
        let replay = self.native.run(launch, manner, &mut kernel.native);
        replay.with_context(|| format!("launch {} on {name}", launch.number))
    }

    fn judge(&mut self, launch: &mut Launch, ours: &Replay, mut native: Replay, kernel: &mut Kernel) -> Result<Sample> {
        let (native_seconds, tolerance) = (native.seconds, self.usual.tolerance);
        let differs = |outputs: &[Output]| outputs.iter().any(|output| output.verdict == Verdict::Differs);
        let mut outputs = judge::outputs(&launch.case, ours, &native, tolerance)?;
        // Before wgcl is blamed, the native driver gets its work-groups, and more chances to disagree with itself.
        let mut manner = Manner { repeats: Repeats::THOROUGH, ..self.usual };
        if differs(&outputs) {
            let again = self.on_native(launch, manner, kernel).or_else(|_| {
                manner.free_local = launch.case.local_is_free;
                self.on_native(launch, manner, kernel)
            });
            native = again.unwrap_or(native);
            outputs = judge::outputs(&launch.case, ours, &native, tolerance)?;
        }
        let manner = Manner { strict: true, repeats: Repeats::FEW, ..manner };
        if differs(&outputs)
            && let Ok(strict) = self.on_native(launch, manner, kernel)
        {
            judge::excuse_rounding(&launch.case, &mut outputs, [ours, &native, &strict], tolerance)?;
        }
        // A search that fails finds no race.
        let race = differs(&outputs).then(|| self.ours.worker.ask(&Request::FindRace(launch.located.clone())));
        let race: Option<Race> = race.and_then(Result::unwrap_or_default);
        race.iter().for_each(|race| judge::excuse_race(&launch.case, &mut outputs, race));
        let is_open =
            |output: &Output| matches!(output.verdict, Verdict::Rounding | Verdict::Reordered | Verdict::Races);
        expect(&mut launch.case, &native, |index| !outputs.iter().any(|it| it.argument == index && is_open(it)));
        Ok(Sample {
            launch: launch.number,
            global: launch.case.global.clone(),
            local: launch.case.local.clone(),
            wgcl_seconds: ours.seconds,
            native_seconds,
            native_runs: native.runs,
            counts_atomically: launch.case.counts_atomically,
            race: race.map(|race| race.name),
            outputs,
        })
    }
}

/// Has the case expect the native driver's outputs, where they are `wanted` and do not vary beyond the tolerance.
fn expect(case: &mut Case, native: &Replay, wanted: impl Fn(usize) -> bool) {
    for (index, argument) in case.arguments.iter_mut().enumerate().filter(|&(index, _)| wanted(index)) {
        let Value::Memory(wgcl_capture::Memory { output: Some(output), .. }) = &mut argument.value else { continue };
        output.expected = match native.changes.iter().find(|change| change.argument == index) {
            None => Some(Expected::Unchanged),
            Some(change) if change.own_difference.as_ref().is_some_and(|own| own.wrong > 0) => None,
            Some(change) => Some(Expected::File(change.file.clone())),
        };
    }
}

/// Frees the room that a case's files take, once nothing more is wanted of it.
pub fn discard(case: &Case) {
    // What is left goes with the scratch folder.
    let _ = fs::remove_dir_all(&case.folder);
}
