//! Turning a kernel, its arguments and a range into operations for a device.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use wgcl_bridge::{Dispatch, Layout, Op, Pipeline, Storage};
use wgcl_shaders::{Arg, Binding, Launch, Memory};

use super::variants::Specialized;
use super::{Kernel, NdRange, Prepared, Stored, Variants, split};
use crate::network::{Network, Slice};
use crate::{Queue, Result, diagnosis};

/// A range that needs more dispatches than this would take years.
const MAX_DISPATCHES: usize = 1 << 18;

type Args<'a> = SmallVec<[Arg<'a>; 16]>;
/// The storage of each slot.
type Slots = SmallVec<[Arc<Storage>; 16]>;

/// Bytes of a buffer that lie in the scratch buffer for the length of a launch.
struct Packed {
    storage: Arc<Storage>,
    bytes: Range<u64>,
    scratch_offset: u64,
    /// The arguments that lie in it.
    args: Vec<u32>,
}

impl Kernel {
    /// Appends the launch to `ops`. An empty range adds nothing and has no shader.
    pub(crate) fn lower(
        &self,
        queue: &Queue,
        range: &NdRange,
        ops: &mut SmallVec<[Op; 1]>,
    ) -> Result<Option<Arc<Prepared>>> {
        let (context, device, info, name) = (queue.context(), queue.device(), &self.0.info, self.name());
        context.ensure_is(self.context(), "kernel")?;
        let variants = self.0.variants.iter().find(|variants| variants.device == *device);
        let variants = variants
            .ok_or_else(|| error!(INVALID_PROGRAM_EXECUTABLE, "kernel {name} was not built for this device"))?;
        let mut state = self.0.state.lock();
        if context.checks() {
            state.races.launch(context, info);
        }

        let (mut args, mut slots) = (Args::new(), Slots::new());
        for (index, stored) in state.args.iter().enumerate() {
            let stored =
                stored.as_ref().ok_or_else(|| error!(INVALID_KERNEL_ARGS, "{} is not set", self.describe(index)))?;
            let released = || error!(INVALID_KERNEL_ARGS, "the memory of {} has been released", self.describe(index));
            args.push(place(stored, &mut slots).ok_or_else(released)?);
        }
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
            return Ok(None);
        }

        let check = context.checks();
        let mut packed = Vec::new();
        let prepared = loop {
            match variants.get(&Launch { grid, args: &args, check })? {
                Specialized::Ready(prepared) => break prepared,
                Specialized::TooManyBuffers(room) if packed.is_empty() && (1..slots.len()).contains(&room) => {
                    packed = pack(&mut args, &mut slots, room, device.info().max_buffer_bytes)?;
                }
                Specialized::TooManyBuffers(room) => {
                    return Err(error!(OUT_OF_RESOURCES, "kernel {name} cannot fit its buffers in {room} bindings"));
                }
            }
        };
        if check {
            for (index, stored) in state.args.iter().enumerate() {
                if let Some(Stored::Memory(memory, _)) = stored {
                    diagnosis::check_argument(context, &prepared, index, memory);
                }
            }
        }

        ops.extend(packed.iter().map(|part| part.copy(&slots, true)));
        let channels = variants.network.get().map(|network| &network.channels);
        let launch = Launch { grid, args: &args, check };
        let (prepared, whole) = match split::shader_for(variants, &launch, &prepared) {
            Some(splittable) => (splittable, Some(prepared.pipeline.clone())),
            None => (prepared, None),
        };
        dispatch(&prepared, whole.as_ref(), &launch, &slots, channels, ops)?;
        let is_written = |part: &&Packed| part.args.iter().any(|arg| prepared.shader.written_args.contains(arg));
        ops.extend(packed.iter().filter(is_written).map(|part| part.copy(&slots, false)));
        Ok(Some(prepared))
    }

    /// The network that steps its launches on a queue's device, if it uses channels.
    pub(crate) fn network(&self, queue: &Queue) -> Option<&Arc<Network>> {
        let mut candidates = self.0.variants.iter().filter(|_| self.0.info.is_stepped);
        candidates.find(|variants| variants.device == *queue.device())?.network.get()
    }
}

/// A slice of all the units of an autorun kernel.
pub(crate) fn autorun_slice(kernel: &Variants, launch: &Launch, channels: &Arc<Storage>) -> Result<Slice> {
    let Specialized::Ready(prepared) = kernel.get(launch)? else {
        return Err(error!(OUT_OF_RESOURCES, "the device cannot bind the buffers of kernel {}", kernel.kernel.name));
    };
    let mut ops = SmallVec::new();
    dispatch(&prepared, None, launch, &Slots::new(), Some(channels), &mut ops)?;
    Ok(Slice::new(prepared, ops))
}

/// An argument as the compiler sees it, or `None` if its memory is gone. Arguments in one storage share a slot.
fn place<'a>(stored: &'a Stored, slots: &mut Slots) -> Option<Arg<'a>> {
    Some(match *stored {
        Stored::Bytes(ref bytes) => Arg::Bytes(bytes),
        Stored::Null => Arg::Null,
        Stored::Local(bytes) => Arg::Local(bytes as u32),
        Stored::Sampler(bits) => Arg::Sampler(bits),
        Stored::Memory(ref bound, image) => {
            let storage = &bound.root.upgrade()?.storage;
            let slot = slots.iter().position(|known| Arc::ptr_eq(known, storage)).unwrap_or_else(|| {
                slots.push(storage.clone());
                slots.len() - 1
            });
            let whole = bound.size == storage.size();
            let memory = Memory { slot: slot as u16, offset: bound.offset as u32, size: bound.size as u32, whole };
            image.map_or(Arg::Buffer(memory), |layout| Arg::Image(memory, layout))
        }
    })
}

/// With `whole`, the launch's usual pipeline, the dispatches may be split.
fn dispatch(
    prepared: &Prepared,
    whole: Option<&Arc<Pipeline>>,
    launch: &Launch,
    slots: &Slots,
    channels: Option<&Arc<Storage>>,
    ops: &mut SmallVec<[Op; 1]>,
) -> Result<()> {
    let shader = &prepared.shader;
    let storage = |binding: &Binding| match *binding {
        Binding::Slot { slot, .. } => Some(slots[usize::from(slot)].clone()),
        Binding::Constants => prepared.constants.clone(),
        Binding::Channels => channels.cloned(),
        Binding::Frames => shader.stepper.as_ref().map(|stepper| Storage::new(stepper.frame_bytes, None, None)),
        Binding::Scratch => Some(prepared.scratch(shader.scratch_bytes(&launch.grid))),
        Binding::Report | Binding::Params => None,
    };
    for part in shader.dispatches(&launch.grid) {
        let groups = launch.grid.groups;
        ensure!(
            ops.len() < MAX_DISPATCHES,
            INVALID_GLOBAL_WORK_SIZE,
            "{groups:?} work-groups are too many for one launch"
        );
        let dispatch = Dispatch {
            pipeline: prepared.pipeline.clone(),
            storages: shader.bindings.iter().filter_map(storage).collect(),
            parameters: shader.param_words(launch, &part).collect(),
            groups: part.workgroups,
        };
        ops.push(match whole {
            Some(whole) => split::op(dispatch, shader, &launch.grid, whole),
            None => Op::Dispatch(dispatch),
        });
    }
    Ok(())
}

/// Moves the smallest buffers into one scratch buffer, which becomes the last slot, so that `room` bindings suffice.
fn pack(args: &mut Args, slots: &mut Slots, room: usize, max_bytes: u64) -> Result<Vec<Packed>> {
    let mut parts: Vec<Packed> = slots
        .iter()
        .map(|storage| Packed {
            storage: storage.clone(),
            bytes: storage.size()..0,
            scratch_offset: 0,
            args: Vec::new(),
        })
        .collect();
    for (index, memory) in args.iter_mut().enumerate().filter_map(|(index, arg)| Some((index, memory_of(arg)?))) {
        let (part, start) = (&mut parts[usize::from(memory.slot)], u64::from(memory.offset));
        part.bytes = part.bytes.start.min(start)..part.bytes.end.max(start + u64::from(memory.size));
        part.args.push(index as u32);
    }
    parts.sort_by_key(|part| part.bytes.end - part.bytes.start);
    parts.truncate(slots.len() + 1 - room);

    let mut size = 0;
    for part in &mut parts {
        part.scratch_offset = size;
        size += (part.bytes.end - part.bytes.start).next_multiple_of(16);
        ensure!(
            size <= max_bytes,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "the kernel has more buffers than the {room} that the device binds, and the rest exceed {max_bytes} bytes"
        );
        for &index in &part.args {
            let Some(memory) = memory_of(&mut args[index as usize]) else { continue };
            let offset = (part.scratch_offset + u64::from(memory.offset) - part.bytes.start) as u32;
            *memory = Memory { slot: slots.len() as u16, offset, whole: false, ..*memory };
        }
    }
    slots.push(Storage::new(size, None, None));
    Ok(parts)
}

fn memory_of<'a>(arg: &'a mut Arg) -> Option<&'a mut Memory> {
    match arg {
        Arg::Buffer(memory) | Arg::Image(memory, _) => Some(memory),
        _ => None,
    }
}

impl Packed {
    fn copy(&self, slots: &Slots, into_scratch: bool) -> Op {
        let own = (self.storage.clone(), Layout::linear(self.bytes.start));
        let scratch = (slots[slots.len() - 1].clone(), Layout::linear(self.scratch_offset));
        let ((from, source), (to, target)) = if into_scratch { (own, scratch) } else { (scratch, own) };
        Op::Copy { from, source, to, target, extent: [self.bytes.end - self.bytes.start, 1, 1] }
    }
}
