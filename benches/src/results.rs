//! What a run found, in the form that is saved as JSON. Users keep these files, so every later release must read them.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::Scale;

const FORMAT: u32 = 1;

/// The outcome of each workload on each platform.
#[derive(Clone, Serialize, Deserialize)]
pub struct Results {
    format: u32,
    /// The workloads' size.
    pub scale: Scale,
    /// The table's columns.
    pub platforms: Vec<Platform>,
    /// Its rows.
    pub workloads: Vec<Row>,
}

/// A driver on a device.
#[derive(Clone, Serialize, Deserialize)]
pub struct Platform {
    /// As in `wgcl on Vulkan` or `NVIDIA OpenCL`.
    pub name: String,
    /// Whether it is a native OpenCL driver, rather than wgcl.
    pub native: bool,
    /// The device's name.
    pub device: String,
    /// The driver's name or version; in a browser, the browser's.
    pub driver: String,
}

/// One workload.
#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    /// Its name.
    pub name: String,
    /// What it measures.
    pub kind: Kind,
    /// One for each platform.
    pub results: Vec<Outcome>,
}

/// What a workload measures.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The driver: builds, latency or transfers.
    Host,
    /// An ordinary kernel. These make up the geometric mean.
    Kernel,
    /// A kernel on a very large buffer or on shared virtual memory, which not every device can run.
    Pointers,
}

/// How a workload went on one platform.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum Outcome {
    /// Its results were right. The samples are in ascending order.
    Timed { median_seconds: f64, seconds: Vec<f64> },
    /// It did not run to the end, or its results were wrong.
    Failed { error: String },
    /// It was not tried, for this reason.
    Skipped { skipped: String },
}

impl Platform {
    /// wgcl on one of its devices.
    pub fn of_wgcl(device: &wgcl::DeviceInfo) -> Self {
        let names = [("vulkan", "Vulkan"), ("metal", "Metal"), ("dx12", "DX12"), ("webgpu", "WebGPU")];
        let backend = names.iter().find(|(id, _)| *id == device.backend).map_or(device.backend, |(_, name)| name);
        let (device, driver) = (device.name.clone(), device.driver.clone());
        Self { name: format!("wgcl on {backend}"), native: false, device, driver }
    }

    /// Its device and driver.
    pub fn description(&self) -> String {
        let parts = [self.device.as_str(), &self.driver].into_iter().filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join(", ")
    }

    /// A native driver.
    #[cfg(not(target_family = "wasm"))]
    pub fn of_native(device: &wgcl_opencl::Device) -> Self {
        Self { name: device.label().into(), native: true, device: device.name.clone(), driver: device.driver.clone() }
    }
}

impl Outcome {
    pub(crate) fn of_samples(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self::Timed { median_seconds: seconds[seconds.len() / 2], seconds }
    }

    /// The median time, if it was timed.
    pub fn median(&self) -> Option<f64> {
        match *self {
            Self::Timed { median_seconds, .. } => Some(median_seconds),
            _ => None,
        }
    }

    /// Half the range of the middle half of the samples, as a share of the median.
    pub fn spread(&self) -> Option<f64> {
        let Self::Timed { median_seconds, seconds } = self else { return None };
        Some((seconds.get(seconds.len() * 3 / 4)? - seconds[seconds.len() / 4]) / median_seconds / 2.0)
    }
}

impl Row {
    /// How many times faster one platform is than another.
    pub fn ratio(&self, platform: usize, baseline: usize) -> Option<f64> {
        let ratio = self.results[baseline].median()? / self.results[platform].median()?;
        (ratio.is_finite() && ratio > 0.0).then_some(ratio)
    }
}

impl Results {
    pub(crate) fn new(scale: Scale, platforms: Vec<Platform>) -> Self {
        Self { format: FORMAT, scale, platforms, workloads: Vec::new() }
    }

    /// Refuses results from a file that do not hang together.
    pub fn checked(self) -> Result<Self> {
        ensure!(self.format == FORMAT, "it has format {}; this release reads up to {FORMAT}", self.format);
        ensure!(!self.platforms.is_empty(), "it has no platform");
        for Row { name, results, .. } in &self.workloads {
            ensure!(results.len() == self.platforms.len(), "{name} does not have one result for each platform");
        }
        Ok(self)
    }

    /// Adds the platforms of another run as more columns.
    pub fn merge(&mut self, other: Results) -> Result<()> {
        let (ours, theirs) = (self.scale.name(), other.scale.name());
        ensure!(ours == theirs, "it was run at scale {theirs}, and the runs before it at {ours}; use the same --scale");
        let absent = |count| std::iter::repeat_n(Outcome::Skipped { skipped: "not in that run".into() }, count);
        let before = self.platforms.len();
        for row in other.workloads {
            match self.workloads.iter_mut().find(|known| known.name == row.name && known.results.len() == before) {
                Some(known) => known.results.extend(row.results),
                None => self.workloads.push(Row { results: absent(before).chain(row.results).collect(), ..row }),
            }
        }
        self.platforms.extend(other.platforms);
        self.workloads.iter_mut().for_each(|row| row.results.extend(absent(self.platforms.len() - row.results.len())));
        Ok(())
    }

    /// The geometric mean of the kernels' ratios.
    pub fn mean_ratio(&self, platform: usize, baseline: usize) -> Option<f64> {
        let kernels = self.workloads.iter().filter(|row| row.kind == Kind::Kernel);
        let logs: Vec<f64> = kernels.filter_map(|row| Some(row.ratio(platform, baseline)?.ln())).collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }
}
