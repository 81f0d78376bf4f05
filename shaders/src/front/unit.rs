//! Compiles one translation unit to IR.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::c::preprocess::{Preprocessed, preprocess};
use super::c::{check, irgen, parse};
use super::diagnostic::BuildLog;
use super::options::Options;
use super::source::{Includes, SourceMap, Span};
use crate::abi::KernelInfo;
use crate::ir;
use crate::limits::with_deep_stack;
use crate::target::Target;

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
    /// The exports that other units may define too.
    pub(crate) link_once: Arc<FxHashSet<ir::Symbol>>,
    pub(super) log: String,
}

impl Unit {
    pub(super) fn new(
        module: ir::Module,
        kernels: Vec<KernelInfo>,
        target: &Target,
        sources: SourceMap,
        places: FxHashMap<ir::Symbol, Span>,
        mut log: BuildLog,
    ) -> Unit {
        note_emulation(&module, target, &mut log);
        note_missing_features(&module, target, &mut log);
        let (module, log, sources, places) = (module.into(), log.render(&sources), sources.into(), places.into());
        Unit { module, kernels, target: target.clone(), sources, places, link_once: Arc::default(), log }
    }

    /// Warnings and notes.
    pub fn log(&self) -> &str {
        &self.log
    }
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
        Ok(Unit::new(module, kernels, target, sources, places, log))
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
    if !target.features.float16 && computes(ir::Ty::F16) {
        log.note("this device has no 'half', so it is emulated with 'float'");
    }
}

/// Says what the unit uses that has no emulation. Its other kernels can still run.
fn note_missing_features(module: &ir::Module, target: &Target, log: &mut BuildLog) {
    for function in &module.functions {
        function.body.effects(&mut |effect| match effect.action {
            ir::Action::Atomic(..) if !target.features.atomics64 && function.ty(effect.args[1]) == ir::Ty::I64 => {
                log.note("this device has no 64-bit atomics, so a kernel that uses them cannot be launched")
            }
            _ => {}
        });
    }
}
