//! All that the host must know: signatures, launches, variants, bindings, parameters and reports.

mod launch;
mod printf;
pub(crate) mod report;
mod scalar;
mod shader;
mod signature;
pub(crate) mod stepper;
mod texture;
mod variant;

pub use launch::{Arg, Grid, ImageLayout, Launch, Memory, Uneven};
pub use report::{Fault, REPORT_HEADER_BYTES, Report};
pub use scalar::Scalar;
pub use shader::{Binding, Dispatch, GLOBAL_FENCE, LOCAL_FENCE, Shader, SpecializeError};
pub(crate) use shader::{Scratch, Tiling};
pub use signature::{Access, ArgInfo, ArgKind, Field, ImageKind, KernelInfo};
pub use stepper::{Progress, Stepper};
pub use texture::{Encoding, Texture};
pub(crate) use variant::{ArgVariant, MAX_UNIFORM_BYTES, Placement};
pub use variant::{ConstantSizes, Counts, TYPICAL_VARIABLES_ADDRESS, Variant};
