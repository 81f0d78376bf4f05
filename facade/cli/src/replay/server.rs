//! The process in which `wgcl compare` replays cases. There is one for wgcl, and one for the native driver.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use wgcl_benches::Platform;
use wgcl_capture::Case;
use wgcl_opencl::{Object, Queue, native_devices};

use super::difference::{Difference, Tolerance};
use super::native::Native;
use super::{Measurement, Ours, Repeats, contents, measure, race};
use crate::worker;

#[derive(clap::Args)]
pub struct Server {
    /// Serve a native device: the one that is most like that of this name, rather than wgcl's
    #[arg(long, allow_hyphen_values = true, requires = "vendor")]
    like: Option<String>,
    /// The vendor's id of that device
    #[arg(long)]
    vendor: Option<u32>,
    #[arg(long, allow_hyphen_values = true)]
    against: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gives the native `Platform`, if there is one.
    Identify,
    /// Builds a case's program, and gives the seconds that it took.
    Build(Located),
    /// Gives a `Replay`.
    Run(Located, Manner),
    /// Gives a `Race`, if wgcl's interpreter meets one.
    FindRace(Located),
}

/// How to run a case.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Manner {
    /// Whether the driver chooses the size of a work-group.
    pub free_local: bool,
    /// Whether a native driver must round every operation.
    pub strict: bool,
    pub repeats: Repeats,
    pub tolerance: Tolerance,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Located {
    pub folder: PathBuf,
    /// The program's working folder, from which its relative paths start.
    pub directory: PathBuf,
}

/// A [`Measurement`] whose outputs are files in the case's folder.
#[derive(Serialize, Deserialize)]
pub struct Replay {
    pub seconds: f64,
    pub first_run_seconds: f64,
    pub runs: u32,
    pub changes: Vec<ChangeFile>,
}

#[derive(Serialize, Deserialize)]
pub struct ChangeFile {
    pub argument: usize,
    pub file: String,
    pub own_difference: Option<Difference>,
}

/// An open device, and the last program that was built on it, with that program's folder.
enum Side {
    Ours(Ours, Option<(PathBuf, wgcl::Program)>),
    /// Its usual build, and its strict one.
    Native(Native, [Option<(PathBuf, Object)>; 2]),
}

impl Server {
    pub fn run(self) -> Result<ExitCode> {
        let mut side = None;
        worker::serve(|request| {
            let (Request::Build(located) | Request::Run(located, _) | Request::FindRace(located)) = &request else {
                return Ok(serde_json::to_value(self.native_device()?.as_ref().map(Platform::of_native))?);
            };
            // If the folder is gone, so are the files that the program included from it.
            let _ = env::set_current_dir(&located.directory);
            let case = Case::load(&located.folder)?;
            let side = match &mut side {
                Some(side) => side,
                None => side.insert(self.open()?),
            };
            Ok(match (request, side) {
                (Request::Run(_, manner), side) => serde_json::to_value(side.run(&case, manner)?)?,
                (Request::Build(_), side) => side.build(&case)?.into(),
                (Request::FindRace(_), Side::Ours(ours, _)) => serde_json::to_value(race::find(&case, ours.device())?)?,
                _ => bail!("this process serves a native driver"),
            })
        })
    }

    fn native_device(&self) -> Result<Option<wgcl_opencl::Device>> {
        let (Some(name), Some(vendor)) = (&self.like, self.vendor) else { bail!("this process serves wgcl") };
        Ok(native_devices(self.against.as_deref(), name, vendor)?.into_iter().next())
    }

    fn open(&self) -> Result<Side> {
        if self.like.is_none() {
            return Ok(Side::Ours(Ours::open(wgcl::Options::from_env()?)?, None));
        }
        let device = self.native_device()?.context("there is no native driver")?;
        Ok(Side::Native(Native(Queue::new(device, true)?), [None, None]))
    }
}

/// The case's program, which is built unless it is the one in `slot`.
fn program<'a, P>(slot: &'a mut Option<(PathBuf, P)>, case: &Case, build: impl FnOnce() -> Result<P>) -> Result<&'a P> {
    // Several processes may have built the same program, and its folder is named for its hash in each.
    let key = Path::new(&case.program.folder);
    let built = slot.take().filter(|(built, _)| built == key).map_or_else(build, |(_, program)| Ok(program))?;
    Ok(&slot.insert((key.into(), built)).1)
}

impl Side {
    fn build(&mut self, case: &Case) -> Result<f64> {
        let start = Instant::now();
        match self {
            Side::Ours(ours, slot) => drop(program(slot, case, || ours.build(case, ""))?),
            Side::Native(native, [slot, _]) => drop(program(slot, case, || native.build(case, false))?),
        }
        Ok(start.elapsed().as_secs_f64())
    }

    fn run(&mut self, case: &Case, manner: Manner) -> Result<Replay> {
        let Manner { free_local, strict, repeats, tolerance } = manner;
        let contents = contents(case)?;
        let (name, measurement) = match self {
            Side::Ours(ours, slot) => {
                let loaded = ours.load(program(slot, case, || ours.build(case, ""))?, case, &contents, free_local)?;
                ("wgcl", measure(case, &contents, &loaded, repeats, tolerance)?)
            }
            Side::Native(native, slots) => {
                let program = program(&mut slots[usize::from(strict)], case, || native.build(case, strict))?;
                let loaded = native.load(program, case, &contents, free_local)?;
                (if strict { "strict" } else { "expected" }, measure(case, &contents, &loaded, repeats, tolerance)?)
            }
        };
        let Measurement { seconds, first_run_seconds, runs, changes } = measurement;
        let save = |super::Change { argument, bytes, own_difference }| {
            let file = format!("{name}-{argument}.bin");
            fs::write(case.folder.join(&file), bytes).context("its output cannot be saved")?;
            Ok(ChangeFile { argument, file, own_difference })
        };
        Ok(Replay { seconds, first_run_seconds, runs, changes: changes.into_iter().map(save).collect::<Result<_>>()? })
    }
}
