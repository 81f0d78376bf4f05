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
    /// The same along x, for a grid that exceeds that anyway. Each dispatch leaves the GPU idle as it ends.
    pub dispatch_width: u32,
    /// The memory that a workgroup may share.
    pub workgroup_bytes: u32,
    /// The private variables that one function may hold. The largest of any more move to a scratch buffer.
    pub private_bytes: u32,
    /// The largest scratch buffer.
    pub scratch_bytes: u32,
    /// The lanes of a subgroup, the hardware's or an emulated one: a power of two, up to 128.
    pub subgroup_size: u32,
    /// A kernel of more nodes compiles so slowly that one shader should serve all its local sizes.
    pub regrouped_nodes: u32,
    /// A kernel that inlining gives more nodes takes so long to compile that its calls should share their code.
    pub inlined_nodes: u32,
    /// A kernel that ends with more nodes is cut into several functions. Not for browsers, which would then take all
    /// the results of a call for non-uniform.
    pub outlined_nodes: u32,
    /// A launch of so many work-items is worth a shader in which its short loops have fixed counts.
    pub counted_items: u32,
    /// What each cache line that a subgroup touches in a private array costs. With 0, none moves to workgroup memory.
    pub cache_line_cycles: u32,
    /// Which images the hardware filters. Without this, kernels filter them all exactly.
    pub textures: Option<TextureLimits>,
}

/// The textures that an adapter can filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureLimits {
    /// The longest side in two dimensions.
    pub side: u32,
    /// The same in three.
    pub volume_side: u32,
    /// The most layers of an array.
    pub layers: u32,
    /// The largest image that may have a second copy.
    pub bytes: u64,
    /// Channels may be normalised 16-bit integers.
    pub normalized16: bool,
    /// Channels may be 32-bit floats.
    pub float32: bool,
}

impl TextureLimits {
    /// What every browser has.
    pub const WEB: TextureLimits = TextureLimits {
        side: 8192,
        volume_side: 2048,
        layers: 256,
        bytes: 128 << 20,
        normalized16: false,
        float32: false,
    };
}

impl Limits {
    /// What every browser has.
    pub const WEB: Limits = Limits {
        immediate_bytes: 0,
        storage_buffers: 8,
        dispatch_size: 65_535,
        dispatch_width: 65_535,
        workgroup_bytes: 16_384,
        // WGSL promises 8,192 bytes for all of a function's variables, scalars included.
        private_bytes: 6144,
        scratch_bytes: 128 << 20,
        // The size that programs most often take for granted.
        subgroup_size: 32,
        regrouped_nodes: 2000,
        inlined_nodes: 50_000,
        outlined_nodes: u32::MAX,
        counted_items: 1 << 15,
        cache_line_cycles: 0,
        textures: None,
    };
}
