//! Which images are filtered by the hardware, and the textures that then hold copies of them.

use super::{Access, Arg, ArgKind, ImageKind, ImageLayout, KernelInfo};
use crate::ir::TextureKind;
use crate::target::Target;

/// Every adapter can bind so many textures.
const MAX_TEXTURES: usize = 16;

/// How a texture stores each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Encoding {
    Unorm8,
    Snorm8,
    /// The fourth channel is `Unorm8`.
    Srgb8,
    Unorm16,
    Snorm16,
    Float16,
    Float32,
}

impl Encoding {
    /// The size of a channel.
    pub fn bytes(self) -> u32 {
        match self {
            Encoding::Unorm8 | Encoding::Snorm8 | Encoding::Srgb8 => 1,
            Encoding::Unorm16 | Encoding::Snorm16 | Encoding::Float16 => 2,
            Encoding::Float32 => 4,
        }
    }
}

/// A texture with the bytes of an image. Its channels are in the order of memory, whatever they mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    /// Its type in WGSL. An image of one dimension has one row.
    pub kind: TextureKind,
    /// Width, height, and depth or layers.
    pub extent: [u32; 3],
    /// 1, 2 or 4.
    pub channels: u32,
    /// How each is stored.
    pub encoding: Encoding,
}

impl Texture {
    /// The texture for an image, unless its channels are integers or it lies in a buffer.
    pub fn of(image: ImageKind, ImageLayout { order, channel_type, extent }: ImageLayout) -> Option<Texture> {
        let (kind, extent) = match image.without_depth() {
            ImageKind::Image1d | ImageKind::Image2d => (TextureKind::Plane, extent),
            ImageKind::Image1dArray => (TextureKind::Layers, [extent[0], 1, extent[1]]),
            ImageKind::Image2dArray => (TextureKind::Layers, extent),
            ImageKind::Image3d => (TextureKind::Volume, extent),
            _ => return None,
        };
        // The numbers are those of `cl_channel_order` and `cl_channel_type`.
        let is_srgb = matches!(order, 0x10C1 | 0x10C2);
        let channels = match order {
            0x10B2 | 0x10B3 => 2,
            0x10B5..=0x10B7 | 0x10C1 | 0x10C2 => 4,
            _ => 1,
        };
        let encoding = match channel_type {
            0x10D0 => Encoding::Snorm8,
            0x10D1 => Encoding::Snorm16,
            0x10D2 if is_srgb => Encoding::Srgb8,
            0x10D2 => Encoding::Unorm8,
            0x10D3 => Encoding::Unorm16,
            0x10DD => Encoding::Float16,
            0x10DE => Encoding::Float32,
            _ => return None,
        };
        Some(Texture { kind, extent, channels, encoding })
    }

    /// The texture through which a launch filters an argument, if the target has one for it.
    pub(crate) fn for_argument(kernel: &KernelInfo, args: &[Arg], index: usize, target: &Target) -> Option<Texture> {
        let (Arg::Image(memory, layout), &ArgKind::Image { kind, access: Access::ReadOnly }) =
            (args[index], &kernel.args.get(index)?.kind)
        else {
            return None;
        };
        let (texture, limits) = (Texture::of(kind, layout)?, target.limits.textures?);
        let max_extent = match texture.kind {
            TextureKind::Plane | TextureKind::Layers => [limits.side, limits.side, limits.layers],
            TextureKind::Volume => [limits.volume_side; 3],
        };
        let is_filterable = match texture.encoding {
            Encoding::Unorm16 | Encoding::Snorm16 => limits.normalized16,
            Encoding::Float32 => limits.float32,
            _ => true,
        };
        let earlier = args[..index].iter().filter(|arg| matches!(arg, Arg::Image(..))).count();
        let fits = memory.pages == 1
            && memory.size <= limits.bytes
            && (0..3).all(|axis| texture.extent[axis] <= max_extent[axis]);
        (is_filterable && fits && earlier < MAX_TEXTURES).then_some(texture)
    }
}
