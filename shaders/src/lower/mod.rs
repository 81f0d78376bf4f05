//! Lowers a kernel to what one target can run.

mod soft;

use std::sync::Arc;

use crate::{KernelInfo, Shader, SpecializeError, Target, Variant, ir};

pub(crate) fn specialize(
    _modules: &[Arc<ir::Module>],
    _kernel: &KernelInfo,
    _variant: &Variant,
    _target: &Target,
) -> Result<Shader, SpecializeError> {
    Err(SpecializeError::Unsupported("this build of wgcl has no back end".into()))
}
