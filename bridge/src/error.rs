//! What can go wrong on a device.

/// Why a job or a device failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The adapter would not give a device.
    #[error("the adapter could not be opened: {0}")]
    Unavailable(String),
    /// One operation needs more memory at once than the budget allows.
    #[error("the command's buffers need {needed} bytes at once, but the memory budget is {budget} bytes")]
    OverBudget {
        /// Bytes that the operation binds.
        needed: u64,
        /// The cap.
        budget: u64,
    },
    /// The device has no memory left, even with every other buffer moved to the host.
    #[error("the device could not allocate {0} bytes, even with all other buffers moved out")]
    OutOfDeviceMemory(u64),
    /// The host's allocator refused.
    #[error("the host could not allocate {0} bytes")]
    OutOfHostMemory(u64),
    /// wgpu or the driver refused a shader.
    #[error("the driver refused the shader: {0}")]
    Pipeline(String),
    /// The device is gone for good.
    #[error("the device was lost: {0}")]
    Lost(String),
}
