//! Optimisations that hold for every target. The builder does the algebra; these change the shape of a function.

pub(crate) mod dce;
pub(crate) mod fixed_counts;
pub(crate) mod group_ids;
pub(crate) mod hash_idioms;
pub(crate) mod idioms;
pub(crate) mod narrow;
pub(crate) mod outline;
pub(crate) mod repeated_calls;
pub(crate) mod runtime_unroll;
pub(crate) mod select_loads;
pub(crate) mod sroa;
pub(crate) mod store_forwarding;
pub(crate) mod unroll;
pub(crate) mod unrotate;
