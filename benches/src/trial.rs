//! Times a workload on several platforms in turns, so that drift in the machine touches them all alike.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::rig::Rig;

/// A sample repeats its workload until it lasts about this long.
const SAMPLE: Duration = Duration::from_millis(10);

/// A workload that is set up on one platform.
pub trait Trial {
    /// Does the work so many times, and waits for it.
    fn run(&mut self, times: u32) -> Result<()>;

    /// Fails unless the results are right.
    fn check(&mut self) -> Result<()>;
}

/// Something to measure.
pub trait Workload {
    fn set_up<'a>(&'a self, rig: &'a Rig) -> Result<Box<dyn Trial + 'a>>;
}

/// The seconds that a workload took in each sample, in ascending order.
pub struct Samples(pub Vec<f64>);

impl Samples {
    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    /// The range of the middle half, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.0[self.0.len() * 3 / 4] - self.0[self.0.len() / 4]) / self.median()
    }
}

fn time(trial: &mut dyn Trial, times: u32) -> Result<f64> {
    let start = Instant::now();
    trial.run(times)?;
    Ok(start.elapsed().as_secs_f64() / f64::from(times))
}

struct Runner<'a> {
    trial: Box<dyn Trial + 'a>,
    times: u32,
    samples: Vec<f64>,
}

/// Gives each rig's samples, or why it has none.
pub fn measure(workload: &dyn Workload, rigs: &[Rig], rounds: u32) -> Vec<Result<Samples>> {
    let warm_up = |rig| {
        let mut trial = workload.set_up(rig)?;
        trial.run(1)?;
        let times = (SAMPLE.as_secs_f64() / time(&mut *trial, 1)?).clamp(1.0, 5000.0) as u32;
        Ok(Runner { trial, times, samples: Vec::new() })
    };
    let mut runners: Vec<Result<Runner>> = rigs.iter().map(warm_up).collect();
    for _ in 0..rounds {
        for slot in &mut runners {
            let Ok(runner) = slot else { continue };
            // The GPU may have been busy with another driver's context.
            match runner.trial.run(1).and_then(|()| time(&mut *runner.trial, runner.times)) {
                Ok(seconds) => runner.samples.push(seconds),
                Err(error) => *slot = Err(error),
            }
        }
    }
    let conclude = |mut runner: Runner| {
        runner.trial.check().context("wrong result")?;
        runner.samples.sort_by(f64::total_cmp);
        Ok(Samples(runner.samples))
    };
    runners.into_iter().map(|runner| runner.and_then(conclude)).collect()
}
