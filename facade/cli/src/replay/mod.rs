//! Runs a case, on wgcl or on a native driver.

pub mod difference;
mod native;
mod ours;
pub mod race;
pub mod server;

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wgcl_capture::{Case, Memory};

use self::difference::{Difference, Tolerance};
pub use self::ours::Ours;

/// A case's kernel, with its arguments set and its memory filled.
pub trait Loaded {
    /// Runs it once, and gives the seconds that the device took.
    fn launch(&self) -> Result<f64>;

    fn read(&self, argument: usize, bytes: &mut [u8]) -> Result<()>;

    fn write(&self, argument: usize, bytes: &[u8]) -> Result<()>;
}

/// How often to run a launch: `least` times unless it is slow, and up to `most` times within `time`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Repeats {
    least: u32,
    most: u32,
    time: Duration,
}

impl Repeats {
    pub const FEW: Self = Self { least: 2, most: 2, time: Duration::ZERO };
    pub const USUAL: Self = Self { least: 3, most: 10, time: Duration::from_millis(200) };
    /// For making sure that a kernel agrees with itself.
    pub const THOROUGH: Self = Self { least: 5, most: 50, time: Duration::from_secs(1) };
}

/// What a launch did, and how long it took.
pub struct Measurement {
    /// The least of the device's times.
    pub seconds: f64,
    /// How much longer the host waited for the first run than for the quickest. Some drivers compile then.
    pub first_run_seconds: f64,
    pub runs: u32,
    /// The outputs that the first run changed.
    pub changes: Vec<Change>,
}

pub struct Change {
    pub argument: usize,
    pub bytes: Vec<u8>,
    /// The furthest that another run was from the first.
    pub own_difference: Option<Difference>,
}

/// The contents of all of a case's buffers before the launch.
pub fn contents(case: &Case) -> Result<Vec<Vec<u8>>> {
    (0..case.buffers.len()).map(|buffer| case.contents(buffer)).collect()
}

/// Runs a launch several times, each from the same `contents`.
pub fn measure(
    case: &Case,
    contents: &[Vec<u8>],
    loaded: &dyn Loaded,
    repeats: Repeats,
    tolerance: Tolerance,
) -> Result<Measurement> {
    let before = |memory: &Memory| &contents[memory.buffer][memory.range()];
    let run = || {
        let start = Instant::now();
        loaded.launch().map(|seconds| (seconds, start.elapsed().as_secs_f64()))
    };

    let (mut seconds, first_wait) = run()?;
    // Fresh memory is slow to fill, so each output is read into the same.
    let mut scratch = vec![0; case.outputs().map(|(_, memory, _)| memory.size).max().unwrap_or(0)];
    let mut changed = Vec::new();
    for (argument, memory, output) in case.outputs() {
        let bytes = &mut scratch[..memory.size];
        loaded.read(argument, bytes)?;
        if bytes != before(memory) {
            changed.push((memory, output, Change { argument, bytes: bytes.to_vec(), own_difference: None }));
        }
    }

    let (start, mut least_wait, mut runs) = (Instant::now(), first_wait, 1);
    while runs < 2
        || (runs < repeats.least && start.elapsed() < 3 * repeats.time)
        || (runs < repeats.most && start.elapsed() < repeats.time)
    {
        changed.iter().try_for_each(|(memory, _, change)| loaded.write(change.argument, before(memory)))?;
        let (time, wait) = run()?;
        (seconds, least_wait, runs) = (seconds.min(time), least_wait.min(wait), runs + 1);
        for (memory, output, change) in &mut changed {
            let bytes = &mut scratch[..memory.size];
            loaded.read(change.argument, bytes)?;
            let found = Difference::between(bytes, &change.bytes, output, tolerance);
            change.own_difference = change.own_difference.take().into_iter().chain(found).max_by(Difference::order);
        }
    }
    let changes = changed.into_iter().map(|(.., change)| change).collect();
    Ok(Measurement { seconds, first_run_seconds: first_wait - least_wait, runs, changes })
}
