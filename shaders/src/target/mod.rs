//! What the compiler knows of an adapter. Every choice of lowering is made from this.

mod extensions;
mod features;
mod limits;
mod quirks;

pub use features::Features;
pub use limits::{Limits, TextureLimits};
pub use quirks::{FloatOps, Quirks};

use crate::ir::Feature;

/// An adapter, as the compiler sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// What it offers. Whatever it lacks is emulated.
    pub features: Features,
    /// How much of it.
    pub limits: Limits,
    /// What its driver gets wrong.
    pub quirks: Quirks,
}

impl Target {
    /// What every browser has.
    pub const WEB: Target = Target { features: Features::WEB, limits: Limits::WEB, quirks: Quirks::NONE };

    /// Whether `double` runs on the adapter's own `f64`.
    pub fn native_double(&self) -> bool {
        self.features.float64 && self.features.int64
    }

    /// Answers the library's question.
    pub(crate) fn has(&self, feature: Feature) -> bool {
        match feature {
            Feature::FusedFma => self.features.fused_fma,
            Feature::FusedFma64 => self.features.fused_fma64 && self.native_double(),
            Feature::AccurateExp2 => self.features.accurate_exp2,
            Feature::MinSkipsNan => self.features.min_skips_nan,
            Feature::FirmFma => self.features.firm_fma,
            Feature::Int64 => self.features.int64,
            Feature::Float64 => self.native_double(),
        }
    }

    /// The same with room for every buffer, for translating a kernel without a launch that could pack them.
    pub fn with_unlimited_buffers(&self) -> Target {
        Target { limits: Limits { storage_buffers: u32::MAX / 2, ..self.limits }, ..self.clone() }
    }
}
