//! Turns pointers into accesses to WGSL arrays.

mod access;
pub(crate) mod access_merging;
mod addresses;
mod cells;
mod index;
pub(crate) mod layout;
mod offsets;
pub(crate) mod pointers;
pub(crate) mod private_to_local;
pub(crate) mod report;
mod routing;
pub(crate) mod scratch;
pub(crate) mod speculate_loads;
pub(crate) mod store_merging;
mod subgroup_stores;
pub(crate) mod subword_loads;
pub(crate) mod textures;
pub(crate) mod uniform_loads;
