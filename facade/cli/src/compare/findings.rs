//! What `wgcl compare` found, in the form that `--json` writes.

use std::path::PathBuf;

use serde::Serialize;
use wgcl_benches::Platform;
use wgcl_capture::HostTimes;

use crate::replay::difference::Difference;

#[derive(Serialize)]
pub struct Findings {
    pub format: u32,
    pub command: Vec<String>,
    /// How the program ended, if it failed.
    pub failure: Option<String>,
    /// From its start to its end.
    pub seconds: f64,
    /// How many of its processes used wgcl.
    pub processes: usize,
    pub wgcl: Platform,
    pub native: Option<Platform>,
    pub host_seconds: HostTimes,
    pub transfers: u64,
    pub transfer_seconds: f64,
    /// The one with the most time first.
    pub kernels: Vec<Kernel>,
    #[serde(skip)]
    pub listings: Vec<Listing>,
}

/// One kernel of one program.
#[derive(Default, Serialize)]
pub struct Kernel {
    pub name: String,
    /// Its name, with a number if several programs have such a kernel.
    pub label: String,
    /// The same for the kernels of one program.
    pub program: String,
    pub launches: u64,
    /// The device's time for all of them.
    pub seconds: f64,
    /// That time, as a share of all the device's.
    pub share: f64,
    pub verdict: Verdict,
    /// Why some or all of its launches were not compared.
    pub problem: Option<String>,
    pub wgcl: Times,
    pub native: Times,
    /// The native time over wgcl's.
    pub speed: Option<f64>,
    pub samples: Vec<Sample>,
    /// The launch that the report describes: the worst, and of those the largest.
    pub shown_launch: Option<u64>,
    /// Where `--save` put that launch.
    pub case: Option<PathBuf>,
    /// The time of its first launch, when that was replayed on wgcl.
    #[serde(skip)]
    pub first_replay_seconds: Option<f64>,
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    NotReplayed,
    /// Every number is equal.
    Same,
    /// Floats differ within the tolerance.
    Close,
    /// It differs about as much as the native driver's own result does when no operations are fused.
    Rounding,
    /// A kernel with an atomic counter wrote the same elements in another order.
    Reordered,
    /// It differs from itself between runs.
    Varies,
    /// Its work-items race on the output that differs, though the native driver always lets the same one win.
    Races,
    /// The replay failed on wgcl.
    Failed,
    Differs,
}

/// A kernel's times on one driver.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Times {
    /// The mean of the samples' times.
    pub launch_seconds: Option<f64>,
    /// Building its program, which its other kernels share.
    pub build_seconds: Option<f64>,
    /// What its first launch took beyond a later one.
    pub first_launch_seconds: Option<f64>,
}

/// One launch that both drivers ran.
#[derive(Serialize)]
pub struct Sample {
    /// Its number among the kernel's launches, from 1.
    pub launch: u64,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    pub wgcl_seconds: f64,
    pub native_seconds: f64,
    pub native_runs: u32,
    /// Whether the kernel adds atomically.
    pub counts_atomically: bool,
    /// What its work-items race on, if it differed and a race was found.
    pub race: Option<String>,
    /// The outputs that are not simply the same.
    pub outputs: Vec<Output>,
}

#[derive(Serialize)]
pub struct Output {
    pub argument: usize,
    pub name: String,
    pub verdict: Verdict,
    /// Where `difference` begins, as in `out[12].x`.
    pub place: Option<String>,
    /// Between wgcl and the native driver.
    pub difference: Option<Difference>,
    /// Whether that is the native driver's strict build, because it came nearer.
    pub against_strict_build: bool,
    /// Between two runs on the native driver.
    pub native_variation: Option<Difference>,
    /// Between two runs on wgcl.
    pub wgcl_variation: Option<Difference>,
    /// Between the native driver's strict build and its usual one, if that was tried.
    pub rounding_variation: Option<Difference>,
}

/// A program's source, for the page.
pub struct Listing {
    pub program: String,
    pub text: String,
}

impl Kernel {
    /// Works out its times and speed from its samples.
    pub fn average(&mut self) {
        if !self.samples.is_empty() {
            let mean =
                |time: fn(&Sample) -> f64| self.samples.iter().map(time).sum::<f64>() / self.samples.len() as f64;
            let (ours, native) = (mean(|sample| sample.wgcl_seconds), mean(|sample| sample.native_seconds));
            (self.wgcl.launch_seconds, self.native.launch_seconds) = (Some(ours), Some(native));
            self.speed = (ours > 0.0 && native > 0.0).then(|| native / ours);
        }
    }
}

impl Times {
    pub fn compile_seconds(&self) -> Option<f64> {
        Some(self.build_seconds? + self.first_launch_seconds?)
    }
}

impl Sample {
    pub fn verdict(&self) -> Verdict {
        self.outputs.iter().map(|output| output.verdict).fold(Verdict::Same, Verdict::max)
    }
}

impl Findings {
    /// Puts the kernels in order of time, and gives each its share.
    pub fn rank(&mut self) {
        self.kernels.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        let total = self.transfer_seconds + self.kernels.iter().map(|kernel| kernel.seconds).sum::<f64>();
        for kernel in self.kernels.iter_mut().filter(|_| total > 0.0) {
            kernel.share = kernel.seconds / total;
        }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.kernels.iter().filter(|kernel| kernel.verdict == verdict).count()
    }
}
