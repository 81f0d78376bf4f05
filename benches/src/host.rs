//! Workloads that measure the driver rather than a kernel: latency, transfers and build time.

use std::time::SystemTime;

use anyhow::{Result, ensure};
use opencl3::kernel::Kernel;
use opencl3::memory::Buffer;

use crate::Scale;
use crate::rig::{Arg, Rig};
use crate::trial::{Trial, Workload};

const SOURCE: &str = include_str!("../kernels/host.cl");
const BUILT_WITH_IT: &str = concat!(include_str!("../kernels/sgemm.cl"), include_str!("../kernels/maths.cl"));

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Build,
    Chain,
    LaunchAndFinish,
    LaunchAndRead,
    Upload,
    Download,
}

pub const ALL: [(&str, Action); 6] = [
    ("build_and_run", Action::Build),
    ("chained_launch", Action::Chain),
    ("launch_and_finish", Action::LaunchAndFinish),
    ("launch_and_read", Action::LaunchAndRead),
    ("upload", Action::Upload),
    ("download", Action::Download),
];

pub struct Host(pub Action, pub Scale);

/// The buffer's first word counts launches, and the rest is a pattern that must survive.
struct HostTrial<'a> {
    action: Action,
    rig: &'a Rig,
    kernel: Kernel,
    buffer: [Buffer<u8>; 1],
    expected: Vec<u8>,
    read_back: Vec<u8>,
    launches: u32,
}

impl Workload for Host {
    fn set_up<'a>(&'a self, rig: &'a Rig) -> Result<Box<dyn Trial + 'a>> {
        let Host(action, scale) = *self;
        let size =
            if matches!(action, Action::Upload | Action::Download) { scale.pick(8 << 20, 64 << 20) } else { 4096 };
        let mut expected = vec![0; size];
        fastrand::Rng::with_seed(1).fill(&mut expected[4..]);
        let buffer = [rig.buffer(&expected)?];
        let kernel = rig.kernel(&rig.build(SOURCE)?, "tick", &[Arg::Buffer(0)], &buffer)?;
        Ok(Box::new(HostTrial { action, rig, kernel, buffer, read_back: vec![0; size], expected, launches: 0 }))
    }
}

impl HostTrial<'_> {
    /// Builds a program that no disk cache has seen.
    fn build(&mut self) -> Result<()> {
        let salt = SystemTime::UNIX_EPOCH.elapsed()?.as_micros() as u32 | 1 << 30;
        let source = SOURCE.replace("== 0", &format!("== 0 || get_global_id(0) == {salt}u")) + BUILT_WITH_IT;
        self.kernel = self.rig.kernel(&self.rig.build(&source)?, "tick", &[Arg::Buffer(0)], &self.buffer)?;
        Ok(())
    }

    fn once(&mut self) -> Result<()> {
        match self.action {
            Action::Upload => return self.rig.write(&mut self.buffer[0], &self.expected),
            Action::Download => return self.rig.read(&self.buffer[0], &mut self.read_back),
            Action::Build => self.build()?,
            _ => {}
        }
        self.rig.launch(&self.kernel, &[64], &[64])?;
        self.launches += 1;
        match self.action {
            Action::Chain => Ok(()),
            Action::LaunchAndRead => self.rig.read(&self.buffer[0], &mut self.read_back),
            _ => self.rig.finish(),
        }
    }
}

impl Trial for HostTrial<'_> {
    fn run(&mut self, times: u32) -> Result<()> {
        (0..times).try_for_each(|_| self.once())?;
        self.rig.finish()
    }

    fn check(&mut self) -> Result<()> {
        self.rig.read(&self.buffer[0], &mut self.read_back)?;
        self.expected[..4].copy_from_slice(&self.launches.to_le_bytes());
        ensure!(self.read_back == self.expected, "the buffer does not hold what was written");
        Ok(())
    }
}
