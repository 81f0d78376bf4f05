//! An adapter's limits, as far as they shape a shader.

/// How much an adapter offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// Room for immediates; 0 without them.
    pub immediate_bytes: u32,
    /// The number of storage buffers that one shader may bind.
    pub storage_buffers: u32,
    /// The most workgroups in each dimension of one dispatch.
    pub dispatch_size: u32,
}

impl Limits {
    /// What every browser has.
    pub const WEB: Limits = Limits { immediate_bytes: 0, storage_buffers: 8, dispatch_size: 65_535 };
}
