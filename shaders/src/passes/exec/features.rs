//! Refuses what has no emulation. The front end does not define the extensions' macros for such a target.

use crate::abi::SpecializeError;
use crate::ir::{Action, Function, Ty};
use crate::target::Target;

pub(crate) fn check(entry: &Function, target: &Target) -> Result<(), SpecializeError> {
    let mut missing = None;
    entry.body.effects(&mut |effect| match effect.action {
        Action::Atomic(..) if entry.ty(effect.args[1]) == Ty::I64 && !target.features.atomics64 => {
            missing = Some("64-bit atomics")
        }
        Action::Subgroup(_) if !target.features.subgroups => missing = Some("subgroups for this kernel"),
        _ => {}
    });
    missing.map_or(Ok(()), |feature| Err(SpecializeError::Unsupported(format!("the adapter has no {feature}"))))
}
