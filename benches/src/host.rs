//! Workloads that measure the driver rather than a kernel: latency, transfers and build time.

use anyhow::{Result, ensure};
use web_time::SystemTime;

use crate::Scale;
use crate::rig::{Arg, Launch, Pending, Rig, Session};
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

pub struct Host(pub Action, pub Scale);

/// The buffer's first word counts launches, and the rest is a pattern that must survive.
struct HostTrial<'a> {
    action: Action,
    session: Box<dyn Session + 'a>,
    expected: Vec<u8>,
    read_back: Vec<u8>,
    launches: u32,
}

impl Workload for Host {
    fn set_up<'a>(&'a self, rig: &'a dyn Rig) -> Result<Box<dyn Trial + 'a>> {
        let Host(action, scale) = *self;
        let size =
            if matches!(action, Action::Upload | Action::Download) { scale.pick(8 << 20, 64 << 20) } else { 4096 };
        let mut expected = vec![0; size];
        fastrand::Rng::with_seed(1).fill(&mut expected[4..]);
        let mut session = rig.session(std::slice::from_ref(&expected))?;
        session.build(SOURCE, &[tick()])?;
        Ok(Box::new(HostTrial { action, session, read_back: vec![0; size], expected, launches: 0 }))
    }
}

fn tick() -> Launch {
    Launch { kernel: "tick", args: vec![Arg::Buffer(0)], global: vec![64], local: vec![64] }
}

impl HostTrial<'_> {
    /// Builds a program that no disk cache has seen.
    fn build(&mut self) -> Result<()> {
        let salt = SystemTime::UNIX_EPOCH.elapsed()?.as_micros() as u32 | 1 << 30;
        let source = SOURCE.replace("== 0", &format!("== 0 || get_global_id(0) == {salt}u")) + BUILT_WITH_IT;
        self.session.build(&source, &[tick()])
    }

    async fn once(&mut self) -> Result<()> {
        match self.action {
            Action::Upload => return self.session.write(0, &self.expected).await,
            Action::Download => return self.session.read(0, &mut self.read_back).await,
            Action::Build => self.build()?,
            _ => {}
        }
        self.session.launch()?;
        self.launches += 1;
        match self.action {
            Action::Chain => Ok(()),
            Action::LaunchAndRead => self.session.read(0, &mut self.read_back).await,
            _ => self.session.finish().await,
        }
    }
}

impl Trial for HostTrial<'_> {
    fn run(&mut self, times: u32) -> Pending<'_> {
        Box::pin(async move {
            for _ in 0..times {
                self.once().await?;
            }
            self.session.finish().await
        })
    }

    fn check(&mut self) -> Pending<'_> {
        Box::pin(async {
            self.session.read(0, &mut self.read_back).await?;
            self.expected[..4].copy_from_slice(&self.launches.to_le_bytes());
            ensure!(self.read_back == self.expected, "the buffer does not hold what was written");
            Ok(())
        })
    }
}
