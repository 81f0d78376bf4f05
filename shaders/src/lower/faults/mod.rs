//! Steers round what particular shader compilers compute wrongly. `corpus/cases/driver_faults.cl` shows each fault.

mod lavapipe;
mod nvidia;

use super::layout::Array;
use crate::Target;
use crate::ir::{Function, transform};

/// It leaves `Opaque` operations for `defend`.
pub(super) fn avoid(mut function: Function, arrays: &[Array], target: &Target) -> Function {
    if target.nvidia_integers {
        function = nvidia::hide(&function, arrays);
    }
    if target.wrong_bit_choice {
        function = transform(&function, &mut lavapipe::BitChoices);
    }
    if target.old_lavapipe {
        function = transform(&function, &mut lavapipe::IdleExits);
    }
    function
}
