//! Settings, and the one place that reads the environment.

use std::path::PathBuf;
use std::time::Duration;

use crate::vendor::Vendor;
use crate::{Result, system};

/// How a [`Platform`](crate::Platform) behaves. Each setting names the variable that [`from_env`](Self::from_env)
/// reads for it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) device: Option<String>,
    pub(crate) backends: Option<String>,
    pub(crate) software_as_gpu: bool,
    pub(crate) web_limits: bool,
    pub(crate) memory_budget: Option<u64>,
    pub(crate) untrusted_kernels: bool,
    pub(crate) exact_filtering: Option<bool>,
    pub(crate) check: bool,
    pub(crate) log: bool,
    pub(crate) trace: Option<PathBuf>,
    pub(crate) dump: Option<PathBuf>,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) every_fallback: bool,
    pub(crate) without_workarounds: bool,
    pub(crate) vendor: Vendor,
    pub(crate) build_options: String,
    pub(crate) batch_time: Option<Duration>,
    pub(crate) hold_clocks: bool,
    deadlock_timeout: Option<Duration>,
}

impl Options {
    /// The defaults, whatever the environment says.
    pub fn new() -> Self {
        Self::default()
    }

    /// The settings in the environment. A value that makes no sense is an error.
    pub fn from_env() -> Result<Self> {
        let path = |name| system::variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name| path(name).map(|value| value.to_string_lossy().into_owned());
        let switch = |name| text(name).is_some_and(|value| !is_off(&value));
        let choice = |name, on: &str, off: &str| match text(name) {
            Some(value) if value.eq_ignore_ascii_case(on) => Ok(true),
            Some(value) if !value.eq_ignore_ascii_case(off) => {
                Err(error!(INVALID_VALUE, "{name} is {value:?}, but must be {on} or {off}"))
            }
            _ => Ok(false),
        };
        let duration = |name| text(name).map(|seconds| parse_duration(name, &seconds)).transpose();
        let user_cache = || {
            let home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
            let root =
                path("XDG_CACHE_HOME").or_else(|| path("LOCALAPPDATA")).or_else(|| Some(path("HOME")?.join(home)));
            root.map(|root| root.join("wgcl"))
        };
        let has_display = path("DISPLAY").or_else(|| path("WAYLAND_DISPLAY")).is_some();
        Ok(Self {
            device: text("WGCL_DEVICE"),
            backends: text("WGPU_BACKEND"),
            software_as_gpu: choice("WGCL_DEVICE_TYPE", "gpu", "auto")?,
            web_limits: choice("WGCL_LIMITS", "web", "native")?,
            memory_budget: text("WGCL_MEMORY_BUDGET").map(|size| parse_budget(&size)).transpose()?,
            untrusted_kernels: switch("WGCL_UNTRUSTED"),
            exact_filtering: text("WGCL_FILTERING")
                .map(|_| choice("WGCL_FILTERING", "exact", "hardware"))
                .transpose()?,
            every_fallback: false,
            without_workarounds: false,
            check: switch("WGCL_CHECK"),
            log: switch("WGCL_LOG"),
            trace: path("WGCL_TRACE"),
            dump: path("WGCL_DUMP"),
            vendor: text("WGCL_VENDOR").map(|text| Vendor::parse(&text)).transpose()?.unwrap_or_default(),
            build_options: text("WGCL_BUILD_OPTIONS").unwrap_or_default(),
            batch_time: duration("WGCL_BATCH_TIME")?,
            hold_clocks: text("WGCL_HOLD_CLOCKS").map_or(!has_display, |value| !is_off(&value)),
            deadlock_timeout: duration("WGCL_DEADLOCK_TIMEOUT")?,
            cache: path("WGCL_CACHE").or_else(user_cache).filter(|dir| !dir.to_str().is_some_and(is_off)),
        })
    }

    /// Offers only the adapter with this index, or those whose names contain this text. `WGCL_DEVICE`
    pub fn device(self, index_or_name: impl Into<String>) -> Self {
        Self { device: Some(index_or_name.into()), ..self }
    }

    /// Uses only these back ends: `vulkan`, `metal` or `dx12`, with commas between. `WGPU_BACKEND`
    pub fn backends(self, names: impl Into<String>) -> Self {
        Self { backends: Some(names.into()), ..self }
    }

    /// Reports a software adapter as a GPU, for programs that accept nothing else. `WGCL_DEVICE_TYPE=gpu`
    pub fn software_as_gpu(self, software_as_gpu: bool) -> Self {
        Self { software_as_gpu, ..self }
    }

    /// Uses only the limits and features that every browser has. `WGCL_LIMITS=web`
    pub fn web_limits(self, web_limits: bool) -> Self {
        Self { web_limits, ..self }
    }

    /// Caps the bytes that buffers and images hold on each device; the rest wait in host memory. `WGCL_MEMORY_BUDGET`
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }

    /// Turns on all of wgpu's own checks: bounded loops, clamped indices and zeroed local memory. Kernels may run
    /// many times slower. `WGCL_UNTRUSTED=1`
    pub fn untrusted_kernels(self, untrusted_kernels: bool) -> Self {
        Self { untrusted_kernels, ..self }
    }

    /// Chooses how images are filtered: exactly, or by the texture units, whose weights have about 8 bits. By default
    /// those do it on a GPU that has no memory budget. `WGCL_FILTERING=exact` or `hardware`
    pub fn exact_filtering(self, exact: bool) -> Self {
        Self { exact_filtering: Some(exact), ..self }
    }

    /// Diagnoses accesses out of bounds and other mistakes that OpenCL leaves undefined. `WGCL_CHECK=1`
    pub fn check(self, check: bool) -> Self {
        Self { check, ..self }
    }

    /// Replaces every floating-point instruction that has a replacement, for tests.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn every_fallback(self, every_fallback: bool) -> Self {
        Self { every_fallback, ..self }
    }

    /// Takes the driver to have no faults, for tests.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn without_workarounds(self, without_workarounds: bool) -> Self {
        Self { without_workarounds, ..self }
    }

    /// Writes every message to standard error too. `WGCL_LOG=1`
    pub fn log(self, log: bool) -> Self {
        Self { log, ..self }
    }

    /// Writes a timeline that Perfetto opens. `WGCL_TRACE`
    pub fn trace(self, file: impl Into<PathBuf>) -> Self {
        Self { trace: Some(file.into()), ..self }
    }

    /// Saves the WGSL of every shader in this folder, and its IR after each pass. `WGCL_DUMP`
    pub fn dump(self, folder: impl Into<PathBuf>) -> Self {
        Self { dump: Some(folder.into()), ..self }
    }

    /// Adds these to the options of every source that a context compiles, after its own. `WGCL_BUILD_OPTIONS`
    pub fn build_options(self, options: impl Into<String>) -> Self {
        Self { build_options: options.into(), ..self }
    }

    /// How long one submission to the GPU may be expected to run, so that no watchdog resets it: half a second by
    /// default, and without bound with [`Duration::MAX`]. `WGCL_BATCH_TIME`, in seconds or `never`
    pub fn batch_time(self, time: Duration) -> Self {
        Self { batch_time: Some(time), ..self }
    }

    /// Keeps an NVIDIA GPU on Linux from slowing down in a program's pauses. That makes a window of the same process
    /// stutter, so [`from_env`](Self::from_env) turns it on only where there is no display. `WGCL_HOLD_CLOCKS`
    pub fn hold_clocks(self, hold_clocks: bool) -> Self {
        Self { hold_clocks, ..self }
    }

    /// How long the host may wait for kernels that are stuck on channels before they fail: 10 seconds by default, and
    /// for ever with [`Duration::MAX`]. `WGCL_DEADLOCK_TIMEOUT`, in seconds or `never`
    pub fn deadlock_timeout(self, timeout: Duration) -> Self {
        Self { deadlock_timeout: Some(timeout), ..self }
    }

    pub(crate) fn deadlock_timeout_or_default(&self) -> Duration {
        self.deadlock_timeout.unwrap_or(Duration::from_secs(10))
    }

    /// Keeps compiled pipelines in this folder, or nowhere. `WGCL_CACHE`, or else the user's cache folder
    pub fn cache(self, folder: Option<PathBuf>) -> Self {
        Self { cache: folder, ..self }
    }
}

fn is_off(value: &str) -> bool {
    ["0", "off", "false", "no"].iter().any(|off| value.eq_ignore_ascii_case(off))
}

fn parse_duration(name: &str, text: &str) -> Result<Duration> {
    let seconds = || Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let timeout = if text.eq_ignore_ascii_case("never") { Some(Duration::MAX) } else { seconds() };
    timeout.ok_or_else(|| error!(INVALID_VALUE, "{name} is {text:?}, but must be seconds or never"))
}

fn parse_budget(text: &str) -> Result<u64> {
    let (number, unit) = text.trim().split_at(text.trim().find(char::is_alphabetic).unwrap_or(text.trim().len()));
    let scale = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(1u64),
        "k" | "kib" => Some(1 << 10),
        "m" | "mib" => Some(1 << 20),
        "g" | "gib" => Some(1 << 30),
        "kb" => Some(1_000),
        "mb" => Some(1_000_000),
        "gb" => Some(1_000_000_000),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(scale).map(|(number, scale)| (number * scale as f64) as u64);
    let refusal = || error!(INVALID_VALUE, "WGCL_MEMORY_BUDGET is {text:?}, but must be a size such as 4MiB or 1.5GB");
    bytes.filter(|&bytes| bytes > 0).ok_or_else(refusal)
}

#[cfg(test)]
mod tests {
    use super::parse_budget;

    #[test]
    fn budgets_parse() {
        for (text, bytes) in [("4MiB", 4 << 20), ("1.5 GB", 1_500_000_000), ("4096", 4096), (" 2k", 2048)] {
            assert_eq!(parse_budget(text).unwrap(), bytes);
        }
        for text in ["", "MiB", "-4MiB", "0", "4 parsecs"] {
            assert!(parse_budget(text).is_err(), "{text}");
        }
    }
}
