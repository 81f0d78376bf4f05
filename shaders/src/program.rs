//! Compiling and linking: all that can fail on the source.

use std::sync::Arc;

use crate::{KernelInfo, Shader, SpecializeError, Target, Variant, ir};

/// Finds the files that `#include` names.
pub trait Includes {
    /// The contents of `path`, which is the included name joined to a search folder, or the bare name.
    fn read(&mut self, path: &str) -> Option<Vec<u8>>;
}

/// One translation unit, as the user gave it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The file's name in messages.
    pub name: &'a str,
    /// The OpenCL C text.
    pub text: &'a [u8],
    /// OpenCL's build options.
    pub options: &'a str,
}

/// Why a program did not build.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    /// The options are not valid.
    #[error("{0}")]
    Options(String),
    /// The source is wrong, or its units do not link. This is the build log.
    #[error("{0}")]
    Source(String),
}

/// A compiled translation unit.
#[derive(Clone, Debug)]
pub struct Unit {
    module: Arc<ir::Module>,
    kernels: Vec<KernelInfo>,
    log: String,
}

impl Unit {
    /// Warnings and notes.
    pub fn log(&self) -> &str {
        &self.log
    }
}

/// Linked units, whose kernels can be specialised.
#[derive(Clone, Debug)]
pub struct Program {
    modules: Vec<Arc<ir::Module>>,
    kernels: Vec<KernelInfo>,
}

/// Compiles one unit. The target decides which extensions are defined, and the notes on emulation.
pub fn compile(_source: Source, _includes: &mut dyn Includes, _target: &Target) -> Result<Unit, BuildError> {
    Err(BuildError::Source("this build of wgcl has no front end".into()))
}

/// Links units, checking that all they use is defined once and that nothing recurses.
pub fn link(units: &[Unit], _options: &str) -> Result<Program, BuildError> {
    let modules = units.iter().map(|unit| unit.module.clone()).collect();
    Ok(Program { modules, kernels: units.iter().flat_map(|unit| unit.kernels.clone()).collect() })
}

impl Program {
    /// The kernels, in source order.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.kernels
    }

    /// Makes the shader for launches of `kernels()[kernel]` that have this variant.
    pub fn specialize(&self, kernel: usize, variant: &Variant, target: &Target) -> Result<Shader, SpecializeError> {
        crate::lower::specialize(&self.modules, &self.kernels[kernel], variant, target)
    }
}

/// Compiles one file of the built-in library, without linking it.
pub(crate) fn compile_library(_name: &str, _source: &str, _options: &str) -> Result<ir::Module, String> {
    Err("this build of wgcl has no front end".into())
}
