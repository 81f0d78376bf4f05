//! Maps OpenCL's work-items, barriers and channels onto WGSL's invocations.

pub(crate) mod barriers;
pub(crate) mod channels;
pub(crate) mod coarsen;
pub(crate) mod collectives;
pub(crate) mod entry;
pub(crate) mod features;
pub(crate) mod regroup;
mod resume;
pub(crate) mod shared_calls;
pub(crate) mod subgroups;
mod variable;
