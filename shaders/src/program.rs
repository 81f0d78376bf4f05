//! Compiling and linking: all that can fail on the source.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::BuildLog;
use crate::limits::with_deep_stack;
use crate::options::Options;
use crate::preprocess::{Preprocessed, preprocess};
use crate::source::{SourceMap, Span};
use crate::{KernelInfo, Shader, SpecializeError, Target, Variant, check, ir, irgen, parse};

/// Finds the files that `#include` names.
pub trait Includes: Send {
    /// The contents of `path`, which is the included name joined to a search folder, or the bare name.
    fn read(&mut self, path: &str) -> Option<Vec<u8>>;
}

/// Finds no file.
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn read(&mut self, _path: &str) -> Option<Vec<u8>> {
        None
    }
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
    pub(crate) module: Arc<ir::Module>,
    pub(crate) kernels: Vec<KernelInfo>,
    pub(crate) target: Target,
    /// For the linker's messages: the text, and where each symbol is defined or else first used.
    pub(crate) sources: Arc<SourceMap>,
    pub(crate) places: Arc<FxHashMap<ir::Symbol, Span>>,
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
pub fn compile(source: Source, includes: &mut dyn Includes, target: &Target) -> Result<Unit, BuildError> {
    let options = Options::for_compiling(source.options).map_err(BuildError::Options)?;
    with_deep_stack(|| {
        let (mut sources, mut log) = (SourceMap::default(), BuildLog::new(options.warnings));
        let text = String::from_utf8_lossy(source.text);
        let tokens = preprocess(source.name, &text, (&options, target), includes, &mut sources, &mut log);
        let checked = tokens.map(|tokens| analyze(tokens, &options, &mut log)).filter(|_| !log.has_errors());
        let Some(check::Outcome { program, kernels, places }) = checked else {
            return Err(BuildError::Source(log.render(&sources)));
        };
        let module = irgen::generate(program, &options, &sources);
        note_emulation(&module, target, &mut log);
        note_missing_features(&module, target, &mut log);
        let (module, log, sources, places) = (module.into(), log.render(&sources), sources.into(), places.into());
        Ok(Unit { module, kernels, target: target.clone(), sources, places, log })
    })
}

fn analyze(mut input: Preprocessed, options: &Options, log: &mut BuildLog) -> check::Outcome {
    let syntax = parse::parse(&input, log);
    input.tokens = Vec::new();
    check::check(&syntax, &input.names, options, log)
}

/// Says which of the floating-point types that the unit computes with are emulated.
fn note_emulation(module: &ir::Module, target: &Target, log: &mut BuildLog) {
    let computes = |ty: ir::Ty| {
        let is_computed = |value: &ir::ValueData| value.ty == ty && !matches!(value.def, ir::Def::Const(_));
        module.functions.iter().any(|function| function.values.iter().any(is_computed))
    };
    if !target.native_double() && computes(ir::Ty::F64) {
        log.note(
            "this device has no 'double', so it is emulated, which is slow; \
             a constant such as 0.5 is a double unless it is written 0.5f",
        );
    }
    if !target.float16 && computes(ir::Ty::F16) {
        log.note("this device has no 'half', so it is emulated with 'float'");
    }
}

/// Says what the unit uses that has no emulation. Its other kernels can still run.
fn note_missing_features(module: &ir::Module, target: &Target, log: &mut BuildLog) {
    for function in &module.functions {
        function.body.effects(&mut |effect| match effect.action {
            ir::Action::Atomic(..) if !target.atomics64 && function.ty(effect.args[1]) == ir::Ty::I64 => {
                log.note("this device has no 64-bit atomics, so a kernel that uses them cannot be launched")
            }
            ir::Action::Subgroup(_) if !target.subgroups => {
                log.note("this device has no subgroups, so a kernel that uses them cannot be launched")
            }
            _ => {}
        });
    }
}

/// Links units, checking that all they use is defined once and that nothing recurses. With `-create-library` among
/// the options, what they use may still be undefined.
pub fn link(units: &[Unit], options: &str) -> Result<Program, BuildError> {
    let options = Options::for_linking(options).map_err(BuildError::Options)?;
    let kernels = with_deep_stack(|| crate::link::check(units, options.creates_library)).map_err(BuildError::Source)?;
    Ok(Program { modules: units.iter().map(|unit| unit.module.clone()).collect(), kernels })
}

impl Program {
    /// The kernels, in source order.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.kernels
    }

    /// The size of the buffer for [`crate::Binding::Channels`], which starts as zeros. Its first word changes whenever a
    /// stepped kernel gets anywhere.
    pub fn channel_bytes(&self) -> u64 {
        crate::lower::ChannelMap::of(&self.modules).bytes
    }

    /// Makes the shader for launches of `kernels()[kernel]` that have this variant.
    pub fn specialize(&self, kernel: usize, variant: &Variant, target: &Target) -> Result<Shader, SpecializeError> {
        with_deep_stack(|| crate::lower::specialize(&self.modules, &self.kernels[kernel], variant, target))
    }
}

/// Compiles one file of the built-in library, without linking it.
pub(crate) fn compile_library(name: &str, source: &str, options: &str) -> Result<ir::Module, String> {
    let unit = compile(Source { name, text: source.as_bytes(), options }, &mut NoIncludes, &Target::WEB);
    unit.map(|unit| Arc::unwrap_or_clone(unit.module)).map_err(|error| error.to_string())
}
