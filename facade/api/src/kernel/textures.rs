//! Describes to the device the textures that a shader reads.

use wgcl_bridge::{Texels, TextureFormat, TextureViewDimension};
use wgcl_shaders::{Arg, ArgKind, Encoding, KernelInfo, Texture, TextureKind};

pub(super) fn dimension(kind: TextureKind) -> TextureViewDimension {
    match kind {
        TextureKind::Plane => TextureViewDimension::D2,
        TextureKind::Layers => TextureViewDimension::D2Array,
        TextureKind::Volume => TextureViewDimension::D3,
    }
}

fn format(texture: Texture) -> TextureFormat {
    use TextureFormat::*;
    let by_channels = match texture.encoding {
        Encoding::Unorm8 => [R8Unorm, Rg8Unorm, Rgba8Unorm],
        Encoding::Snorm8 => [R8Snorm, Rg8Snorm, Rgba8Snorm],
        Encoding::Srgb8 => [Rgba8UnormSrgb; 3],
        Encoding::Unorm16 => [R16Unorm, Rg16Unorm, Rgba16Unorm],
        Encoding::Snorm16 => [R16Snorm, Rg16Snorm, Rgba16Snorm],
        Encoding::Float16 => [R16Float, Rg16Float, Rgba16Float],
        Encoding::Float32 => [R32Float, Rg32Float, Rgba32Float],
    };
    by_channels[texture.channels.ilog2() as usize]
}

/// The texels of the image argument with this index.
pub(super) fn texels(kernel: &KernelInfo, args: &[Arg], index: usize) -> Option<Texels> {
    let (Arg::Image(memory, layout), &ArgKind::Image { kind, .. }) = (args[index], &kernel.args[index].kind) else {
        return None;
    };
    let texture = Texture::of(kind, layout)?;
    let (offset, extent) = (memory.offset.into(), texture.extent);
    Some(Texels { offset, format: format(texture), dimension: dimension(texture.kind), extent })
}
