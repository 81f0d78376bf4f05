//! Turning a kernel, its arguments and a range into operations for a device.

use std::sync::Arc;

use smallvec::SmallVec;
use wgcl_bridge::{Dispatch, Op, Pipeline, Storage};
use wgcl_shaders::{Arg, Binding, Grid, Launch, Uneven};

use super::bindings::{Bindings, Ops};
use super::indirect::Indirect;
use super::pack::{Packed, pack};
use super::variants::Specialized;
use super::{Kernel, NdRange, Prepared, Stored, Variants, split, textures};
use crate::memory::Memory;
use crate::network::{Network, Slice};
use crate::{Context, Error, Queue, Result, diagnosis};

/// A range that needs more dispatches than this would take years.
const MAX_DISPATCHES: usize = 1 << 18;

/// The shaders of a launch: none if its range is empty, and several if its work-groups are uneven.
pub(crate) type Launched = SmallVec<[Arc<Prepared>; 1]>;

impl Kernel {
    /// Appends the launch to `ops`.
    pub(crate) fn lower(&self, queue: &Queue, range: &NdRange, ops: &mut Ops) -> Result<Launched> {
        let (context, device, info, name) = (queue.context(), queue.device(), &self.0.info, self.name());
        context.ensure_is(self.context(), "kernel")?;
        let variants = self.0.variants.iter().find(|variants| variants.device == *device);
        let variants = variants
            .ok_or_else(|| error!(INVALID_PROGRAM_EXECUTABLE, "kernel {name} was not built for this device"))?;
        let mut state = self.0.state.lock();
        if context.checks() {
            state.races.launch(context, info);
        }

        let mut bindings = Bindings::default();
        self.bind(&state.args, &mut bindings)?;
        let grid = range.grid(&variants.kernel, device.info())?;
        let (local, room) = (state.local_bytes(&variants.kernel), device.info().local_memory_bytes);
        ensure!(
            local <= room.into(),
            OUT_OF_RESOURCES,
            "kernel {name} needs {local} bytes of local memory; the device has {room}"
        );
        let items = grid.groups.iter().zip(grid.local_size).map(|(&groups, size)| groups.saturating_mul(size.into()));
        let is_allowed = !info.single_item || items.max() <= Some(1);
        ensure!(
            is_allowed,
            INVALID_GLOBAL_WORK_SIZE,
            "kernel {name} has max_global_work_dim(0), so it runs as one work-item"
        );
        if grid.groups.contains(&0) {
            return Ok(Launched::new());
        }

        let channels = variants.network.get().map(|network| &network.channels);
        let (uneven, mut launched) = (range.uneven(&grid), Launched::new());
        let lowering = Lowering { context, variants, grid, uneven, indirect: &state.indirect, channels };
        match uneven {
            None => launched.push(lowering.run(&mut bindings, ops)?),
            Some(uneven) => {
                for grid in uneven.parts(grid) {
                    let mut bindings = Bindings::default();
                    self.bind(&state.args, &mut bindings)?;
                    launched.push(Lowering { grid, ..lowering }.run(&mut bindings, ops)?);
                }
            }
        }
        if context.checks() {
            for (index, stored) in state.args.iter().enumerate() {
                let bound = match stored {
                    Some(Stored::Memory(bound, _)) => Some(bound.clone()),
                    &Some(Stored::Pointer(address)) => Memory::at(context, address).map(|(memory, _)| memory.bind()),
                    _ => None,
                };
                bound.iter().for_each(|bound| diagnosis::check_argument(context, &launched[0], index, bound));
            }
        }
        Ok(launched)
    }

    fn bind<'a>(&self, args: &'a [Option<Stored>], bindings: &mut Bindings<'a>) -> Result<()> {
        for (index, stored) in args.iter().enumerate() {
            let stored =
                stored.as_ref().ok_or_else(|| error!(INVALID_KERNEL_ARGS, "{} is not set", self.describe(index)))?;
            let released = || error!(INVALID_KERNEL_ARGS, "the memory of {} has been released", self.describe(index));
            bindings.push(self.context(), stored).ok_or_else(released)?;
        }
        Ok(())
    }

    /// The network that steps its launches on a queue's device, if it uses channels.
    pub(crate) fn network(&self, queue: &Queue) -> Option<&Arc<Network>> {
        let mut candidates = self.0.variants.iter().filter(|_| self.0.info.is_stepped);
        candidates.find(|variants| variants.device == *queue.device())?.network.get()
    }
}

/// A slice of all the units of an autorun kernel.
pub(crate) fn autorun_slice(context: &Context, variants: &Variants, channels: &Arc<Storage>) -> Result<Slice> {
    let (grid, mut ops) = (Grid { dimensions: 1, offset: [0; 3], groups: [1; 3], local_size: [1; 3] }, Ops::new());
    let lowering =
        Lowering { context, variants, grid, uneven: None, indirect: &Indirect::default(), channels: Some(channels) };
    Ok(Slice::new(lowering.run(&mut Bindings::default(), &mut ops)?, ops))
}

/// A launch that has been checked.
struct Lowering<'a> {
    context: &'a Context,
    variants: &'a Variants,
    grid: Grid,
    uneven: Option<Uneven>,
    indirect: &'a Indirect,
    channels: Option<&'a Arc<Storage>>,
}

impl Lowering<'_> {
    fn launch<'a>(&self, args: &'a [Arg<'a>], check: bool) -> Launch<'a> {
        Launch { uneven: self.uneven, ..Launch::new(self.grid, args, check) }
    }

    /// `bindings` has the kernel's own arguments.
    fn run(&self, bindings: &mut Bindings, ops: &mut Ops) -> Result<Arc<Prepared>> {
        let variables = self.variants.variables.as_ref().map(|variables| {
            bindings.push_root(variables.root.clone(), Arg::Buffer);
            bindings.args.len() - 1
        });
        let (mut omits_indirect, mut packed) = (self.context.0.addresses.has_indirect(), Vec::<Packed>::new());
        let (kernel, device, check) = (&self.variants.kernel, &self.variants.device, self.context.checks());
        let prepared = loop {
            match self.variants.get(&Launch { omits_indirect, ..self.launch(&bindings.args, check) })? {
                Specialized::Ready(prepared) => break prepared,
                Specialized::NeedsIndirectMemory => {
                    self.indirect.add_to(bindings, self.context, device)?;
                    omits_indirect = false;
                }
                Specialized::TooManyBuffers { room, slots } => {
                    let (name, max_bytes) = (&kernel.name, device.capabilities().max_storage_bytes);
                    ensure!(
                        packed.is_empty(),
                        OUT_OF_RESOURCES,
                        "kernel {name} cannot fit its buffers in {room} bindings"
                    );
                    packed = pack(bindings, &slots, room, variables, max_bytes).map_err(|error| {
                        Error::new(error.code(), format!("kernel {name} cannot be launched: {}", error.message()))
                    })?;
                }
            }
        };
        let launch = Launch { omits_indirect, ..self.launch(&bindings.args, check) };
        let (prepared, whole) = match split::shader_for(self.variants, &launch, &prepared) {
            Some(splittable) => (splittable, Some(prepared.pipeline.clone())),
            None => (prepared, None),
        };
        if prepared.shader.uses_addresses {
            bindings.assign_addresses(&prepared.shader);
        }

        let downloads = bindings.copy_host_memory(&prepared.shader, ops)?;
        ensure!(
            !kernel.is_stepped || ops.is_empty(),
            OUT_OF_RESOURCES,
            "kernel {} uses channels, so it cannot reach host or shared allocations",
            kernel.name
        );
        ops.extend(packed.iter().map(|part| part.copy(true)));
        self.dispatch(&prepared, whole.as_ref(), bindings, ops)?;
        ops.extend(packed.iter().filter(|part| part.is_written_by(&prepared.shader)).map(|part| part.copy(false)));
        ops.extend(downloads);
        Ok(prepared)
    }

    /// With `whole`, the launch's usual pipeline, the dispatches may be split.
    fn dispatch(
        &self,
        prepared: &Prepared,
        whole: Option<&Arc<Pipeline>>,
        bindings: &Bindings,
        ops: &mut Ops,
    ) -> Result<()> {
        let (shader, launch) = (&prepared.shader, self.launch(&bindings.args, false));
        let storage = |binding: &Binding| match *binding {
            Binding::Slot { slot, .. } | Binding::Element { slot, .. } | Binding::Uniform { slot: Some(slot), .. } => {
                Some(bindings.storage(slot).clone())
            }
            Binding::Constants | Binding::Uniform { slot: None, .. } => prepared.constants.clone(),
            Binding::Channels => self.channels.cloned(),
            Binding::Frames => shader.stepper.as_ref().map(|stepper| Storage::new(stepper.frame_bytes, None, None)),
            Binding::Scratch => Some(prepared.scratch(shader.scratch_bytes(&self.grid))),
            Binding::Texture { arg, .. } => {
                Some(bindings.storage(bindings.args[usize::from(arg)].memory()?.slot).clone())
            }
            Binding::Report | Binding::Sampler { .. } | Binding::Params => None,
        };
        let texels = |binding: &Binding| match *binding {
            Binding::Texture { arg, .. } => textures::texels(&prepared.kernel, &bindings.args, arg.into()),
            _ => None,
        };
        for part in shader.dispatches(&self.grid) {
            let groups = self.grid.groups;
            ensure!(
                ops.len() < MAX_DISPATCHES,
                INVALID_GLOBAL_WORK_SIZE,
                "{groups:?} work-groups are too many for one launch"
            );
            let dispatch = Dispatch {
                pipeline: prepared.pipeline.clone(),
                storages: shader.bindings.iter().filter_map(storage).collect(),
                textures: shader.bindings.iter().filter_map(texels).collect(),
                parameters: shader.param_words(&launch, &part).collect(),
                groups: part.workgroups,
            };
            ops.push(match whole {
                Some(whole) => split::op(dispatch, shader, whole),
                None => Op::Dispatch(dispatch),
            });
        }
        Ok(())
    }
}
