//! Interprets the start of a case's launch, to see whether its work-items race.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wgcl::internal::shaders::{self, Arg, Experiment, Grid, ImageLayout, Includes, Launch, Program, Source, Target};
use wgcl_capture::{Case, Unit, Value};

/// The interpreter keeps about fifty bytes for each of the launch's, and a few dozen for each work-group.
const MAX_BYTES: usize = 16 << 20;
const MAX_GROUPS: u64 = 1 << 20;

/// The first race that was met.
#[derive(Clone, Serialize, Deserialize)]
pub struct Race {
    /// The argument or the local variable.
    pub name: String,
    /// Its buffer in the case, unless it is local memory.
    pub buffer: Option<usize>,
}

struct Copies<'a>(&'a Case, &'a Unit);

impl Includes for Copies<'_> {
    fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        self.0.text(self.1.includes.get(path.trim_start_matches("./"))?).ok()
    }
}

fn build(case: &Case, target: &Target) -> Result<Program> {
    let compile = |unit: &Unit| {
        let (text, options) = (case.text(&unit.file)?, format!("{} {}", unit.options, case.program.wgcl_options));
        let source = Source { name: &unit.name, text: &text, options: &options };
        Ok(shaders::compile(source, &mut Copies(case, unit), target)?)
    };
    let units: Vec<_> = case.program.units.iter().map(compile).collect::<Result<_>>()?;
    Ok(shaders::link(&units, &case.program.link_options)?)
}

fn grid(case: &Case) -> Grid {
    let along = |sizes: &[usize], axis: usize, unused: u64| sizes.get(axis).map_or(unused, |&size| size as u64);
    Grid {
        dimensions: case.global.len() as u32,
        offset: std::array::from_fn(|axis| along(&case.offset, axis, 0)),
        groups: std::array::from_fn(|axis| along(&case.global, axis, 1) / along(&case.local, axis, 1)),
        local_size: std::array::from_fn(|axis| along(&case.local, axis, 1) as u32),
    }
}

fn argument<'a>(case: &Case, value: &'a Value) -> Arg<'a> {
    let memory = match value {
        Value::Bytes { hex } => return Arg::Bytes(hex),
        Value::Null => return Arg::Null,
        Value::Local { size } => return Arg::Local(*size as u32),
        Value::Sampler { bits } => return Arg::Sampler(*bits),
        Value::Memory(memory) => memory,
    };
    let (size, bytes) = (case.buffers[memory.buffer].size as u64, memory.offset as u64..memory.range().end as u64);
    let address = ((memory.buffer as u64 + 1) << 32) + bytes.start;
    let place = shaders::Memory { address, ..shaders::Memory::within(memory.buffer as u16, size, size, bytes) };
    memory.image.map_or(Arg::Buffer(place), |image| {
        let extent = image.extent.map(|side| side as u32);
        Arg::Image(place, ImageLayout { order: image.channel_order, channel_type: image.channel_type, extent })
    })
}

/// `None` also where the launch is too large to tell.
pub fn find(case: &Case, device: &wgcl::Device) -> Result<Option<Race>> {
    let (grid, bytes) = (grid(case), case.buffers.iter().map(|buffer| buffer.size).sum::<usize>());
    if bytes > MAX_BYTES || grid.groups.into_iter().fold(1, u64::saturating_mul) > MAX_GROUPS {
        return Ok(None);
    }
    let target = device.target();
    let program = build(case, &target)?;
    let index = program.kernels().iter().position(|kernel| kernel.name == case.kernel);
    let Some(index) = index.filter(|_| program.variable_bytes() == 0) else { return Ok(None) };

    let mut buffers = super::contents(case)?;
    buffers.iter_mut().for_each(|bytes| bytes.resize(bytes.len().next_multiple_of(16), 0));
    let args: Vec<Arg> = case.arguments.iter().map(|it| argument(case, &it.value)).collect();
    let experiment = Experiment {
        launch: Launch::new(grid, &args, false),
        buffers: &buffers,
        page_bytes: &buffers.iter().map(Vec::len).collect::<Vec<_>>(),
        subgroup_size: device.info().preferred_work_group_multiple,
    };
    Ok(program.find_race(index, &experiment, &target).map(|race| match race {
        shaders::Race::Local(name) => Race { name, buffer: None },
        shaders::Race::Buffer(buffer) => {
            let names = case.memories().filter(|(_, memory)| memory.buffer == buffer);
            let names: Vec<&str> = names.map(|(index, _)| case.arguments[index].name.as_str()).collect();
            Race { name: names.join(" and "), buffer: Some(buffer) }
        }
    }))
}
