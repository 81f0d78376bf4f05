//! How kernels read images.

/// What a read outside an image gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// The kernel promises to stay inside.
    None = 0,
    /// The nearest pixel of the edge.
    ClampToEdge = 2,
    /// The border colour.
    Clamp = 4,
    /// The image, tiled. Needs normalised coordinates.
    Repeat = 6,
    /// The image, tiled and mirrored. Needs normalised coordinates.
    MirroredRepeat = 8,
}

/// What a read between pixels gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The nearest pixel.
    Nearest = 0x10,
    /// A weighted mean of the neighbours.
    Linear = 0x20,
}

/// The value of a `sampler_t` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler(pub(crate) u32);

impl Sampler {
    /// A sampler whose coordinates run from 0 to 1 if `normalized`, and otherwise count pixels.
    pub fn new(normalized: bool, addressing: Addressing, filter: Filter) -> Self {
        Self(u32::from(normalized) | addressing as u32 | filter as u32)
    }
}
