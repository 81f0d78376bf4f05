//! The checked workloads that `wgcl bench` and its page run. Nothing here blocks unless its rig does, so it works in a
//! browser too.
//!
//! To add a workload, give it a row in `WORKLOADS`. Most are a `kernels::Job`. One that needs more of OpenCL than a
//! `Session` offers implements `Workload` and `Trial` itself, on the queue that `Rig::c_api` gives, and is skipped
//! where there is none.

#![warn(missing_docs)]

mod host;
mod kernels;
#[cfg(not(target_family = "wasm"))]
mod pointers;
mod results;
mod rig;
mod trial;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use self::host::{Action, Host};
use self::kernels::{compute, formats, memory, models};
pub use self::results::{Kind, Outcome, Platform, Results, Row};
#[cfg(not(target_family = "wasm"))]
pub use self::rig::{BareRig, CRig};
pub use self::rig::{Rig, RustRig};
pub use self::trial::Skip;
use self::trial::Workload;

/// Makes a workload's inputs.
type Recipe = fn(Scale) -> Box<dyn Workload>;

const WORKLOADS: &[(&str, Kind, Recipe)] = &[
    ("build_and_run", Kind::Host, |scale| Box::new(Host(Action::Build, scale))),
    ("chained_launch", Kind::Host, |scale| Box::new(Host(Action::Chain, scale))),
    ("launch_and_finish", Kind::Host, |scale| Box::new(Host(Action::LaunchAndFinish, scale))),
    ("launch_and_read", Kind::Host, |scale| Box::new(Host(Action::LaunchAndRead, scale))),
    ("upload", Kind::Host, |scale| Box::new(Host(Action::Upload, scale))),
    ("download", Kind::Host, |scale| Box::new(Host(Action::Download, scale))),
    ("sgemm", Kind::Kernel, |scale| Box::new(compute::sgemm(scale))),
    ("naive_sgemm", Kind::Kernel, |scale| Box::new(compute::naive_sgemm(scale))),
    ("reduction", Kind::Kernel, |scale| Box::new(memory::reduction(scale))),
    ("scan", Kind::Kernel, |scale| Box::new(memory::scan(scale))),
    ("transpose", Kind::Kernel, |scale| Box::new(memory::transpose(scale))),
    ("stencil_3d", Kind::Kernel, |scale| Box::new(memory::stencil(scale))),
    ("nbody", Kind::Kernel, |scale| Box::new(compute::nbody(scale))),
    ("histogram", Kind::Kernel, |scale| Box::new(memory::histogram(scale))),
    ("sparse_matrix_vector", Kind::Kernel, |scale| Box::new(memory::spmv(scale))),
    ("fft", Kind::Kernel, |scale| Box::new(compute::fft(scale))),
    ("byte_filter", Kind::Kernel, |scale| Box::new(memory::blur(scale))),
    ("tiled_byte_filter", Kind::Kernel, |scale| Box::new(memory::edges(scale))),
    ("convolution", Kind::Kernel, |scale| Box::new(compute::convolution(scale))),
    ("hash_64", Kind::Kernel, |scale| Box::new(compute::hash(scale))),
    ("hash_32", Kind::Kernel, |scale| Box::new(compute::permute(scale))),
    ("transcendental", Kind::Kernel, |scale| Box::new(compute::transcendental(scale))),
    ("double_arithmetic", Kind::Kernel, |scale| Box::new(compute::doubles(scale))),
    ("mandelbrot", Kind::Kernel, |scale| Box::new(compute::mandelbrot(scale))),
    ("half_lattice", Kind::Kernel, |scale| Box::new(formats::lattice(scale))),
    ("half_gather", Kind::Kernel, |scale| Box::new(formats::gather(scale))),
    ("double_fft", Kind::Kernel, |scale| Box::new(compute::large_fft(scale))),
    ("image_2d", Kind::Kernel, |scale| Box::new(formats::zoom_blur(scale))),
    ("image_3d", Kind::Kernel, |scale| Box::new(formats::march(scale))),
    ("private_bytes", Kind::Kernel, |scale| Box::new(compute::shuffle_bytes(scale))),
    ("constant_taps", Kind::Kernel, |scale| Box::new(compute::taps(scale))),
    ("sines", Kind::Kernel, |scale| Box::new(compute::waves(scale))),
    #[cfg(not(target_family = "wasm"))]
    ("large_stream", Kind::Pointers, |scale| Box::new(pointers::Stream(scale))),
    #[cfg(not(target_family = "wasm"))]
    ("large_gather", Kind::Pointers, |scale| Box::new(pointers::Gather(scale))),
    #[cfg(not(target_family = "wasm"))]
    ("shared_tree", Kind::Pointers, |scale| Box::new(pointers::Tree(scale, 1))),
    #[cfg(not(target_family = "wasm"))]
    ("shared_tree_in_parts", Kind::Pointers, |scale| Box::new(pointers::Tree(scale, 4))),
];

/// The work on which wgcl is slower than a vendor's driver, to be compared with hand-written WGSL.
const MODELS: &[(&str, Kind, Recipe)] = &[
    ("chained_launch", Kind::Host, |scale| Box::new(Host(Action::Chain, scale))),
    ("launch_and_finish", Kind::Host, |scale| Box::new(Host(Action::LaunchAndFinish, scale))),
    ("launch_and_read", Kind::Host, |scale| Box::new(Host(Action::LaunchAndRead, scale))),
    ("double_arithmetic", Kind::Kernel, |scale| Box::new(compute::doubles(scale))),
    ("short_kernels", Kind::Kernel, |scale| Box::new(models::short_kernels(scale))),
    ("tiles_of_forces", Kind::Kernel, |scale| Box::new(models::tiles(scale))),
    ("product_in_registers", Kind::Kernel, |scale| Box::new(models::product(scale))),
    ("blowfish", Kind::Kernel, |scale| Box::new(models::blowfish(scale))),
    ("scrypt", Kind::Kernel, |scale| Box::new(models::scrypt(scale))),
    ("scrypt_fill", Kind::Kernel, |scale| Box::new(models::scrypt_fill(scale))),
];

/// How large the workloads are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// For CPUs and software adapters.
    Small,
    /// For GPUs.
    Full,
}

impl Scale {
    /// The one that suits a device.
    pub fn for_device(device: &wgcl::Device) -> Self {
        if device.is_software() { Scale::Small } else { Scale::Full }
    }

    /// Its name in flags and reports.
    pub fn name(self) -> &'static str {
        self.pick("small", "full")
    }

    fn pick<T>(self, small: T, full: T) -> T {
        match self {
            Scale::Small => small,
            Scale::Full => full,
        }
    }
}

impl std::str::FromStr for Scale {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        [Scale::Small, Scale::Full].into_iter().find(|scale| scale.name() == name).context("expected small or full")
    }
}

/// What to run.
pub struct Plan {
    /// Only the workloads whose names contain one of these, unless it is empty.
    pub only: Vec<String>,
    /// Instead of the usual workloads, those that have hand-written WGSL.
    pub models: bool,
    /// Their size.
    pub scale: Scale,
    /// The number of samples of each on each rig.
    pub rounds: u32,
}

/// Runs the workloads on every rig. Before each, `progress` gets the results so far, its name and the number in all.
pub async fn run(
    rigs: &[Box<dyn Rig>],
    plan: &Plan,
    mut progress: impl FnMut(&Results, &str, usize),
) -> Result<Results> {
    let workloads = if plan.models { MODELS } else { WORKLOADS };
    for part in &plan.only {
        let names = || workloads.iter().map(|workload| workload.0).collect::<Vec<_>>().join(", ");
        ensure!(workloads.iter().any(|(name, ..)| name.contains(part)), "no workload is called {part:?}: {}", names());
    }
    let is_wanted = |name: &str| plan.only.is_empty() || plan.only.iter().any(|part| name.contains(part));
    let chosen: Vec<_> = workloads.iter().filter(|(name, ..)| is_wanted(name)).collect();
    let mut results = Results::new(plan.scale, rigs.iter().map(|rig| rig.platform()).collect());
    for &&(name, kind, recipe) in &chosen {
        progress(&results, name, chosen.len());
        let outcomes = trial::measure(&*recipe(plan.scale), rigs, plan.rounds.max(1)).await;
        results.workloads.push(Row { name: name.into(), kind, results: outcomes });
    }
    Ok(results)
}
