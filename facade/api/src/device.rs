//! One adapter, as OpenCL sees it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use wgcl_bridge::{Adapter, AdapterKind, Capabilities, Gpu};
use wgcl_shaders::{Quirks, Target};

use crate::platform::Config;
use crate::probe::Findings;
use crate::target::{target_of, texture_limits};
use crate::{Accounts, Result, probe, vendor};

/// The widest and tallest 1-D and 2-D image.
pub const MAX_IMAGE_EXTENT: usize = 32768;
/// The longest side of a 3-D image, and the most layers of an array.
pub const MAX_IMAGE_EXTENT_3D: usize = 4096;
/// The most bytes that a kernel's arguments may take together.
pub const MAX_PARAMETER_BYTES: usize = 4096;
/// The most that one launch can record for `printf`.
pub const PRINTF_BYTES: u32 = 1 << 20;

/// Each access to a buffer has code for all of its pages.
const MAX_PAGES: u64 = 256;

/// A GPU or a software rasteriser. It is opened when the first context needs it.
#[derive(Clone)]
pub struct Device(
    Arc<Inner>,
    /// In a context's own handles: the GPU that it opened, even after that is lost.
    Option<Arc<Open>>,
);

struct Inner {
    index: usize,
    adapter: Adapter,
    info: DeviceInfo,
    /// The same, with what the probe has found.
    probed_info: OnceLock<DeviceInfo>,
    config: Arc<Config>,
    /// What new contexts share, until it is lost.
    latest: Mutex<Option<Arc<Open>>>,
}

/// A device in use.
pub(crate) struct Open {
    pub gpu: Arc<Gpu>,
    pub target: Target,
}

/// What sort of hardware a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU.
    Gpu,
    /// A software rasteriser.
    Cpu,
}

/// How a device provides a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Support {
    /// With the adapter's own instructions.
    Native,
    /// With other instructions, and more slowly.
    Emulated,
}

/// A device's identity and limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The adapter's name.
    pub name: String,
    /// Its maker.
    pub vendor: String,
    /// Its maker's PCI or Khronos id.
    pub vendor_id: u32,
    /// GPU or CPU.
    pub kind: DeviceKind,
    /// `vulkan`, `metal`, `dx12` or `webgpu`.
    pub backend: &'static str,
    /// The name and version of the driver under wgpu.
    pub driver: String,
    /// Whether the device shares the host's memory. Buffers are copied all the same.
    pub unified_memory: bool,
    /// Multiprocessors or cores: the driver's count where it gives one, else an estimate.
    pub compute_units: u32,
    /// Device memory in bytes: the driver's figure where it gives one, else an estimate. A budget caps it.
    pub memory_bytes: u64,
    /// The size of the largest buffer.
    pub max_buffer_bytes: u64,
    /// The local memory of one work-group.
    pub local_memory_bytes: u32,
    /// The most work-items in a work-group.
    pub max_work_group_size: u32,
    /// The largest work-group in each dimension.
    pub max_work_item_sizes: [u32; 3],
    /// Work-groups run best at a multiple of this.
    pub preferred_work_group_multiple: u32,
    /// `long` and `ulong`.
    pub long: Support,
    /// `double`. The first context may find that the adapter's own falls short, and must be emulated.
    pub double: Support,
    /// `half`, likewise.
    pub half: Support,
    /// Whether profiling uses the GPU's own timestamps rather than the host's clock.
    pub gpu_timestamps: bool,
    /// The OpenCL extensions.
    pub extensions: Vec<&'static str>,
}

impl Device {
    pub(crate) fn new(index: usize, adapter: Adapter, config: Arc<Config>) -> Self {
        let info = describe(&adapter, &config);
        Self(
            Arc::new(Inner { index, adapter, info, probed_info: OnceLock::new(), config, latest: Mutex::default() }),
            None,
        )
    }

    /// Its identity and limits.
    pub fn info(&self) -> &DeviceInfo {
        self.0.probed_info.get().unwrap_or(&self.0.info)
    }

    /// Where its memory is. All zero if no context has opened it.
    pub fn accounts(&self) -> Accounts {
        self.current().map(|open| open.gpu.accounts()).unwrap_or_default()
    }

    /// Gives pooled memory back to the driver now, rather than after a few idle seconds.
    pub fn trim(&self) {
        if let Some(open) = self.current() {
            open.gpu.trim();
        }
    }

    /// Its place among all the adapters, before `WGCL_DEVICE` chooses.
    pub fn index(&self) -> usize {
        self.0.index
    }

    /// The capabilities that need no probe.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn target(&self) -> Target {
        self.current()
            .map_or_else(|| target_of(self.0.adapter.capabilities(), Findings::default()), |open| open.target.clone())
    }

    /// The device under a context, for tests that inject faults.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn gpu(&self) -> Arc<Gpu> {
        self.current().expect("a context opens its devices").gpu.clone()
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        self.0.adapter.capabilities()
    }

    /// An identifier that is the same in every process. Vulkan's is the one that other APIs give too.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn uuid(&self) -> [u8; 16] {
        let Capabilities { vendor_id, device_id, name, .. } = self.capabilities();
        let words = [*vendor_id, *device_id, crc32fast::hash(name.as_bytes()), self.index() as u32];
        self.0.adapter.hardware().uuid.unwrap_or(bytemuck::cast(words))
    }

    /// Windows' identifier of the adapter and the mask of its node, where the driver gives them.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn luid(&self) -> Option<([u8; 8], u32)> {
        self.0.adapter.hardware().luid
    }

    /// Whether it is a software adapter, whatever kind it reports.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn is_software(&self) -> bool {
        self.0.adapter.capabilities().kind == AdapterKind::Software
    }

    /// The vendor's name and id, for the C driver.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn reported_vendor(&self) -> (&str, u32) {
        self.config().options.vendor.name_and_id(self.info())
    }

    pub(crate) fn config(&self) -> &Config {
        &self.0.config
    }

    /// The handle for a new context.
    pub(crate) async fn open(&self) -> Result<Self> {
        let is_alive = |open: &Arc<Open>| open.gpu.health().is_ok();
        let mut open = self.0.latest.lock().clone().filter(is_alive);
        if open.is_none() {
            let gpu = self.0.adapter.open().await?;
            let capabilities = &Capabilities { max_groups_x: gpu.max_groups_x(), ..self.capabilities().clone() };
            let options = &self.0.config.options;
            let findings = probe::run(&gpu, &self.target(), capabilities, options.cache.as_deref()).await?;
            let target =
                target_of(capabilities, if options.every_fallback { findings.with_every_fallback() } else { findings });
            let mut target =
                if options.without_workarounds { Target { quirks: Quirks::NONE, ..target } } else { target };
            target.limits.textures = texture_limits(capabilities, options, self.0.info.memory_bytes);
            let info = DeviceInfo {
                double: support(target.native_double()),
                half: support(target.features.float16),
                ..self.0.info.clone()
            };
            gpu.start_accounts(options.memory_budget);
            self.0.probed_info.get_or_init(|| info);
            let fresh = Arc::new(Open { gpu, target });
            // Another task may have opened one meanwhile.
            let mut latest = self.0.latest.lock();
            *latest = latest.take().filter(is_alive).or(Some(fresh));
            open = latest.clone();
        }
        Ok(Self(self.0.clone(), open))
    }

    fn current(&self) -> Option<Arc<Open>> {
        self.1.clone().or_else(|| self.0.latest.lock().clone())
    }

    /// For a context's own handles only.
    pub(crate) fn opened(&self) -> &Open {
        self.1.as_ref().expect("a context opens its devices")
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.info().name).finish()
    }
}

fn support(native: bool) -> Support {
    if native { Support::Native } else { Support::Emulated }
}

/// Nearly all of the memory, as far as the bindings allow. Where they are few, four of the largest buffers fit one
/// launch, unless that leaves less than OpenCL asks for.
fn max_buffer_bytes(capabilities: &Capabilities, memory_bytes: u64) -> u64 {
    let (binding, bindings) = (capabilities.max_storage_bytes, u64::from(capabilities.max_storage_bindings));
    let in_pages = |pages: u64| pages.min(MAX_PAGES) << binding.ilog2();
    let asked_for = (memory_bytes / 4).max(1 << 30).min(in_pages(bindings.saturating_sub(2)));
    in_pages(bindings / 4).max(asked_for).min(memory_bytes / 8 * 7).max(binding)
}

fn describe(adapter: &Adapter, config: &Config) -> DeviceInfo {
    let (capabilities, hardware) = (adapter.capabilities(), adapter.hardware());
    let target = target_of(capabilities, Findings::default());
    let software = capabilities.kind == AdapterKind::Software;
    let device_bytes = hardware.memory_bytes.unwrap_or(4 << 30);
    let memory_bytes = device_bytes.min(config.options.memory_budget.unwrap_or(u64::MAX));

    DeviceInfo {
        name: capabilities.name.clone(),
        vendor: vendor::name(capabilities).into(),
        vendor_id: capabilities.vendor_id,
        kind: if software && !config.options.software_as_gpu { DeviceKind::Cpu } else { DeviceKind::Gpu },
        backend: capabilities.backend,
        driver: capabilities.driver.clone(),
        unified_memory: software || capabilities.kind == AdapterKind::Integrated,
        compute_units: adapter.compute_units(),
        memory_bytes,
        max_buffer_bytes: max_buffer_bytes(capabilities, device_bytes).min(memory_bytes),
        local_memory_bytes: capabilities.max_workgroup_bytes,
        max_work_group_size: capabilities.max_invocations,
        max_work_item_sizes: capabilities.max_workgroup_size,
        preferred_work_group_multiple: capabilities.subgroup_size.max(1),
        long: support(target.features.int64),
        double: support(target.native_double()),
        half: support(target.features.float16),
        gpu_timestamps: capabilities.timestamps,
        extensions: target.extensions(),
    }
}
