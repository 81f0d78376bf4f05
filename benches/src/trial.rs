//! Times a workload on several platforms in turns, so that drift in the machine touches them all alike.

use std::fmt;

use anyhow::{Context, Result};
use web_time::Instant;

use crate::Outcome;
use crate::rig::{Pending, Rig};

/// A sample repeats its workload until it lasts about this many seconds.
const SAMPLE_SECONDS: f64 = 0.01;

/// Something to measure.
pub trait Workload {
    fn set_up<'a>(&'a self, rig: &'a dyn Rig) -> Result<Box<dyn Trial + 'a>>;
}

/// A workload that is set up on one platform.
pub trait Trial {
    /// Does the work so many times, and waits for it.
    fn run(&mut self, times: u32) -> Pending<'_>;

    /// Fails unless the results are right.
    fn check(&mut self) -> Pending<'_>;
}

/// The error of a workload that a platform cannot be expected to run. It is no failure.
#[derive(Debug)]
pub struct Skip(pub String);

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Skip {}

struct Runner<'a> {
    trial: Box<dyn Trial + 'a>,
    times: u32,
    samples: Vec<f64>,
}

impl<'a> Runner<'a> {
    async fn warm_up(workload: &'a dyn Workload, rig: &'a dyn Rig) -> Result<Self> {
        let mut runner = Runner { trial: workload.set_up(rig)?, times: 1, samples: Vec::new() };
        runner.times = (SAMPLE_SECONDS / runner.time().await?).clamp(1.0, 5000.0) as u32;
        Ok(runner)
    }

    /// The seconds that one repetition takes.
    async fn time(&mut self) -> Result<f64> {
        // The GPU may have been busy with another driver's context.
        self.trial.run(1).await?;
        let start = Instant::now();
        self.trial.run(self.times).await?;
        Ok(start.elapsed().as_secs_f64() / f64::from(self.times))
    }
}

/// Gives each rig's outcome.
pub async fn measure(workload: &dyn Workload, rigs: &[Box<dyn Rig>], rounds: u32) -> Vec<Outcome> {
    let mut runners = Vec::new();
    for rig in rigs {
        runners.push(Runner::warm_up(workload, &**rig).await);
    }
    for _ in 0..rounds {
        for slot in &mut runners {
            let Ok(runner) = slot else { continue };
            match runner.time().await {
                Ok(seconds) => runner.samples.push(seconds),
                Err(error) => *slot = Err(error),
            }
        }
    }
    let mut outcomes = Vec::new();
    for runner in runners {
        outcomes.push(match conclude(runner).await {
            Ok(samples) => Outcome::of_samples(samples),
            Err(error) if error.is::<Skip>() => Outcome::Skipped { skipped: error.to_string() },
            Err(error) => Outcome::Failed { error: format!("{error:#}") },
        });
    }
    outcomes
}

async fn conclude(runner: Result<Runner<'_>>) -> Result<Vec<f64>> {
    let mut runner = runner?;
    runner.trial.check().await.context("wrong result")?;
    Ok(runner.samples)
}
