//! The front end for SPIR-V.
//!
//! [`module`] reads the declarations, [`structure`] nests each function's blocks, and [`irgen`] builds the IR, through
//! the same built-in functions as OpenCL C. Nothing here trusts a module to be valid.

/// Fails with a message unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

mod capabilities;
mod decorations;
mod function;
mod irgen;
mod module;
mod reader;
mod signature;
mod structure;
mod symbols;
mod types;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

pub use self::capabilities::SPIRV_EXTENSIONS;
use self::module::Module;
pub use self::reader::is_spirv;
use super::diagnostic::BuildLog;
use super::options::Options;
use super::source::{SourceMap, Span};
use super::unit::{BuildError, Unit};
use crate::limits::with_deep_stack;
use crate::target::Target;

type Result<T> = std::result::Result<T, String>;

/// The bytes of specialisation constants, by their ids.
pub type Specializations = BTreeMap<u32, Vec<u8>>;

/// Compiles one module. Of OpenCL's build options, those on arithmetic apply.
pub fn compile_spirv(
    bytes: &[u8],
    specializations: &Specializations,
    options: &str,
    target: &Target,
) -> std::result::Result<Unit, BuildError> {
    let options = Options::for_compiling(options).map_err(BuildError::Options)?;
    let translate = || {
        let words = reader::words(bytes)?;
        let module = Module::read(&words, specializations)?;
        let kernels = signature::kernels(&module, &options, target)?;
        let symbols::Translated { module, imports, link_once } = symbols::translate(&module, &options)?;
        let places = imports.into_iter().map(|name| (name, Span::default())).collect();
        let unit = Unit::new(module, kernels, target, SourceMap::default(), places, BuildLog::new(options.warnings));
        Ok(Unit { link_once: link_once.into(), ..unit })
    };
    with_deep_stack(translate).map_err(|message: String| {
        let mut log = BuildLog::default();
        log.error(Span::default(), message.replace(char::is_control, " "));
        BuildError::Source(log.render(&SourceMap::default()))
    })
}

/// The size of each of a module's specialisation constants. Fails unless the bytes divide into instructions.
pub fn specialization_sizes(bytes: &[u8]) -> Result<BTreeMap<u32, usize>> {
    let words = reader::words(bytes)?;
    let (mut spec_ids, mut type_sizes, mut sizes) = (FxHashMap::default(), FxHashMap::default(), BTreeMap::new());
    for instruction in reader::instructions(&words) {
        let instruction = instruction?;
        match (instruction.op, instruction.operands) {
            (Op::Decorate, &[id, kind, spec_id]) if kind == Decoration::SpecId as u32 => {
                spec_ids.insert(id, spec_id);
            }
            (Op::TypeBool, &[id]) => drop(type_sizes.insert(id, 1)),
            (Op::TypeInt | Op::TypeFloat, &[id, bits, ..]) => drop(type_sizes.insert(id, bits as usize / 8)),
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, [ty, id, ..]) => {
                sizes.extend(spec_ids.get(id).zip(type_sizes.get(ty)));
            }
            _ => {}
        }
    }
    Ok(sizes)
}
