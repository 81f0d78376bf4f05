//! Reads that the hardware filters.

/// The type of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum TextureKind {
    /// `texture_2d`.
    Plane,
    /// `texture_2d_array`.
    Layers,
    /// `texture_3d`.
    Volume,
}

impl TextureKind {
    /// How many coordinates a read takes. They run from 0 to 1, except a layer's, which is its number.
    pub(crate) fn coordinates(self) -> usize {
        if self == TextureKind::Plane { 2 } else { 3 }
    }
}

/// A texture with a linear sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// The image argument of which the texture is a copy.
    pub arg: u16,
    /// The texture's type.
    pub kind: TextureKind,
    /// The sampler repeats the texture. Otherwise it clamps to the edge.
    pub repeats: bool,
}

impl Sampling {
    /// What names an argument's texture in its image's descriptor. An image with none has 0.
    pub(crate) fn texture_number(arg: u16) -> u32 {
        u32::from(arg) + 1
    }
}
