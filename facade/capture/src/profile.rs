//! What the command tells the driver, and what the driver answers.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What to sample.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// The most launches to keep of each kernel.
    pub samples: usize,
    /// The most bytes that a process's samples may take. One launch may have a quarter.
    pub max_bytes: u64,
    /// Only the kernels whose names contain one of these, unless it is empty.
    pub kernels: Vec<String>,
}

impl Settings {
    /// Its name in the folder.
    pub const FILE: &str = "settings.json";
}

/// What one process did.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    /// The time in OpenCL's calls.
    pub host: HostTimes,
    /// The number of reads, writes, maps, copies and fills.
    pub transfers: u64,
    /// The seconds that the device spent on them.
    pub transfer_seconds: f64,
    /// The kernels that it launched.
    pub kernels: Vec<KernelProfile>,
}

impl Profile {
    /// Its name in the process's folder.
    pub const FILE: &str = "profile.json";
}

/// The seconds that threads spent in OpenCL's calls.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct HostTimes {
    /// Building programs, and compiling shaders at their first launch.
    pub compiling: f64,
    /// Setting arguments and enqueueing launches.
    pub launching: f64,
    /// Waiting for kernels, also inside a transfer that blocks.
    pub waiting: f64,
    /// Moving data.
    pub transferring: f64,
    /// Opening the device, making objects and asking about them.
    pub other: f64,
    /// Taking the samples.
    pub sampling: f64,
}

/// One kernel of one program.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KernelProfile {
    /// Its name.
    pub name: String,
    /// A hash of its program's text and options.
    pub program: String,
    /// The index of the device that first ran it.
    pub device: usize,
    /// The process's working folder at that time.
    pub directory: PathBuf,
    /// How often it was launched.
    pub launches: u64,
    /// The seconds that the device spent on those launches.
    pub seconds: f64,
    /// Those of the first alone.
    pub first_seconds: Option<f64>,
    /// The launches that were kept, in order.
    pub samples: Vec<Sample>,
    /// Why its largest launch was not kept.
    pub obstacle: Option<String>,
}

/// A launch that was kept.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sample {
    /// Its number among its kernel's launches, from 1.
    pub launch: u64,
    /// The number of its work-items.
    pub items: u64,
    /// The bytes that it takes on disk.
    pub bytes: u64,
    /// Its case.
    pub folder: PathBuf,
}
