//! Finding adapters and saying what they can do.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wgpu::Features;

use crate::pacing::Pacing;
use crate::{Accounts, Error, Gpu, hardware, vulkan};

/// NVIDIA's PCI vendor id.
pub const NVIDIA: u32 = 0x10de;

/// What sort of hardware an adapter is, from the most wanted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A GPU that does not say which it is, as in a browser or a virtual machine.
    Other,
    /// A rasteriser that runs on the CPU.
    Software,
}

/// Facts that WebGPU does not give, and that programs size their work by, where the driver says anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hardware {
    /// The size of the largest heap of device memory.
    pub memory_bytes: Option<u64>,
    /// The number of multiprocessors or compute units.
    pub compute_units: Option<u32>,
    /// The identifier that other APIs give the same device.
    pub uuid: Option<[u8; 16]>,
    /// Windows' identifier of the adapter, and the mask of this device's node.
    pub luid: Option<([u8; 8], u32)>,
}

/// How to open an adapter.
#[derive(Clone, Default)]
pub struct Settings {
    /// Use only the limits and features that every browser has.
    pub web_limits: bool,
    /// How long a batch may be expected to run, if not the default. [`Duration::MAX`] sets no bound.
    pub batch_time: Option<Duration>,
    /// Keep the GPU from slowing down in pauses, where its driver would let it.
    pub holds_clocks: bool,
    /// Where compiled pipelines are kept between runs.
    pub cache_dir: Option<PathBuf>,
    /// Told of each batch as it retires, under the device's lock.
    pub batch_watcher: Option<BatchWatcher>,
}

/// Follows a device's batches.
pub type BatchWatcher = Arc<dyn Fn(&BatchRecord) + Send + Sync>;

/// One batch that has retired.
#[derive(Clone, Copy, Debug)]
pub struct BatchRecord {
    /// When it was submitted, on the clock of [`now`](crate::now).
    pub submitted: u64,
    /// When it was seen to end.
    pub retired: u64,
    /// The operations in it.
    pub steps: u32,
    /// The pool, afterwards.
    pub accounts: Accounts,
}

/// The identity, features and limits of an adapter, as it will be opened.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields mirror wgpu's of the same meaning")]
pub struct Capabilities {
    pub name: String,
    pub vendor_id: u32,
    pub device_id: u32,
    pub kind: AdapterKind,
    pub backend: &'static str,
    pub driver: String,
    pub int64: bool,
    pub int64_atomics: bool,
    pub float64: bool,
    pub float16: bool,
    pub int16: bool,
    pub subgroups: bool,
    pub subgroup_size: u32,
    pub binding_arrays: bool,
    pub timestamps: bool,
    pub float32_filterable: bool,
    pub normalized16_textures: bool,
    /// Whether the driver promises to discard a store outside a binding. Elsewhere it may land inside the buffer.
    pub drops_outside_stores: bool,
    /// Whether naga writes a true fence for this back end, and buffers can be `@coherent`.
    pub memory_fences: bool,
    pub max_immediate_bytes: u32,
    pub max_storage_bytes: u64,
    pub max_storage_bindings: u32,
    pub max_workgroup_bytes: u32,
    pub max_invocations: u32,
    pub max_workgroup_size: [u32; 3],
    pub max_texture_side: u32,
    pub max_texture_side_3d: u32,
    pub max_texture_layers: u32,
    pub max_groups: u32,
    /// The same along x. Only an open device may have more there: see [`Gpu::max_groups_x`].
    pub max_groups_x: u32,
}

/// One GPU, or one software rasteriser, that has not been opened yet.
pub struct Adapter {
    instance: wgpu::Instance,
    raw: wgpu::Adapter,
    features: Features,
    limits: wgpu::Limits,
    capabilities: Capabilities,
    settings: Settings,
}

const HOST_FEATURES: Features = Features::TIMESTAMP_QUERY
    .union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS)
    .union(Features::TIMESTAMP_QUERY_INSIDE_PASSES)
    .union(Features::PIPELINE_CACHE);

const BINDING_ARRAYS: Features = Features::BUFFER_BINDING_ARRAY
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY)
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

const SHADER_FEATURES: Features = Features::IMMEDIATES
    .union(BINDING_ARRAYS)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_F16)
    .union(Features::SHADER_I16)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::SUBGROUP)
    .union(Features::SUBGROUP_BARRIER)
    .union(Features::MEMORY_DECORATION_COHERENT)
    .union(Features::MEMORY_DECORATION_VOLATILE);

impl Adapter {
    /// Every adapter that can compute, the best first. `backends` is a comma-separated list of wgpu's names.
    pub async fn enumerate(backends: Option<&str>, settings: &Settings) -> Vec<Self> {
        let backends = backends.map_or(wgpu::Backends::PRIMARY, wgpu::Backends::from_comma_list);
        let mut adapters = Self::find(backends, wgpu::InstanceFlags::empty(), settings).await;
        if adapters.iter().any(Self::uses_fxc) {
            // FXC's optimiser takes minutes over some kernels and miscompiles others; the driver optimises anyway.
            // wgpu turns it off for debugging, and on DX12 that flag does no more.
            adapters.retain(|adapter| !adapter.uses_fxc());
            let plain = Self::find(wgpu::Backends::DX12, wgpu::InstanceFlags::DEBUG, settings).await;
            adapters.extend(plain.into_iter().filter(Self::uses_fxc));
        }
        adapters.sort_by_key(|adapter| (adapter.capabilities.kind, !adapter.capabilities.int64));
        // Windows shows each GPU once for Vulkan and once for DX12; keep the abler back end's view of it.
        let mut kept: Vec<Self> = Vec::new();
        for adapter in adapters {
            if !kept.iter().any(|other| other.capabilities.is_other_view_of(&adapter.capabilities)) {
                kept.push(adapter);
            }
        }
        kept
    }

    async fn find(backends: wgpu::Backends, flags: wgpu::InstanceFlags, settings: &Settings) -> Vec<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty().with_env() | flags,
            ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
        });
        let found = if cfg!(target_family = "wasm") {
            Self::request(&instance).await.into_iter().collect()
        } else {
            instance.enumerate_adapters(backends).await
        };
        found
            .into_iter()
            .filter(|raw| raw.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS))
            .map(|raw| Self::new(instance.clone(), raw, settings))
            .collect()
    }

    async fn request(instance: &wgpu::Instance) -> Option<wgpu::Adapter> {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }).await.ok()
    }

    /// Its successor, DXC, brings 64-bit integers.
    fn uses_fxc(&self) -> bool {
        self.raw.get_info().backend == wgpu::Backend::Dx12 && !self.raw.features().contains(Features::SHADER_INT64)
    }

    fn new(instance: wgpu::Instance, raw: wgpu::Adapter, settings: &Settings) -> Self {
        let (features, limits) = match settings.web_limits {
            true => (Features::TIMESTAMP_QUERY, wgpu::Limits::defaults().or_worse_values_from(&raw.limits())),
            false => (HOST_FEATURES | SHADER_FEATURES, raw.limits()),
        };
        let mut features = features & raw.features();
        if cfg!(target_family = "wasm") {
            features.remove(Features::IMMEDIATES);
        }
        let capabilities = Capabilities::new(
            raw.get_info(),
            features,
            &limits,
            !settings.web_limits && vulkan::has_robust_buffer_access2(&raw),
        );
        Self { instance, raw, features, limits, capabilities, settings: settings.clone() }
    }

    /// What the device will be able to do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// What the driver adds about the hardware.
    pub fn hardware(&self) -> Hardware {
        let memory_bytes = || hardware::memory_bytes(&self.raw);
        vulkan::describe(&self.raw).unwrap_or_else(|| Hardware { memory_bytes: memory_bytes(), ..Hardware::default() })
    }

    /// Multiprocessors or cores: the driver's count where it gives one, else an estimate.
    pub fn compute_units(&self) -> u32 {
        self.hardware().compute_units.unwrap_or_else(|| match self.capabilities.kind {
            AdapterKind::Software => std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
            AdapterKind::Discrete => 32,
            AdapterKind::Integrated | AdapterKind::Other => 16,
        })
    }

    /// Opens a device of its own on this adapter.
    pub async fn open(&self) -> Result<Arc<Gpu>, Error> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("wgcl"),
            required_features: self.features,
            required_limits: self.limits.clone(),
            ..Default::default()
        };
        let mut opened = match vulkan::open(&self.raw, &descriptor, !self.settings.web_limits) {
            Some(opened) => Ok(opened),
            None => self.raw.request_device(&descriptor).await,
        };
        // A browser's adapter gives one device only, so the next takes a new adapter.
        if cfg!(target_family = "wasm")
            && opened.is_err()
            && let Some(fresh) = Self::request(&self.instance).await
        {
            opened = fresh.request_device(&descriptor).await;
        }
        let (device, queue) = opened.map_err(|error| Error::Unavailable(error.to_string()))?;
        let pacing = Pacing::new(&self.capabilities, self.compute_units(), self.settings.batch_time);
        Gpu::new(device, queue, pacing, &self.settings)
    }
}

impl Capabilities {
    fn new(info: wgpu::AdapterInfo, features: Features, limits: &wgpu::Limits, robust_access2: bool) -> Self {
        Self {
            name: if info.name.is_empty() { "WebGPU".into() } else { info.name },
            vendor_id: info.vendor,
            device_id: info.device,
            kind: match info.device_type {
                wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
                wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
                wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => AdapterKind::Other,
                wgpu::DeviceType::Cpu => AdapterKind::Software,
            },
            backend: info.backend.to_str(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            int64: features.contains(Features::SHADER_INT64),
            int64_atomics: features.contains(Features::SHADER_INT64_ATOMIC_ALL_OPS),
            float64: features.contains(Features::SHADER_F64),
            float16: features.contains(Features::SHADER_F16),
            int16: features.contains(Features::SHADER_I16),
            // OpenCL tells the host the size of a sub-group before a launch, so it must not vary.
            subgroups: features.contains(Features::SUBGROUP | Features::SUBGROUP_BARRIER)
                && info.subgroup_min_size == info.subgroup_max_size,
            // Where the size varies, the bounds may be as loose as 4 and 128.
            subgroup_size: 64.min(info.subgroup_max_size).max(info.subgroup_min_size),
            binding_arrays: features.contains(BINDING_ARRAYS),
            timestamps: features.contains(Features::TIMESTAMP_QUERY),
            float32_filterable: features.contains(Features::FLOAT32_FILTERABLE),
            normalized16_textures: features.contains(Features::TEXTURE_FORMAT_16BIT_NORM),
            drops_outside_stores: info.backend == wgpu::Backend::Dx12 || robust_access2,
            memory_fences: matches!(info.backend, wgpu::Backend::Vulkan | wgpu::Backend::Dx12)
                && features.contains(Features::MEMORY_DECORATION_COHERENT),
            max_immediate_bytes: if features.contains(Features::IMMEDIATES) { limits.max_immediate_size } else { 0 },
            max_storage_bytes: max_storage_bytes(limits),
            // Metal counts all buffers together, with slots of its own for immediates and lengths.
            max_storage_bindings: limits
                .max_storage_buffers_per_shader_stage
                .min(limits.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(1))
                .min(limits.max_bindings_per_bind_group - 1),
            max_workgroup_bytes: limits.max_compute_workgroup_storage_size,
            max_invocations: limits.max_compute_invocations_per_workgroup,
            max_workgroup_size: [
                limits.max_compute_workgroup_size_x,
                limits.max_compute_workgroup_size_y,
                limits.max_compute_workgroup_size_z,
            ],
            max_texture_side: limits.max_texture_dimension_2d,
            max_texture_side_3d: limits.max_texture_dimension_3d,
            max_texture_layers: limits.max_texture_array_layers,
            max_groups: limits.max_compute_workgroups_per_dimension,
            max_groups_x: limits.max_compute_workgroups_per_dimension,
        }
    }

    fn is_other_view_of(&self, other: &Self) -> bool {
        self.backend != other.backend && (self.vendor_id, self.device_id) == (other.vendor_id, other.device_id)
    }
}

/// Shaders hold byte offsets in signed 32-bit integers, and a storage is padded to 16 bytes.
fn max_storage_bytes(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(i32::MAX as u64) & !15
}

#[cfg(test)]
mod tests {
    #[test]
    fn bindings_end_below_2_gib_though_metal_binds_4() {
        let (max_storage_buffer_binding_size, max_buffer_size) = (u64::from(u32::MAX) & !3, 16 << 30);
        let metal = wgpu::Limits { max_storage_buffer_binding_size, max_buffer_size, ..wgpu::Limits::defaults() };
        assert_eq!(super::max_storage_bytes(&metal), (1 << 31) - 16);
        assert_eq!(super::max_storage_bytes(&wgpu::Limits::defaults()), 128 << 20);
    }
}
