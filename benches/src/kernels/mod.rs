//! Ordinary kernels, written as people write them, each with its inputs and a check against the host.

pub mod compute;
pub mod formats;
pub mod memory;
pub mod models;

use anyhow::{Result, ensure};
use bytemuck::Pod;

use crate::rig::{Arg, Launch, Pending, Rig, Session};
use crate::trial::{Trial, Workload};

/// How many of a job's outputs are compared with the host's.
const CHECKED: usize = 200;

type Check = Box<dyn Fn(&[u8]) -> Result<()>>;

/// Launches that can be repeated. The last buffer is the output.
pub struct Job {
    source: &'static str,
    buffers: Vec<Vec<u8>>,
    launches: Vec<Launch>,
    checks: Vec<Check>,
}

fn floats(count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.f32()).collect()
}

fn bytes(count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    fastrand::Rng::with_seed(7).fill(&mut bytes);
    bytes
}

impl Job {
    fn new(source: &'static str) -> Job {
        Job { source, buffers: Vec::new(), launches: Vec::new(), checks: Vec::new() }
    }

    fn input<T: Pod>(mut self, values: &[T]) -> Job {
        self.buffers.push(bytemuck::cast_slice(values).to_vec());
        self
    }

    /// Launches a kernel on all the buffers so far and the output to come, then the other arguments.
    fn launch(self, kernel: &'static str, others: &[Arg], global: &[usize], local: &[usize]) -> Job {
        let args: Vec<Arg> = (0..=self.buffers.len()).map(Arg::Buffer).chain(others.iter().copied()).collect();
        self.launch_with(kernel, &args, global, local)
    }

    fn launch_with(mut self, kernel: &'static str, args: &[Arg], global: &[usize], local: &[usize]) -> Job {
        self.launches.push(Launch { kernel, args: args.into(), global: global.into(), local: local.into() });
        self
    }

    /// Adds an output of `count` values, of which `is_right` judges a sample.
    fn output<T: Pod + std::fmt::Debug>(mut self, count: usize, is_right: impl Fn(usize, T) -> bool + 'static) -> Job {
        self.checks.push(Box::new(move |bytes| {
            let mut random = fastrand::Rng::with_seed(3);
            for index in [0, count - 1].into_iter().chain((0..CHECKED).map(|_| random.usize(..count))) {
                let value: T = bytemuck::pod_read_unaligned(&bytes[index * size_of::<T>()..][..size_of::<T>()]);
                ensure!(is_right(index, value), "element {index} is {value:?}");
            }
            Ok(())
        }));
        self.input(&vec![0xAAu8; count * size_of::<T>()])
    }

    /// Adds an output of floats that lie within `tolerance` of those expected, relatively where they exceed one.
    fn float_output(self, count: usize, tolerance: f64, expected: impl Fn(usize) -> f64 + 'static) -> Job {
        self.output(count, move |index, value: f32| {
            let expected = expected(index);
            (f64::from(value) - expected).abs() <= tolerance * expected.abs().max(1.0)
        })
    }
}

struct JobTrial<'a> {
    job: &'a Job,
    session: Box<dyn Session + 'a>,
}

impl Workload for Job {
    fn set_up<'a>(&'a self, rig: &'a dyn Rig) -> Result<Box<dyn Trial + 'a>> {
        let mut session = rig.session(&self.buffers)?;
        session.build(self.source, &self.launches)?;
        Ok(Box::new(JobTrial { job: self, session }))
    }
}

impl Trial for JobTrial<'_> {
    fn run(&mut self, times: u32) -> Pending<'_> {
        Box::pin(async move {
            (0..times).try_for_each(|_| self.session.launch())?;
            self.session.finish().await
        })
    }

    fn check(&mut self) -> Pending<'_> {
        Box::pin(async {
            let last = self.job.buffers.len() - 1;
            let mut output = vec![0; self.job.buffers[last].len()];
            self.session.read(last, &mut output).await?;
            self.job.checks.iter().try_for_each(|check| check(&output))
        })
    }
}
