//! Ordinary kernels, written as people write them, each with its inputs and a check against the host.

mod compute;
mod memory;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use opencl3::kernel::Kernel;
use opencl3::memory::Buffer;

use crate::Scale;
use crate::rig::{Arg, Rig};
use crate::trial::{Trial, Workload};

/// Makes a workload's inputs.
pub type Recipe = fn(Scale) -> Job;

pub const ALL: [(&str, Recipe); 18] = [
    ("sgemm", compute::sgemm),
    ("naive_sgemm", compute::naive_sgemm),
    ("reduction", memory::reduction),
    ("scan", memory::scan),
    ("transpose", memory::transpose),
    ("stencil_3d", memory::stencil),
    ("nbody", compute::nbody),
    ("histogram", memory::histogram),
    ("sparse_matrix_vector", memory::spmv),
    ("fft", compute::fft),
    ("byte_filter", memory::blur),
    ("tiled_byte_filter", memory::edges),
    ("convolution", compute::convolution),
    ("hash_64", compute::hash),
    ("hash_32", compute::permute),
    ("transcendental", compute::transcendental),
    ("double_arithmetic", compute::doubles),
    ("mandelbrot", compute::mandelbrot),
];

/// How many of a job's outputs are compared with the host's.
const CHECKED: usize = 200;

struct Launch {
    kernel: &'static str,
    args: Vec<Arg>,
    global: Vec<usize>,
    local: Vec<usize>,
}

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
    rig: &'a Rig,
    kernels: Vec<Kernel>,
    buffers: Vec<Buffer<u8>>,
}

impl Workload for Job {
    fn set_up<'a>(&'a self, rig: &'a Rig) -> Result<Box<dyn Trial + 'a>> {
        let program = rig.build(self.source)?;
        let buffers = self.buffers.iter().map(|bytes| rig.buffer(bytes)).collect::<Result<Vec<_>>>()?;
        let kernels = self.launches.iter().map(|launch| rig.kernel(&program, launch.kernel, &launch.args, &buffers));
        Ok(Box::new(JobTrial { job: self, rig, kernels: kernels.collect::<Result<_>>()?, buffers }))
    }
}

impl Trial for JobTrial<'_> {
    fn run(&mut self, times: u32) -> Result<()> {
        for (kernel, launch) in (0..times).flat_map(|_| self.kernels.iter().zip(&self.job.launches)) {
            self.rig.launch(kernel, &launch.global, &launch.local)?;
        }
        self.rig.finish()
    }

    fn check(&mut self) -> Result<()> {
        let last = self.buffers.len() - 1;
        let mut output = vec![0; self.job.buffers[last].len()];
        self.rig.read(&self.buffers[last], &mut output)?;
        self.job.checks.iter().try_for_each(|check| check(&output))
    }
}
