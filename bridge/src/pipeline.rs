//! Turning WGSL into pipelines.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgpu::ErrorFilter;

use crate::pacing::Speed;
use crate::signals::{Signals, Validation, catch, now_or_never, validate_later};
use crate::{Error, Fences, TextureViewDimension, vulkan};

const ALL_ERRORS: [ErrorFilter; 3] = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];

/// What a binding of group 0 holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    /// The dispatch's next storage, which the shader only reads.
    ReadOnly,
    /// The dispatch's next storage.
    ReadWrite,
    /// So many bytes at the start of the dispatch's next storage, as a uniform buffer.
    Uniform(u32),
    /// The parameter block, as a uniform. Without this slot the parameters are immediates.
    Parameters,
    /// This many bytes that start as zeros and go to the job's observer afterwards.
    Report(u32),
    /// The dispatch's next texture.
    Texture(TextureViewDimension),
    /// A linear sampler that repeats its texture, or else clamps to the edge.
    #[allow(missing_docs)]
    Sampler { repeats: bool },
}

/// One binding of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// The number in `@binding`. Neighbouring buffers with the same number make a binding array.
    pub binding: u32,
    /// What is bound there.
    pub kind: SlotKind,
}

/// A shader with one compute entry point, and its interface.
#[derive(Clone, Copy, Debug)]
pub struct PipelineSource<'a> {
    /// A name for debuggers and errors.
    pub label: &'a str,
    /// The shader.
    pub wgsl: &'a str,
    /// Its fences, if it has any. Only an adapter with [`memory_fences`](crate::Capabilities::memory_fences) takes them.
    pub fences: Option<Fences<'a>>,
    /// Its bindings.
    pub slots: &'a [Slot],
    /// The size of its parameter block.
    pub parameter_bytes: u32,
    /// Invocations in a work-group, as a hint of how long a dispatch keeps the GPU busy.
    pub invocations: u32,
}

/// A shader that is ready to run on the device that made it.
#[derive(Debug)]
pub struct Pipeline {
    pub(crate) raw: wgpu::ComputePipeline,
    pub(crate) interface: Arc<Interface>,
    pub(crate) invocations: u32,
    /// It must not be dispatched unless this is a success.
    pub(crate) validation: Validation,
    pub(crate) has_loop: bool,
    pub(crate) speed: Speed,
}

impl Pipeline {
    pub(crate) fn invocations_of(&self, groups: [u32; 3]) -> u64 {
        groups.iter().fold(self.invocations.into(), |all: u64, &count| all.saturating_mul(count.into()))
    }
}

/// A layout. Pipelines with equal slots share one, and so share bind groups.
#[derive(Debug)]
pub(crate) struct Interface {
    pub id: u64,
    pub layout: wgpu::BindGroupLayout,
    pub slots: Vec<Slot>,
    /// The size of the uniform binding, or zero.
    pub uniform_bytes: u32,
    /// The size of the report binding, or zero.
    pub report_bytes: u32,
}

type InterfaceKey = (Vec<Slot>, u32);

/// Makes pipelines. It has its own lock, so a slow compile holds up no other work.
pub(crate) struct Compiler {
    device: wgpu::Device,
    interfaces: Mutex<FxHashMap<InterfaceKey, Arc<Interface>>>,
    cache_dir: Option<PathBuf>,
    signals: Arc<Signals>,
    /// For tests: Vulkan's compiler fails.
    pub driver_fails: AtomicBool,
}

impl Compiler {
    pub fn new(device: wgpu::Device, signals: Arc<Signals>, cache_dir: Option<&Path>) -> Self {
        let cache_dir = cache_dir
            .filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE))
            .zip(wgpu::util::pipeline_cache_key(&device.adapter_info()))
            .map(|(root, adapter)| root.join(adapter));
        Self { device, interfaces: Mutex::default(), cache_dir, signals, driver_fails: AtomicBool::new(false) }
    }

    /// A pipeline with all of wgpu's run-time checks.
    pub fn checked(&self, source: &PipelineSource) -> Result<Arc<Pipeline>, Error> {
        self.compile(source, true, |descriptor| self.device.create_shader_module(descriptor))
    }

    /// A pipeline with none of them.
    ///
    /// # Safety
    /// The shader must keep its accesses in bounds.
    pub unsafe fn trusted(&self, source: &PipelineSource) -> Result<Arc<Pipeline>, Error> {
        let checks = wgpu::ShaderRuntimeChecks::unchecked();
        // SAFETY: the caller vouches for the shader.
        self.compile(source, false, |descriptor| unsafe {
            self.device.create_shader_module_trusted(descriptor, checks)
        })
    }

    fn compile(
        &self,
        source: &PipelineSource,
        checked: bool,
        create_module: impl FnOnce(wgpu::ShaderModuleDescriptor) -> wgpu::ShaderModule,
    ) -> Result<Arc<Pipeline>, Error> {
        let label = Some(source.label);
        let cache = self.cache_dir.as_deref().map(|dir| DiskCache::open(&self.device, dir, (source.wgsl, checked)));
        let shader = match source.fences {
            Some(fences) => fences.fill_in(source.wgsl).map_err(Error::Pipeline)?,
            None => wgpu::ShaderSource::Wgsl(source.wgsl.into()),
        };
        let mut details = String::new();
        let scopes = validate_later(&self.device, &self.signals, &ALL_ERRORS);
        let created = catch(&self.device, &ALL_ERRORS, || {
            let interface = self.interface(source);
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&interface.layout)],
                immediate_size: if interface.uniform_bytes == 0 { source.parameter_bytes } else { 0 },
            });
            let module = create_module(wgpu::ShaderModuleDescriptor { label, source: shader });
            let messages = now_or_never(module.get_compilation_info()).into_iter().flat_map(|info| info.messages);
            details.extend(messages.map(|message| message.message));
            let descriptor = wgpu::ComputePipelineDescriptor {
                // wgpu would name the null pipeline that a failed compile leaves.
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: checked,
                },
                cache: cache.as_ref().map(|cache| &cache.raw),
            };
            let fail = self.driver_fails.load(Ordering::Relaxed);
            (vulkan::catch_compile_error(fail, || self.device.create_compute_pipeline(&descriptor)), interface)
        });
        let validation = scopes.finish();
        let (raw, interface) = created.map_err(|error| Error::Pipeline(format!("{error}{details}")))?;
        let pipeline = Pipeline {
            raw: raw.map_err(Error::Pipeline)?,
            interface,
            invocations: source.invocations,
            validation,
            has_loop: source.wgsl.contains("loop {"),
            speed: Speed::default(),
        };
        if let Some(Err(error)) = cache.map(DiskCache::save) {
            tracing::debug!("the pipeline of {} was not cached: {error}", source.label);
        }
        Ok(Arc::new(pipeline))
    }

    fn interface(&self, source: &PipelineSource) -> Arc<Interface> {
        let has_uniform = source.slots.iter().any(|slot| slot.kind == SlotKind::Parameters);
        let uniform_bytes = if has_uniform { source.parameter_bytes.max(1).next_multiple_of(16) } else { 0 };
        let mut interfaces = self.interfaces.lock();
        let id = interfaces.len() as u64;
        let interface = interfaces.entry((source.slots.to_vec(), uniform_bytes)).or_insert_with(|| {
            let entries: Vec<_> = source.slots.chunk_by(Slot::shares_binding).map(layout_entry).collect();
            let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
            let report_bytes = source.slots.iter().find_map(|slot| match slot.kind {
                SlotKind::Report(bytes) => Some(bytes),
                _ => None,
            });
            Arc::new(Interface {
                id,
                layout: self.device.create_bind_group_layout(&descriptor),
                slots: source.slots.to_vec(),
                uniform_bytes,
                report_bytes: report_bytes.unwrap_or(0),
            })
        });
        interface.clone()
    }
}

impl Slot {
    pub(crate) fn shares_binding(&self, other: &Slot) -> bool {
        self.binding == other.binding
    }
}

fn layout_entry(slots: &[Slot]) -> wgpu::BindGroupLayoutEntry {
    let buffer = |ty, has_dynamic_offset| wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    let ty = match slots[0].kind {
        SlotKind::Parameters => buffer(wgpu::BufferBindingType::Uniform, true),
        SlotKind::Uniform(_) => buffer(wgpu::BufferBindingType::Uniform, false),
        SlotKind::Texture(view_dimension) => {
            let sample_type = wgpu::TextureSampleType::Float { filterable: true };
            wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
        }
        SlotKind::Sampler { .. } => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        kind => buffer(wgpu::BufferBindingType::Storage { read_only: kind == SlotKind::ReadOnly }, false),
    };
    let count = NonZeroU32::new(slots.len() as u32).filter(|_| slots.len() > 1);
    wgpu::BindGroupLayoutEntry { binding: slots[0].binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count }
}

/// The driver's compiled form of one shader, in a file with a checksum at its end.
struct DiskCache {
    raw: wgpu::PipelineCache,
    path: PathBuf,
    stored: Option<Vec<u8>>,
    opened: u64,
}

impl DiskCache {
    /// A pipeline that compiles faster than this is not worth a file.
    const WORTH_SAVING_NANOS: u64 = 20_000_000;
    /// wgpu's and Vulkan's headers, which is all that a driver without a real cache returns.
    const EMPTY_BYTES: usize = 128;
    const MAX_BYTES: u64 = 256 << 20;

    fn open(device: &wgpu::Device, dir: &Path, key: impl Hash) -> Self {
        let path = dir.join(format!("{:016x}", hash(key)));
        let stored = fs::read(&path).ok().and_then(|mut bytes| {
            let checksum = bytes.split_off(bytes.len().checked_sub(8)?);
            (checksum == hash(&bytes).to_le_bytes()).then_some(bytes)
        });
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: stored.as_deref(), fallback: true };
        // SAFETY: the checksum shows that the data is what `save` wrote, and wgpu refuses another driver's.
        let raw = unsafe { device.create_pipeline_cache(&descriptor) };
        Self { raw, path, stored, opened: crate::now() }
    }

    fn save(self) -> io::Result<()> {
        if crate::now() - self.opened < Self::WORTH_SAVING_NANOS {
            return Ok(());
        }
        let is_changed = |bytes: &Vec<u8>| bytes.len() > Self::EMPTY_BYTES && Some(bytes) != self.stored.as_ref();
        let (Some(mut bytes), Some(dir)) = (self.raw.get_data().filter(is_changed), self.path.parent()) else {
            return Ok(());
        };
        let checksum = hash(&bytes);
        bytes.extend(checksum.to_le_bytes());
        fs::create_dir_all(dir)?;
        // A reader that meets half a file sees a wrong checksum, so writers need no lock.
        fs::write(&self.path, bytes)?;
        if checksum.is_multiple_of(64) { Self::prune(dir) } else { Ok(()) }
    }

    /// Removes the oldest files beyond the cache's size.
    fn prune(dir: &Path) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let metadata = entry.metadata()?;
            files.push((metadata.modified()?, metadata.len(), entry.path()));
        }
        files.sort();
        let mut kept = 0;
        for (_, len, path) in files.into_iter().rev() {
            kept += len;
            if kept > Self::MAX_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
