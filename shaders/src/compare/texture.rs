//! Filters a texture as the hardware would, but with exact weights.

use crate::abi::{Encoding, Texture};
use crate::ir::{Op, TextureKind, Ty, evaluate, little_endian};

fn decode(encoding: Encoding, channel: usize, bytes: &[u8]) -> f32 {
    let (bits, ty) = (little_endian(bytes), Ty::int(encoding.bytes()));
    let unorm = bits as f32 / ty.mask() as f32;
    match encoding {
        Encoding::Srgb8 if channel < 3 && unorm <= 0.04045 => unorm / 12.92,
        Encoding::Srgb8 if channel < 3 => ((unorm + 0.055) / 1.055).powf(2.4),
        Encoding::Unorm8 | Encoding::Srgb8 | Encoding::Unorm16 => unorm,
        Encoding::Snorm8 | Encoding::Snorm16 => (ty.signed(bits) as f32 / (ty.mask() / 2) as f32).max(-1.0),
        Encoding::Float16 => f32::from_bits(evaluate(Op::FConvert, Ty::F32, Ty::F16, [bits, 0, 0]).unwrap_or(0) as u32),
        Encoding::Float32 => f32::from_bits(bits as u32),
    }
}

pub(super) fn sample(texture: Texture, texels: &[u8], repeats: bool, at: [f32; 3]) -> [f32; 4] {
    // The two texels along an axis, each with its weight.
    let neighbours = |axis: usize| {
        let size = i64::from(texture.extent[axis]);
        let is_layer = axis == 2 && texture.kind != TextureKind::Volume;
        let place = if is_layer { at[axis] } else { at[axis] * size as f32 - 0.5 };
        let (first, weight) = (place.floor() as i32, place - place.floor());
        let inside = |index: i64| if repeats { index.rem_euclid(size) } else { index.clamp(0, size - 1) } as usize;
        [(inside(first.into()), 1.0 - weight), (inside(i64::from(first) + 1), weight)]
    };
    let ([width, height, _], bytes) = (texture.extent.map(|side| side as usize), texture.encoding.bytes() as usize);
    let (channels, mut colour) = (texture.channels as usize, [0.0; 4]);
    for corner in 0..8 {
        let [x, y, z] = [0, 1, 2].map(|axis| neighbours(axis)[corner >> axis & 1]);
        let texel = &texels[((z.0 * height + y.0) * width + x.0) * channels * bytes..][..channels * bytes];
        for (channel, stored) in texel.chunks(bytes).enumerate() {
            colour[channel] += x.1 * y.1 * z.1 * decode(texture.encoding, channel, stored);
        }
    }
    colour
}
