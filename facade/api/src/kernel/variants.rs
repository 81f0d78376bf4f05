//! The pipelines of one kernel on one device: one for each variant of launch.

use std::cell::LazyCell;
use std::fmt::Display;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgcl_bridge::{Fences, HostSpan, Pipeline, PipelineSource, Slot, SlotKind, Storage, contain_panic, now};
use wgcl_shaders::{
    Binding, ConstantSizes, Counts, GLOBAL_FENCE, KernelInfo, LOCAL_FENCE, Launch, REPORT_HEADER_BYTES, Shader,
    SpecializeError, Step, Variant,
};

use super::dump::Dump;
use super::history::History;
use super::{Uncompiled, peers};
use crate::device::{MAX_PARAMETER_BYTES, PRINTF_BYTES};
use crate::memory::Memory;
use crate::{Device, Result, threads};

/// Beyond this many variants of a kernel, the least recently used is dropped.
const MAX_VARIANTS: usize = 64;
/// So many sizes of a kernel's `constant` arguments get shaders of their own, and one serves all the others. The same
/// goes for the counts of its loops.
const MAX_SPECIAL_CASES: usize = 4;
/// The report buffer of a kernel that does not print.
const FAULT_BYTES: u32 = 2048 - REPORT_HEADER_BYTES as u32;

pub(crate) struct Variants {
    pub device: Device,
    pub kernel: Arc<KernelInfo>,
    program: Arc<wgcl_shaders::Program>,
    index: usize,
    /// The program's variables in global memory, if it has any.
    pub variables: Option<Memory>,
    /// Set for the kernels of a program that has stepped ones.
    pub network: std::sync::OnceLock<Arc<crate::network::Network>>,
    /// Shared by the kernels of a build.
    uncompiled: Arc<Uncompiled>,
    history: Option<History>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// Lookups, of which some are guesses.
    lookups: u64,
    is_launched: bool,
    /// Those for which shaders have been made.
    constant_sizes: Vec<ConstantSizes>,
    counts: Vec<Counts>,
    /// Known from the first shader on.
    counting_args: Option<u64>,
    entries: Entries,
}

/// Each with the lookup that last found it.
type Entries = FxHashMap<Variant, (Specialized, u64)>;

#[derive(Clone)]
pub(crate) enum Specialized {
    Ready(Arc<Prepared>),
    /// The kernel binds these slots, which are more than there is room for.
    TooManyBuffers {
        room: usize,
        slots: Vec<u16>,
    },
    NeedsIndirectMemory,
}

/// A shader and all that a launch of it needs.
pub(crate) struct Prepared {
    pub kernel: Arc<KernelInfo>,
    pub shader: Shader,
    pub pipeline: Arc<Pipeline>,
    pub constants: Option<Arc<Storage>>,
    /// Whether its launches leave a report to be read.
    pub reports: bool,
    scratch: Mutex<Weak<Storage>>,
}

impl Prepared {
    /// Room for private arrays. The launches that are under way share it, since a device runs them one after another.
    pub fn scratch(&self, bytes: u64) -> Arc<Storage> {
        let mut shared = self.scratch.lock();
        let storage = shared.upgrade().filter(|storage| storage.size() >= bytes);
        let storage = storage.unwrap_or_else(|| Storage::new(bytes, None, None));
        *shared = Arc::downgrade(&storage);
        storage
    }
}

/// Turns a part of a variant into the general case, its default, unless it is among the first few to be `seen`.
fn ration<T: Clone + Default + PartialEq>(case: &mut T, seen: &mut Vec<T>) {
    if *case != T::default() && !seen.contains(case) {
        if seen.len() < MAX_SPECIAL_CASES { seen.push(case.clone()) } else { *case = T::default() }
    }
}

fn keep_counts(variant: &mut Variant, counting_args: u64, seen: &mut Vec<Counts>) {
    variant.counts.retain(|&mut (index, _)| counting_args >> index & 1 == 1);
    ration(&mut variant.counts, seen);
}

impl Variants {
    /// For each kernel of a program. `key` gives a hash of its sources and options.
    pub fn all(
        device: &Device,
        program: &Arc<wgcl_shaders::Program>,
        variables: Option<Memory>,
        key: impl FnOnce() -> u64,
    ) -> Vec<Self> {
        let (uncompiled, key) = (Arc::<Uncompiled>::default(), LazyCell::new(key));
        let new = |(index, kernel): (usize, &KernelInfo)| Self {
            device: device.clone(),
            kernel: Arc::new(kernel.clone()),
            program: program.clone(),
            index,
            variables: variables.clone(),
            network: Default::default(),
            uncompiled: uncompiled.clone(),
            history: History::of(device, kernel, || *key),
            cache: Mutex::default(),
        };
        program.kernels().iter().enumerate().map(new).collect()
    }

    /// The host has made an object of this kernel.
    pub(super) fn expect_launch(self: &Arc<Self>) {
        if self.cache.try_lock().is_some_and(|cache| cache.lookups == 0) {
            self.uncompiled.add(self);
        }
    }

    /// Compiles the variant that an earlier run launched, and meanwhile those of some other kernels of the program.
    pub fn compile_remembered(self: &Arc<Self>, program: &[Arc<Self>]) {
        let recall = |variants: &Arc<Self>| {
            let history = variants.history().filter(|_| variants.cache.try_lock().is_some_and(|it| it.lookups == 0))?;
            Some((variants.clone(), history.take()?))
        };
        let Some(own) = recall(self) else { return };
        let others: Vec<_> = program.iter().filter_map(recall).take(peers::max_at_once()).collect();
        let compile = |(variants, variant): &(Arc<Self>, Variant)| variants.guess(variant.clone());
        threads::beside(&others, compile, || contain_panic(|| compile(&own)));
    }

    /// A browser has no files, and this leaves the code for them out of its download.
    fn history(&self) -> Option<&History> {
        self.history.as_ref().filter(|_| !cfg!(target_family = "wasm"))
    }

    /// A kernel that is locked is being compiled. One that fails will do so again at its own launch.
    fn guess(&self, mut variant: Variant) {
        if let Some(mut cache) = self.cache.try_lock() {
            let _ = self.find_or_compile(&mut cache, &mut variant);
        }
    }

    fn variant_of(&self, launch: &Launch) -> Variant {
        Variant::of(&self.kernel, launch, &self.device.opened().target)
    }

    /// The shader for a launch. Threads that need the same new one wait for a single compile.
    pub fn get(&self, launch: &Launch) -> Result<Specialized> {
        let cache = &mut *self.cache.lock();
        let variant = &mut self.variant_of(launch);
        if !std::mem::replace(&mut cache.is_launched, true) {
            self.history().inspect(|history| history.save(variant));
        }
        if cache.lookups > 0 {
            return self.find_or_compile(cache, variant);
        }
        let peers = self.uncompiled.take_peers(&self.kernel);
        threads::beside(&peers, |peer| peer.guess(peer.variant_of(launch)), || self.find_or_compile(cache, variant))
    }

    fn find_or_compile(&self, cache: &mut Cache, variant: &mut Variant) -> Result<Specialized> {
        let Cache { lookups, constant_sizes, counts, counting_args, entries, .. } = cache;
        ration(&mut variant.constant_sizes, constant_sizes);
        if let Some(args) = *counting_args {
            keep_counts(variant, args, counts);
        }
        *lookups += 1;
        if let Some((found, last_use)) = entries.get_mut(variant) {
            *last_use = *lookups;
            return Ok(found.clone());
        }
        let specialized = match variant.regrouped().and_then(|regrouped| entries.get(&regrouped)) {
            Some((found, _)) => found.clone(),
            None => self.specialize(variant, entries)?,
        };
        let mut keys = Vec::new();
        if let Specialized::Ready(prepared) = &specialized {
            if counting_args.is_none() {
                keep_counts(variant, *counting_args.insert(prepared.shader.counting_args), counts);
            }
            keys.extend(variant.regrouped().filter(|_| prepared.shader.is_regrouped()));
        }
        keys.push(variant.clone());
        while entries.len() + keys.len() > MAX_VARIANTS {
            let oldest = entries.values().map(|&(_, last_use)| last_use).min();
            entries.retain(|_, &mut (_, last_use)| Some(last_use) != oldest);
        }
        entries.extend(keys.into_iter().map(|key| (key, (specialized.clone(), *lookups))));
        Ok(specialized)
    }

    fn specialize(&self, variant: &Variant, known: &Entries) -> Result<Specialized> {
        let (name, start) = (&self.kernel.name, now());
        let refusal = |cause: &dyn Display| error!(OUT_OF_RESOURCES, "kernel {name} cannot be launched: {cause}");
        let shader = match self.translate(variant) {
            Ok(shader) => shader,
            Err(SpecializeError::TooManyBuffers { room, slots }) => {
                return Ok(Specialized::TooManyBuffers { room: room as usize, slots });
            }
            Err(SpecializeError::NeedsIndirectMemory) => return Ok(Specialized::NeedsIndirectMemory),
            Err(error) => return Err(refusal(&error)),
        };
        // Small arguments take a word each, so the block can be a few times the size of the arguments.
        if shader.params.len() > MAX_PARAMETER_BYTES {
            return Err(refusal(&format_args!("its arguments take more than {MAX_PARAMETER_BYTES} bytes")));
        }
        // Variants often differ in nothing that the kernel depends on.
        let same_wgsl = known.values().find_map(|(specialized, _)| match specialized {
            Specialized::Ready(other) if other.shader.wgsl == shader.wgsl => Some(other.pipeline.clone()),
            _ => None,
        });
        let pipeline = same_wgsl.map_or_else(|| self.pipeline(&shader), Ok).map_err(|error| refusal(&error))?;

        let table = (!shader.constants.is_empty()).then(|| HostSpan::copy_of(&shader.constants));
        let constants = table.transpose()?.map(|table| Storage::new(table.size(), Some(table), None));
        if let Some(trace) = &self.device.config().trace {
            trace.call(&format!("compile {name}"), start);
        }
        let reports = shader.bindings.contains(&Binding::Report);
        Ok(Specialized::Ready(Arc::new(Prepared {
            kernel: self.kernel.clone(),
            shader,
            pipeline,
            constants,
            reports,
            scratch: Mutex::default(),
        })))
    }

    fn translate(&self, variant: &Variant) -> Result<Shader, SpecializeError> {
        let (target, config, name) = (&self.device.opened().target, self.device.config(), &self.kernel.name);
        let Some(folder) = &config.options.dump else { return self.program.specialize(self.index, variant, target) };
        let mut dump = Dump::default();
        let shader =
            self.program.specialize_observed(self.index, variant, target, Some(&mut |step: &Step| dump.record(step)));
        if let Err(error) = dump.save(folder, name, shader.as_ref().ok().map(|shader| shader.wgsl.as_str())) {
            config.log(&format!("the WGSL of kernel {name} was not saved: {error}"));
        }
        shader
    }

    fn pipeline(&self, shader: &Shader) -> Result<Arc<Pipeline>, wgcl_bridge::Error> {
        let (gpu, config, name) = (&self.device.opened().gpu, self.device.config(), &self.kernel.name);
        let report_bytes = REPORT_HEADER_BYTES as u32 + if shader.prints { PRINTF_BYTES } else { FAULT_BYTES };
        let slot = |(binding, what): (u32, &Binding)| {
            let kind = match what {
                Binding::Slot { writable: true, .. } | Binding::Channels | Binding::Frames | Binding::Scratch => {
                    SlotKind::ReadWrite
                }
                Binding::Slot { .. } | Binding::Constants => SlotKind::ReadOnly,
                &Binding::Element { first, writable, .. } => {
                    return Slot {
                        binding: first,
                        kind: if writable { SlotKind::ReadWrite } else { SlotKind::ReadOnly },
                    };
                }
                &Binding::Uniform { bytes, .. } => SlotKind::Uniform(bytes),
                Binding::Report => SlotKind::Report(report_bytes),
                &Binding::Texture { kind, .. } => SlotKind::Texture(super::textures::dimension(kind)),
                &Binding::Sampler { repeats } => SlotKind::Sampler { repeats },
                Binding::Params => SlotKind::Parameters,
            };
            Slot { binding, kind }
        };
        let slots: Vec<Slot> = (0..).zip(&shader.bindings).map(slot).collect();
        let (parameter_bytes, invocations) = (4 * shader.params.len() as u32, shader.invocations);
        let fences = shader.has_fences.then_some(Fences { workgroup: LOCAL_FENCE, storage: GLOBAL_FENCE });
        let source =
            PipelineSource { label: name, wgsl: &shader.wgsl, fences, slots: &slots, parameter_bytes, invocations };
        match config.options.untrusted_kernels {
            true => gpu.checked_pipeline(&source),
            // SAFETY: the compiler guards every access that it cannot prove to be in bounds.
            false => unsafe { gpu.trusted_pipeline(&source) },
        }
    }
}
