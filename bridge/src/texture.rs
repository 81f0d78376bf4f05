//! Textures: copies of a part of a storage, which the hardware can filter.

pub use wgpu::{TextureFormat, TextureViewDimension};

use crate::Extent;

/// Texels that lie tightly packed in a storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texels {
    /// The first byte: a multiple of 16.
    pub offset: u64,
    /// Their format, which the device must be able to filter.
    pub format: TextureFormat,
    /// `D2`, `D2Array` or `D3`.
    pub dimension: TextureViewDimension,
    /// Width, height, and depth or layers.
    pub extent: [u32; 3],
}

impl Texels {
    pub(crate) fn texel_bytes(&self) -> u64 {
        self.format.block_copy_size(None).map_or(1, u64::from)
    }

    /// The box of bytes that they take.
    pub(crate) fn bytes(&self) -> Extent {
        let [width, height, depth] = self.extent.map(u64::from);
        [width * self.texel_bytes(), height, depth]
    }
}
