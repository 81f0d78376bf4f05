//! Refuses what has no emulation. The front end does not define the extensions' macros for such a target.

use crate::abi::SpecializeError;
use crate::ir::{Action, Function, Ty};
use crate::target::Target;

pub(crate) fn check(entry: &Function, is_stepped: bool, target: &Target) -> Result<(), SpecializeError> {
    let mut missing = None;
    entry.body.effects(&mut |effect| match effect.action {
        Action::Atomic(..) if entry.ty(effect.args[1]) == Ty::I64 && !target.features.atomics64 => {
            missing = Some("the adapter has no 64-bit atomics")
        }
        Action::Subgroup(_) | Action::Collective(..) if is_stepped => {
            missing = Some("a kernel that uses channels has no work-group or subgroup functions")
        }
        _ => {}
    });
    missing.map_or(Ok(()), |message| Err(SpecializeError::Unsupported(message.into())))
}
