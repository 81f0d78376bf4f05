//! Works round what shader compilers compute wrongly. `corpus/cases/driver_faults.cl` shows each fault.

mod firm_doubles;
pub(crate) mod float_barriers;
pub(crate) mod lavapipe;
pub(crate) mod nvidia;
