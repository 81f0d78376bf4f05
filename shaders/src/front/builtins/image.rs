//! Image functions. Texels cross to and from the library as four words: the bits of floats, or integers.

use super::math::widen;
use super::{Call, Shape};
use crate::abi::ImageKind;
use crate::ir::{Builder, MemoryAccess, Op, Space, Ty, Value, Values};

// Offsets in the descriptor: see `ImageLayout`.
const ORDER: i64 = 8;
const CHANNEL_TYPE: i64 = 12;
const WIDTH: i64 = 16;
const HEIGHT: i64 = 20;
const DEPTH: i64 = 24;
const TEXTURE: i64 = 28;

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let Shape::Image(kind, _) = call.params[0] else { unreachable!("image functions take an image first") };
    let dimensions = match kind {
        ImageKind::Image1d | ImageKind::Image1dBuffer | ImageKind::Image1dArray => 1,
        ImageKind::Image2d | ImageKind::Image2dArray | ImageKind::Image2dDepth | ImageKind::Image2dArrayDepth => 2,
        ImageKind::Image3d => 3,
    };
    let fields: &[i64] = match call.name {
        "get_image_width" => &[WIDTH],
        "get_image_height" => &[HEIGHT],
        "get_image_depth" => &[DEPTH],
        "get_image_dim" => &[WIDTH, HEIGHT, DEPTH][..dimensions],
        "get_image_array_size" => &[WIDTH, HEIGHT, DEPTH][dimensions..=dimensions],
        "get_image_channel_order" => &[ORDER],
        "get_image_channel_data_type" => &[CHANNEL_TYPE],
        _ => return access(b, call, dimensions),
    };
    let mut lanes: Values = fields
        .iter()
        .map(|&offset| {
            let word = field(b, call.arg(0), offset, Ty::I32);
            b.resize(word, call.result.ty(), false)
        })
        .collect();
    lanes.resize(call.result.width(), b.word(0));
    lanes
}

fn field(b: &mut Builder, image: Value, offset: i64, ty: Ty) -> Value {
    let pointer = b.binary_with(Op::PtrAdd, image, offset);
    b.load(pointer, MemoryAccess::new(Space::Private, ty.bytes()), ty, 1)[0]
}

fn access(b: &mut Builder, call: &Call, dimensions: usize) -> Values {
    let writes = call.result == Shape::Void;
    let sampled = !writes && call.args.len() == 3;
    let mut coordinate = call.args[1 + usize::from(sampled)].clone();
    let coordinate_ty = b.ty(coordinate[0]);
    coordinate.resize(3, b.constant(coordinate_ty, 0));

    let mut args = vec![field(b, call.arg(0), 0, Ty::Ptr)];
    args.extend([ORDER, CHANNEL_TYPE, WIDTH, HEIGHT, DEPTH].map(|offset| field(b, call.arg(0), offset, Ty::I32)));
    args.extend(coordinate);
    if writes {
        for &channel in call.args[2].iter().cycle().take(4) {
            let wide = widen(b, channel);
            args.push(b.reinterpret(wide, Ty::I32));
        }
        return b.call("__write_texel".into(), &args, &[]);
    }
    let mut symbol = "__read_texel";
    if sampled {
        args.extend([call.arg(1), b.word(dimensions as u32)]);
        symbol = "__sample_texel";
        if coordinate_ty.is_float() {
            args.push(field(b, call.arg(0), TEXTURE, Ty::I32));
            symbol = "__sample_image";
        }
    }
    let ty = call.result.ty();
    let words = b.call(symbol.into(), &args, &[Ty::I32; 4]);
    words
        .into_iter()
        .take(call.result.width())
        .map(|word| {
            let channel = b.reinterpret(word, if ty.is_float() { Ty::F32 } else { ty });
            b.cast(Op::FConvert, ty, channel)
        })
        .collect()
}
