//! What passes find out about a function without changing it. The ranges of integers are kept by the builder instead.

mod alignment;
mod flow;
mod linear;
mod points_to;
mod spread;
mod uniformity;
mod varying;

pub(crate) use alignment::{alignment, granule};
pub(crate) use flow::{Flow, Origin, exit_tests};
pub(crate) use linear::Linear;
pub(crate) use points_to::{PointsTo, stored_by};
pub(crate) use spread::spread;
pub(crate) use uniformity::Uniformity;
pub(crate) use varying::varying_values;
