//! Feeds a launch to the interpreter: to a kernel as OpenCL would, and to an entry point as WebGPU would.

use rustc_hash::FxHashSet;

use super::Experiment;
use super::buffers::{Addressing, Variables};
use crate::abi::{Arg, ArgKind, Dispatch, KernelInfo, Texture, Tiling};
use crate::ir::interpret::{Choices, Executable, Group, Machine, Memory, Trap};
use crate::ir::{Feature, Input, Query, Sampling, Stage, Symbol, Ty, little_endian};
use crate::target::Target;

/// How an entry point is dispatched.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub workgroup_size: [u32; 3],
    pub tiling: Tiling,
}

/// A launch of a kernel at some point of the pipeline.
pub(super) struct Run<'a> {
    pub kernel: &'a KernelInfo,
    /// The linked name of its function.
    pub name: Symbol,
    pub experiment: &'a Experiment<'a>,
    pub target: &'a Target,
    pub constants: &'a [u8],
    pub variables: Option<Variables>,
    /// `None` until the kernel has become an entry point.
    pub entry: Option<Entry>,
    pub stage: Stage,
    pub fuel: u64,
}

pub(super) struct Interpreted {
    pub buffers: Vec<Vec<u8>>,
    pub operations: u64,
    pub called: FxHashSet<Symbol>,
}

/// One work-group, or one workgroup of a dispatch.
struct Position<'a> {
    run: &'a Run<'a>,
    dispatch: Dispatch,
    id: [u32; 3],
    size: [u32; 3],
}

impl Run<'_> {
    pub fn interpret(&self, code: &Executable, choices: Choices, addressing: Addressing) -> Result<Interpreted, Trap> {
        let robust = [self.target.features.robust_buffers, self.target.features.drops_outside_stores];
        let memory =
            Memory::new(self.experiment.lay_out(self.variables.as_ref(), addressing), self.constants, robust, choices);
        let mut machine = Machine::new(code, memory, choices, self.fuel);
        let mut positions = self.positions();
        if choices.reversed {
            positions.reverse();
        }
        for position in positions {
            machine.memory.start_group(position.lanes());
            let args = if self.entry.is_some() { Vec::new() } else { self.arguments(&mut machine.memory)? };
            machine.run(&self.name, &position, &args)?;
        }
        let Machine { memory, fuel, called, .. } = machine;
        Ok(Interpreted { buffers: memory.into_buffers(), operations: self.fuel - fuel, called })
    }

    fn positions(&self) -> Vec<Position<'_>> {
        let grid = &self.experiment.launch.grid;
        let whole = Tiling { groups_per_workgroup: 1, is_regrouped: false, max_sides: [u32::MAX; 3], scratch: None };
        let Entry { workgroup_size: size, tiling } =
            self.entry.unwrap_or(Entry { workgroup_size: grid.local_size, tiling: whole });
        let mut positions = Vec::new();
        for dispatch in tiling.dispatches(tiling.workgroups(grid)) {
            let [x, y, z] = dispatch.workgroups;
            let ids = (0..x * y * z).map(|number| [number % x, number / x % y, number / x / y]);
            positions.extend(ids.map(|id| Position { run: self, dispatch, id, size }));
        }
        positions
    }

    fn texture(&self, index: usize) -> Option<Texture> {
        Texture::for_argument(self.kernel, self.experiment.launch.args, index, self.target)
    }

    /// The parameters of the kernel's own function, as [`ArgKind`] describes them.
    fn arguments(&self, memory: &mut Memory) -> Result<Vec<u64>, Trap> {
        let mut params = Vec::new();
        for (index, (info, arg)) in self.kernel.args.iter().zip(self.experiment.launch.args).enumerate() {
            let name = info.name.as_str().into();
            match (*arg, &info.kind) {
                (Arg::Bytes(bytes), &ArgKind::Value { scalar, lanes }) => {
                    let lanes = bytes.chunks(Ty::from(scalar).bytes() as usize).take(lanes.into());
                    params.extend(lanes.map(little_endian));
                }
                (Arg::Bytes(bytes), _) => params.push(memory.private_copy(&name, bytes)),
                (Arg::Null | Arg::Buffer(_) | Arg::Gaps(_), _) => params.push(memory.argument(index)),
                (Arg::Pointer(_, position) | Arg::Address(position), _) => {
                    params.push(memory.argument(index) + position)
                }
                (Arg::Local(size), _) => params.push(memory.local(&name, size)?),
                (Arg::Sampler(bits), _) => params.push(bits.into()),
                (Arg::Image(_, layout), _) => {
                    let texture = self.texture(index).map_or(0, |_| Sampling::texture_number(index as u16));
                    let words = [layout.order, layout.channel_type].into_iter().chain(layout.extent).chain([texture]);
                    let address = memory.argument(index).to_le_bytes();
                    let descriptor: Vec<u8> = address.into_iter().chain(words.flat_map(u32::to_le_bytes)).collect();
                    params.push(memory.private_copy(&name, &descriptor));
                }
            }
        }
        Ok(params)
    }
}

impl Position<'_> {
    fn local_id(&self, axis: usize, lane: usize) -> u32 {
        lane as u32 / self.size[..axis].iter().product::<u32>() % self.size[axis]
    }
}

impl Group for Position<'_> {
    fn lanes(&self) -> usize {
        self.size.iter().product::<u32>() as usize
    }

    fn subgroup_size(&self) -> usize {
        self.run.experiment.subgroup_size as usize
    }

    fn query(&self, query: Query, dimension: u32, lane: usize) -> u64 {
        let (grid, axis) = (&self.run.experiment.launch.grid, dimension as usize);
        let ask = |query: Query| self.query(query, dimension, lane);
        match query {
            Query::Dimensions => grid.dimensions.into(),
            Query::SubgroupId => self.input(Input::SubgroupId, lane).into(),
            Query::Subgroups => self.lanes().div_ceil(self.subgroup_size()) as u64,
            Query::SubgroupLocalId => self.input(Input::SubgroupLocalId, lane).into(),
            Query::SubgroupMaxSize => self.input(Input::SubgroupSize, lane).into(),
            Query::GlobalSize | Query::LocalSize | Query::EnqueuedLocalSize | Query::Groups if axis > 2 => 1,
            _ if axis > 2 => 0,
            Query::GlobalId => ask(Query::GroupId) * ask(Query::LocalSize) + ask(Query::LocalId) + grid.offset[axis],
            Query::GlobalSize => ask(Query::Groups) * ask(Query::LocalSize),
            Query::GlobalOffset => grid.offset[axis],
            Query::LocalId => self.local_id(axis, lane).into(),
            Query::LocalSize | Query::EnqueuedLocalSize => grid.local_size[axis].into(),
            Query::GroupId => self.id[axis].into(),
            Query::Groups => grid.groups[axis],
            Query::ComputeId => 0,
        }
    }

    fn input(&self, input: Input, lane: usize) -> u32 {
        let subgroup_size = self.run.experiment.subgroup_size;
        match input {
            Input::Param(param) => self.run.experiment.launch.param(param, &self.dispatch),
            Input::GlobalId(axis) => {
                self.id[usize::from(axis)] * self.size[usize::from(axis)] + self.local_id(axis.into(), lane)
            }
            Input::LocalId(axis) => self.local_id(axis.into(), lane),
            Input::WorkgroupId(axis) => self.id[usize::from(axis)],
            Input::ComputeId(_) => 0,
            Input::SubgroupId => lane as u32 / subgroup_size,
            Input::SubgroupLocalId => lane as u32 % subgroup_size,
            Input::SubgroupSize => subgroup_size,
            Input::ReportWords => Memory::REPORT_WORDS,
        }
    }

    fn has(&self, feature: Feature) -> bool {
        self.run.target.has(feature)
    }

    fn sample(&self, texture: u32, repeats: bool, at: [f32; 3]) -> Option<[f32; 4]> {
        let (experiment, windows) = (self.run.experiment, self.run.experiment.windows());
        let (index, window) = (0..).zip(windows).find(|(index, _)| Sampling::texture_number(*index) == texture)?;
        let (texture, window) = (self.run.texture(index.into())?, window?);
        Some(super::texture::sample(texture, &experiment.buffers[window.buffer][window.bytes], repeats, at))
    }

    fn needs_uniform_barriers(&self) -> bool {
        self.run.stage >= Stage::Cells && !self.run.target.features.lenient_barriers
    }
}
