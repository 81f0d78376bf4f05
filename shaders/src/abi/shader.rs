//! A specialised kernel, and how the host feeds it.

use super::report::ReportFormat;
use super::variant::REGROUPED_SIZE;
use super::{Arg, Grid, Launch, Report, Stepper};
use crate::ir::{Param, TextureKind, little_endian};

/// Why a kernel has no shader for a launch.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SpecializeError {
    /// The kernel uses more slots than the target can bind. Pack some buffers together and try again.
    #[error("the kernel uses more buffers than the {room} that the adapter can bind")]
    TooManyBuffers {
        /// The number of slots that fit.
        room: u32,
        /// The slots that it uses.
        slots: Vec<u16>,
    },
    /// The kernel follows pointers that may lead out of its arguments. Add the indirect memory and try again.
    #[error("the kernel needs the indirect memory that its launch omits")]
    NeedsIndirectMemory,
    /// The kernel is beyond a limit of the compiler or the target.
    #[error("{0}")]
    Unsupported(String),
    /// The verifier found a fault of the compiler. It runs in debug builds, and whenever the passes are observed.
    #[error("wgcl's pass `{pass}` left `{function}` malformed: {cause}")]
    Malformed {
        /// The pass.
        pass: &'static str,
        /// The function that it ran on.
        function: String,
        /// The rule that is broken.
        cause: String,
    },
}

/// One binding of group 0. Its number is its index in [`Shader::bindings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// The storage buffer of the arguments with this [`crate::Memory::slot`].
    Slot {
        /// The slot.
        slot: u16,
        /// The kernel may write to it.
        writable: bool,
    },
    /// The same, as the next element of a binding array.
    Element {
        /// The slot.
        slot: u16,
        /// The number of the array, which is that of its first element.
        first: u32,
        /// Whether it is declared `read_write`.
        writable: bool,
    },
    /// A read-only storage buffer that holds [`Shader::constants`].
    Constants,
    /// The start of a slot's buffer, as a uniform one.
    Uniform {
        /// The slot, or `None` for the buffer of [`Shader::constants`].
        slot: Option<u16>,
        /// The size of the binding.
        bytes: u32,
    },
    /// A writable storage buffer of any size, for [`Shader::read_report`].
    Report,
    /// A writable storage buffer that all the stepped kernels of a program share: see
    /// [`crate::Program::channel_bytes`].
    Channels,
    /// A writable storage buffer of [`Stepper::frame_bytes`].
    Frames,
    /// A writable storage buffer of [`Shader::scratch_bytes`], with any contents.
    Scratch,
    /// A [`crate::Texture`] with the texels of an image argument.
    Texture {
        /// The argument's index.
        arg: u16,
        /// The texture's type.
        kind: TextureKind,
    },
    /// A linear sampler.
    Sampler {
        /// It repeats the texture. Otherwise it clamps to the edge.
        repeats: bool,
    },
    /// A uniform buffer with the parameter words, padded to 16 bytes. Without this binding they are immediates.
    Params,
}

impl Binding {
    /// The slot whose buffer it binds.
    pub fn slot(self) -> Option<u16> {
        match self {
            Binding::Slot { slot, .. } | Binding::Element { slot, .. } | Binding::Uniform { slot: Some(slot), .. } => {
                Some(slot)
            }
            _ => None,
        }
    }
}

/// The name of the empty function whose calls stand for a fence on workgroup memory: see [`Shader::has_fences`].
pub const LOCAL_FENCE: &str = "local_fence";
/// The same for storage buffers.
pub const GLOBAL_FENCE: &str = "global_fence";

/// The buffer that holds a shader's large private variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scratch {
    pub group_bytes: u32,
    /// The most workgroups that it can serve in one dispatch.
    pub groups: u32,
}

/// How a grid is cut into dispatches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    /// The work-groups along x that one workgroup runs.
    pub groups_per_workgroup: u32,
    /// Workgroups have a size of their own along x.
    pub is_regrouped: bool,
    /// The most workgroups along each side of a dispatch.
    pub max_sides: [u32; 3],
    pub scratch: Option<Scratch>,
}

/// One of the dispatches that make up a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// The arguments of `dispatch_workgroups`.
    pub workgroups: [u32; 3],
    first_group: [u64; 3],
}

/// A kernel in WGSL. It guards its own accesses and divisions, so it needs none of wgpu's run-time checks.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The module's text.
    pub wgsl: String,
    /// The name of its entry point.
    pub entry_point: String,
    /// The invocations in one of its workgroups.
    pub invocations: u32,
    /// Its bindings. Buffers that the kernel never touches have none.
    pub bindings: Vec<Binding>,
    /// The contents of [`Binding::Constants`].
    pub constants: Vec<u8>,
    /// The words of its parameter block.
    pub params: Vec<Param>,
    /// The indices of the arguments that it may write through.
    pub written_args: Vec<u32>,
    /// The indices of the arguments whose address it may leave in a buffer.
    pub exposed_args: Vec<u32>,
    /// It accesses memory that is none of the kernel's own arguments: variables or indirect memory.
    pub reaches_beyond_args: bool,
    /// Its parameters include the [`crate::Memory::address`] of some argument.
    pub uses_addresses: bool,
    /// It calls `printf`, so its report buffer should be large.
    pub prints: bool,
    /// A bit for each argument that says how often a short loop runs. It depends on no other [`crate::Counts`].
    pub counting_args: u64,
    /// For a stepped kernel, whose one dispatch runs a slice and is repeated until the kernel has finished.
    pub stepper: Option<Stepper>,
    /// The host must put fences into the functions [`LOCAL_FENCE`] and [`GLOBAL_FENCE`].
    pub has_fences: bool,
    pub(crate) tiling: Tiling,
    pub(crate) report_format: ReportFormat,
}

impl Shader {
    /// Splits a grid into dispatches that the target allows.
    pub fn dispatches(&self, grid: &Grid) -> impl Iterator<Item = Dispatch> + use<> {
        self.tiling.dispatches(if self.stepper.is_some() { [1; 3] } else { self.workgroups(grid) })
    }

    /// The workgroups of all those dispatches together.
    pub fn workgroups(&self, grid: &Grid) -> [u64; 3] {
        self.tiling.workgroups(grid)
    }

    /// Whether it serves every launch with the same [`crate::Variant::regrouped`].
    pub fn is_regrouped(&self) -> bool {
        self.tiling.is_regrouped
    }

    /// How many of OpenCL's work-groups along x each workgroup runs: more than one if the kernel is coarsened.
    pub fn groups_per_workgroup(&self) -> u32 {
        self.tiling.groups_per_workgroup
    }

    /// The size of [`Binding::Scratch`] for a launch.
    pub fn scratch_bytes(&self, grid: &Grid) -> u64 {
        let groups =
            self.dispatches(grid).next().map_or(0, |largest| largest.workgroups.into_iter().map(u64::from).product());
        self.tiling.scratch.map_or(0, |scratch| groups * u64::from(scratch.group_bytes))
    }

    /// The words of the parameter block for one dispatch of a launch.
    pub fn param_words(&self, launch: &Launch, dispatch: &Dispatch) -> impl ExactSizeIterator<Item = u32> {
        self.params.iter().map(|&param| launch.param(param, dispatch))
    }

    /// Whether a report is this shader's, rather than that of another part of a range of uneven work-groups.
    pub fn wrote(&self, report: &[u8]) -> bool {
        self.report_format.wrote(report)
    }

    /// Decodes the report buffer, or as much of its start as the first word says was written.
    pub fn read_report(&self, bytes: &[u8]) -> Report {
        self.report_format.read(bytes)
    }
}

impl Tiling {
    pub fn workgroups(self, &Grid { groups: [x, y, z], local_size, .. }: &Grid) -> [u64; 3] {
        match (self.is_regrouped, self.groups_per_workgroup) {
            (true, _) => [(x * u64::from(local_size[0])).div_ceil(REGROUPED_SIZE.into()), y, z],
            (false, 1) => [x, y, z],
            (false, factor) => [x.div_ceil(factor.into()), y, z],
        }
    }

    pub fn dispatches(self, total: [u64; 3]) -> impl Iterator<Item = Dispatch> + use<> {
        let factor = u64::from(self.groups_per_workgroup);
        let mut room = self.scratch.map(|scratch| u64::from(scratch.groups));
        let steps = [0, 1, 2].map(|d| {
            let step = total[d].min(self.max_sides[d].into()).min(room.unwrap_or(u64::MAX)).max(1);
            room = room.map(|room| room / step);
            step
        });
        let next = move |first: &[u64; 3]| {
            let axis = (0..3).find(|&d| total[d] - first[d] > steps[d])?;
            let mut next = *first;
            next[..axis].fill(0);
            next[axis] += steps[axis];
            Some(next)
        };
        std::iter::successors((!total.contains(&0)).then_some([0; 3]), next).map(move |first| Dispatch {
            workgroups: std::array::from_fn(|d| (total[d] - first[d]).min(steps[d]) as u32),
            first_group: [first[0] * factor, first[1], first[2]],
        })
    }
}

impl Launch<'_> {
    /// One word of the parameter block.
    pub(crate) fn param(&self, param: Param, dispatch: &Dispatch) -> u32 {
        let half = |value: u64, high: bool| (if high { value >> 32 } else { value }) as u32;
        let memory = |index: u16| self.args[usize::from(index)].memory();
        match param {
            Param::Arg { index, word } => match self.args[usize::from(index)] {
                Arg::Bytes(bytes) => little_endian(bytes.chunks(4).nth(word.into()).unwrap_or_default()) as u32,
                _ => 0,
            },
            Param::Offset(index) => memory(index).map_or(0, |memory| memory.offset),
            Param::Size(index) => memory(index).map_or(0, |memory| half(memory.size, false)),
            Param::SizeHigh(index) => memory(index).map_or(0, |memory| half(memory.size, true)),
            Param::Address { index, high } => memory(index).map_or(0, |memory| half(memory.address, high)),
            Param::Position { index, high } => match self.args[usize::from(index)] {
                Arg::Pointer(_, position) | Arg::Address(position) => half(position, high),
                _ => 0,
            },
            Param::ImageExtent { index, dimension } => match self.args[usize::from(index)] {
                Arg::Image(_, layout) => layout.extent[usize::from(dimension)],
                _ => 0,
            },
            Param::Dimensions => self.grid.dimensions,
            Param::GlobalOffset { dimension, high } => half(self.grid.offset[usize::from(dimension)], high),
            Param::Groups { dimension, high } => {
                let d = usize::from(dimension);
                half(
                    self.uneven
                        .map_or(self.grid.groups[d], |it| it.global_size[d].div_ceil(it.enqueued_size[d].into())),
                    high,
                )
            }
            Param::GlobalSize { dimension, high } => {
                let d = usize::from(dimension);
                let even = || self.grid.groups[d] * u64::from(self.grid.local_size[d]);
                half(self.uneven.map_or_else(even, |uneven| uneven.global_size[d]), high)
            }
            Param::FirstGroup { dimension, high } => half(dispatch.first_group[usize::from(dimension)], high),
            Param::DispatchSize { dimension } => dispatch.workgroups[usize::from(dimension)],
            Param::Double { bits, high } => half(bits, high),
            Param::Zero => 0,
        }
    }
}
