//! A linked program, from which shaders are made.

use std::sync::Arc;

use crate::abi::{KernelInfo, Shader, SpecializeError, Variant};
use crate::compare::{Experiment, Race, Verdict, compare, find_race};
use crate::front::options::Options;
use crate::front::{BuildError, Unit};
use crate::ir;
use crate::limits::with_deep_stack;
use crate::link::GlobalMap;
use crate::passes::exec::channels::ChannelMap;
use crate::pipeline::{self, Observer};
use crate::target::Target;

/// Linked units, whose kernels can be specialised.
#[derive(Clone, Debug)]
pub struct Program {
    modules: Vec<Arc<ir::Module>>,
    kernels: Vec<KernelInfo>,
}

/// Links units, checking that all they use is defined once and that nothing recurses. With `-create-library` among
/// the options, what they use may still be undefined.
pub fn link(units: &[Unit], options: &str) -> Result<Program, BuildError> {
    let options = Options::for_linking(options).map_err(BuildError::Options)?;
    let modules: Vec<_> = units.iter().map(|unit| unit.module.clone()).collect();
    let translate = |kernel: &KernelInfo, target: &Target| {
        let typical = Variant::typical(kernel, kernel.required_local_size.unwrap_or([64, 1, 1]), 1024);
        pipeline::translate(&modules, kernel, &typical, &target.with_unlimited_buffers(), None).map(drop)
    };
    let kernels = with_deep_stack(|| crate::link::check(units, &modules, options.creates_library, &translate));
    Ok(Program { kernels: kernels.map_err(BuildError::Source)?, modules })
}

impl Program {
    /// The kernels, in source order.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.kernels
    }

    /// The size of the buffer for [`crate::Binding::Channels`], which starts as zeros. Its first word changes whenever
    /// a stepped kernel gets anywhere.
    pub fn channel_bytes(&self) -> u64 {
        ChannelMap::of(&self.modules).bytes
    }

    /// The size of the buffer that holds the program's variables in global memory; 0 if it has none.
    pub fn variable_bytes(&self) -> u64 {
        GlobalMap::of(&self.modules).variable_bytes
    }

    /// The first contents of that buffer, given its address, which is a multiple of 4,096.
    pub fn variables(&self, address: u64) -> Vec<u8> {
        GlobalMap::of(&self.modules).initial_variables(&self.modules, address)
    }

    /// Makes the shader for launches of `kernels()[kernel]` that have this variant.
    pub fn specialize(&self, kernel: usize, variant: &Variant, target: &Target) -> Result<Shader, SpecializeError> {
        self.specialize_observed(kernel, variant, target, None)
    }

    /// The same, showing each step to an observer.
    pub fn specialize_observed(
        &self,
        kernel: usize,
        variant: &Variant,
        target: &Target,
        observer: Option<Observer>,
    ) -> Result<Shader, SpecializeError> {
        let kernel = &self.kernels[kernel];
        with_deep_stack(|| Ok(pipeline::translate(&self.modules, kernel, variant, target, observer)?.shader))
    }

    /// The first race in a launch of `kernels()[kernel]`, as far as the interpreter follows it.
    pub fn find_race(&self, kernel: usize, experiment: &Experiment, target: &Target) -> Option<Race> {
        with_deep_stack(|| find_race(&self.modules, &self.kernels[kernel], experiment, target))
    }

    /// Interprets a launch of `kernels()[kernel]` before and after each pass.
    pub fn compare_passes(
        &self,
        kernel: usize,
        experiment: &Experiment,
        target: &Target,
    ) -> Result<Verdict, SpecializeError> {
        with_deep_stack(|| compare(&self.modules, &self.kernels[kernel], experiment, target))
    }
}
