//! Looks for a data race in one launch, which a driver that always runs work-items in the same order would hide.

use std::sync::Arc;

use super::buffers::Addressing;
use super::{CHOICES, Comparison, Experiment, source};
use crate::abi::{KernelInfo, Variant};
use crate::ir::Module;
use crate::ir::interpret::{Memory, Trap};
use crate::pipeline;
use crate::target::Target;

/// What work-items race on.
#[derive(Clone, Debug, PartialEq)]
pub enum Race {
    /// The experiment's buffer with this number.
    Buffer(usize),
    /// The local memory with this name.
    Local(String),
}

pub(crate) fn find_race(
    modules: &[Arc<Module>],
    kernel: &KernelInfo,
    experiment: &Experiment,
    target: &Target,
) -> Option<Race> {
    let variant = Variant::of(kernel, &experiment.launch, target);
    let translation = pipeline::translate(modules, kernel, &variant, target, None).ok()?;
    let source = source::gather(&translation.linker, &kernel.name.as_str().into());
    let Comparison { code, run } = Comparison::new(modules, kernel, experiment, target, &translation, &source);
    let Err(Trap::Race(name)) = run.interpret(&code, CHOICES, Addressing::Given) else { return None };
    let buffer = (0..experiment.buffers.len()).find(|&number| Memory::buffer_name(number) == name);
    Some(buffer.map_or_else(|| Race::Local(name.to_string()), Race::Buffer))
}
