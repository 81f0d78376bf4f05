//! The set of devices.

use std::sync::Arc;

use wgcl_bridge::{Adapter, BatchWatcher, Settings};

use crate::trace::Trace;
use crate::{Device, Options, Result, system, threads};

/// What to install when there is no adapter.
const REMEDY: &str = if cfg!(target_family = "wasm") {
    "This browser has no WebGPU, or has it switched off."
} else if cfg!(target_os = "macos") {
    "wgcl needs a Mac with Metal."
} else if cfg!(windows) {
    "Install your GPU's driver, with Vulkan or DirectX 12."
} else {
    "Install your GPU's Vulkan driver, or a software one: on Debian and Ubuntu, \
     `sudo apt install libvulkan1 mesa-vulkan-drivers`."
};

/// The adapters of this machine. Each platform opens its own devices, with their own pools.
#[derive(Clone, Debug)]
pub struct Platform {
    devices: Vec<Device>,
}

/// What all of a platform's devices share.
pub(crate) struct Config {
    pub options: Options,
    pub trace: Option<Arc<Trace>>,
}

impl Platform {
    /// The platform as the environment configures it. Blocks.
    pub fn new() -> Result<Self> {
        Self::with_options(Options::from_env()?)
    }

    /// The platform with these options. Blocks.
    pub fn with_options(options: Options) -> Result<Self> {
        threads::block_on(Self::request(options))
    }

    /// Finds the adapters. With none, the error says why and what to install.
    pub async fn request(options: Options) -> Result<Self> {
        let trace = Trace::create(options.trace.as_deref())?.map(Arc::new);
        let settings = Settings {
            web_limits: options.web_limits,
            batch_time: options.batch_time,
            holds_clocks: options.hold_clocks,
            cache_dir: options.cache.clone(),
            batch_watcher: trace.clone().map(|trace| Arc::new(move |batch: &_| trace.batch(batch)) as BatchWatcher),
        };
        let adapters = Adapter::enumerate(options.backends.as_deref(), &settings).await;
        if let Some(backends) = &options.backends {
            ensure!(
                !adapters.is_empty(),
                DEVICE_NOT_FOUND,
                "WGPU_BACKEND is {backends:?}, which has no adapter. {REMEDY}"
            );
        }
        ensure!(!adapters.is_empty(), DEVICE_NOT_FOUND, "no adapter was found. {REMEDY}");

        let config = Arc::new(Config { options, trace });
        let describe = |(index, adapter)| Device::new(index, adapter, config.clone());
        let devices: Vec<Device> = adapters.into_iter().enumerate().map(describe).collect();
        match &config.options.device {
            Some(wanted) => choose(devices, wanted),
            None => Ok(Self { devices }),
        }
    }

    /// The devices, the best first. There is at least one.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn trace(&self) -> Option<&Trace> {
        self.devices[0].config().trace.as_deref()
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn checks(&self) -> bool {
        self.devices[0].config().options.check
    }

    /// Logs a message that belongs to no context.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn log(&self, message: &str) {
        self.devices[0].config().log(message);
    }
}

fn choose(mut devices: Vec<Device>, wanted: &str) -> Result<Platform> {
    let names: Vec<String> =
        devices.iter().map(|device| format!("{}: {}", device.index(), device.info().name)).collect();
    match wanted.parse::<usize>() {
        Ok(index) if index < devices.len() => devices.retain(|device| device.index() == index),
        // A number past the last index may be a model, such as 4090; a single digit is no such thing.
        Ok(..10) => devices.clear(),
        _ => devices.retain(|device| device.info().name.to_lowercase().contains(&wanted.to_lowercase())),
    }
    ensure!(
        !devices.is_empty(),
        DEVICE_NOT_FOUND,
        "WGCL_DEVICE is {wanted:?}, but the adapters are {}",
        names.join("; ")
    );
    Ok(Platform { devices })
}

impl Config {
    pub fn log(&self, message: &str) {
        tracing::warn!("{message}");
        if self.options.log || self.options.check {
            system::warn(message);
        }
    }
}
