//! Replays a kernel's samples on both drivers, each in a process of its own.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use wgcl_benches::Platform;
use wgcl_capture::{Case, Expected, KernelProfile, Value};

use super::findings::{Kernel, Sample, Times, Verdict};
use super::judge;
use crate::replay::Repeats;
use crate::replay::difference::Tolerance;
use crate::replay::server::{Located, Replay, Request};
use crate::worker::Worker;

/// Drivers' caches of compiled code would make compile times say nothing.
const WITHOUT_CACHES: [(&str, &str); 5] = [
    ("WGCL_CACHE", "off"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("__GL_SHADER_DISK_CACHE", "0"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("NEO_CACHE_PERSISTENT", "0"),
];
/// These would overwrite what the program's own run wrote, or slow the replay.
const DIAGNOSTICS: [&str; 3] = ["WGCL_TRACE", "WGCL_DUMP", "WGCL_CHECK"];

pub struct Replayer {
    ours: Side,
    native: Side,
    pub platform: Option<Platform>,
    tolerance: Tolerance,
}

struct Side {
    worker: Worker,
    /// The last program, with its build time or its error.
    built: Option<(String, Result<f64, String>)>,
}

/// What stopped a sample, and the verdict that this brings.
struct Stop(Verdict, anyhow::Error);

impl Side {
    fn new(timeout: Duration, scratch: &Path) -> Result<Self> {
        let mut worker = Worker::new("replay-worker", timeout)?;
        worker.command().envs(WITHOUT_CACHES).env("POCL_CACHE_DIR", scratch.join("pocl"));
        DIAGNOSTICS.iter().fold(worker.command(), |command, name| command.env_remove(name));
        Ok(Self { worker, built: None })
    }

    fn run(
        &mut self,
        program: &str,
        request: (&Located, bool, Repeats, Tolerance),
        times: &mut Times,
    ) -> Result<Replay> {
        let (case, free_local, repeats, tolerance) = request;
        let built = self.built.take().filter(|(built, _)| built == program).unwrap_or_else(|| {
            (program.into(), self.worker.ask(&Request::Build(case.clone())).map_err(|error| format!("{error:#}")))
        });
        let seconds = self.built.insert(built).1.clone().map_err(|error| anyhow!(error));
        times.build_seconds = Some(seconds.context("building it")?);
        let replay: Replay = self.worker.ask(&Request::Run { case: case.clone(), free_local, repeats, tolerance })?;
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
        Ok(Self { ours, native, platform, tolerance })
    }

    /// Fills in a kernel's row, and gives the case that shows most: the worst, and of those the longest.
    pub fn replay(&mut self, profile: &KernelProfile, kernel: &mut Kernel) -> Option<Case> {
        kernel.problem = profile.obstacle.clone().filter(|_| profile.samples.is_empty());
        let mut best: Option<((Verdict, u64), Case)> = None;
        for sample in &profile.samples {
            let mut case = match Case::load(&sample.folder) {
                Ok(case) => case,
                Err(error) => {
                    kernel.problem.get_or_insert(format!("{error:#}"));
                    continue;
                }
            };
            let located = Located { folder: sample.folder.clone(), directory: profile.directory.clone() };
            let outcome = self.sample(&mut case, &located, sample.launch, kernel);
            let verdict = outcome.as_ref().map_or_else(|stop| stop.0, Sample::verdict);
            kernel.verdict = kernel.verdict.max(verdict);
            if best.as_ref().is_none_or(|(rank, _)| (verdict, sample.items) >= *rank) {
                best.replace(((verdict, sample.items), case)).iter().for_each(|(_, case)| discard(case));
            } else {
                discard(&case);
            }
            match outcome {
                Ok(compared) => kernel.samples.push(compared),
                // Its other launches would most likely fail too, and perhaps take the timeout each.
                Err(Stop(_, error)) => {
                    kernel.problem = Some(format!("{error:#}"));
                    break;
                }
            }
        }
        if !kernel.samples.is_empty() {
            let mean =
                |time: fn(&Sample) -> f64| kernel.samples.iter().map(time).sum::<f64>() / kernel.samples.len() as f64;
            let (ours, native) = (mean(|sample| sample.wgcl_seconds), mean(|sample| sample.native_seconds));
            (kernel.wgcl.launch_seconds, kernel.native.launch_seconds) = (Some(ours), Some(native));
            kernel.speed = (ours > 0.0 && native > 0.0).then(|| native / ours);
        }
        best.map(|(_, case)| case)
    }

    /// Compares one launch, and notes in its case what the native driver gave.
    fn sample(&mut self, case: &mut Case, located: &Located, launch: u64, kernel: &mut Kernel) -> Result<Sample, Stop> {
        let (tolerance, skip) = (self.tolerance, |error| Stop(Verdict::NotReplayed, error));
        let name = &self.platform.as_ref().context("there is no native OpenCL driver").map_err(skip)?.name;
        let mut on_native = |free_local, repeats, kernel: &mut Kernel| {
            let replay =
                self.native.run(&kernel.program, (located, free_local, repeats, tolerance), &mut kernel.native);
            replay.with_context(|| format!("launch {launch} on {name}"))
        };
        let mut native = on_native(case.local_is_free, Repeats::USUAL, kernel).map_err(skip)?;
        let ours = self.ours.run(&kernel.program, (located, false, Repeats::USUAL, tolerance), &mut kernel.wgcl);
        let ours = ours.with_context(|| format!("launch {launch} on wgcl")).map_err(|error| {
            expect(case, &native, |_| true);
            Stop(if crate::interrupt::check().is_ok() { Verdict::Failed } else { Verdict::NotReplayed }, error)
        })?;
        let (mut outputs, native_seconds) =
            (judge::outputs(case, &ours, &native, tolerance).map_err(skip)?, native.seconds);

        // Before wgcl is blamed, the native driver gets its work-groups, and more chances to disagree with itself.
        if outputs.iter().any(|output| output.verdict == Verdict::Differs) {
            let again = on_native(false, Repeats::THOROUGH, kernel);
            native = again.or_else(|_| on_native(case.local_is_free, Repeats::THOROUGH, kernel)).map_err(skip)?;
            outputs = judge::outputs(case, &ours, &native, tolerance).map_err(skip)?;
        }
        expect(case, &native, |argument| {
            outputs.iter().all(|it| it.argument != argument || it.verdict != Verdict::Reordered)
        });
        Ok(Sample {
            launch,
            global: case.global.clone(),
            local: case.local.clone(),
            wgcl_seconds: ours.seconds,
            native_seconds,
            native_runs: native.runs,
            counts_atomically: case.counts_atomically,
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
