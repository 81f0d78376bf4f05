use wgcl::{
    Access, Addressing, Buffer, ChannelOrder, ChannelType, Code, Command, Context, Filter, Format, Image, Sampler,
    Shape,
};

use crate::{assert_fails, context, context_with, kernel};

#[test]
fn a_kernel_samples_one_image_into_another() {
    let context = context();
    let source = "kernel void widen(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), 0);
        write_imagef(to, at, read_imagef(from, sampler, (float2)(at.x * 0.5f, 0.5f)));
    }";
    let (queue, widen) = (context.queue(), kernel(&context, source));
    let grey = Format::new(ChannelOrder::R, ChannelType::Float).unwrap();
    let from =
        Image::from_slice(&context, grey, Shape::D2(2, 1), &[0.2f32, 1.0]).unwrap().with_access(Access::ReadOnly);
    let to = Image::new(&context, Format::RGBA8, Shape::D2(4, 1)).unwrap();
    assert_fails(widen.set_arg(2, &from), Code::INVALID_ARG_VALUE, "ReadOnly");
    widen.set_args((&from, Sampler::new(false, Addressing::ClampToEdge, Filter::Linear), &to)).unwrap();
    queue.launch(&widen, 4).unwrap();
    let pixels = queue.read_async::<[u8; 4]>(&to, &[]).unwrap().wait().unwrap();
    assert_eq!(pixels, [51, 51, 153, 255].map(|red| [red, 0, 0, 255]));
}

#[test]
fn regions_are_filled_and_copied() {
    let context = context();
    let queue = context.queue();
    let bgra = Format::new(ChannelOrder::Bgra, ChannelType::UnormInt8).unwrap();
    let image = Image::new(&context, bgra, Shape::D3(3, 3, 2)).unwrap();
    queue.enqueue(Command::fill_color(image.region([1, 1, 1], [2, 1, 1]).unwrap(), [1.0f32, 0.5, -3.0, 9.0])).unwrap();
    let column = Buffer::<[u8; 4]>::new(&context, 6).unwrap();
    queue.enqueue(Command::copy(image.region([2, 0, 0], [1, 3, 2]).unwrap(), &column)).unwrap();
    assert_eq!(queue.read(&column).unwrap(), [[0; 4], [0; 4], [0; 4], [0; 4], [0, 128, 255, 255], [0; 4]]);

    let other = Image::new(&context, Format::RGBA8, image.shape()).unwrap();
    assert_fails(queue.enqueue(Command::copy(&image, &other)), Code::IMAGE_FORMAT_MISMATCH, "Bgra");
    assert_fails(image.region([0, 0, 2], [1; 3]), Code::INVALID_VALUE, "[3, 3, 2]");
    assert_fails(Image::new(&context, bgra, Shape::D2(1 << 20, 1)), Code::INVALID_IMAGE_SIZE, "32768");
}

/// Bytes that are small finite numbers in every format.
fn texels(format: Format, shape: Shape, seed: u64) -> Vec<u8> {
    let (mut random, bytes) =
        (fastrand::Rng::with_seed(seed), shape.extent().iter().product::<usize>() * format.pixel_size());
    match format.channel_type() {
        ChannelType::Float => (0..bytes / 4).flat_map(|_| random.f32().to_le_bytes()).collect(),
        ChannelType::HalfFloat => (0..bytes / 2).flat_map(|_| random.u16(0x2000..0x3c00).to_le_bytes()).collect(),
        _ => (0..bytes).map(|_| random.u8(..)).collect(),
    }
}

/// Samples an image in and around its edges, changes it, and samples it again.
fn filtered(context: &Context, format: Format, shape: Shape, (normalized, addressing): (bool, Addressing)) -> Vec<f32> {
    let (kind, lanes, dimensions) = match shape {
        Shape::D1(..) => ("1d", "x", 1),
        Shape::D1Array(..) => ("1d_array", "xy", 1),
        Shape::D2(..) => ("2d", "xy", 2),
        Shape::D2Array(..) => ("2d_array", "xyzw", 2),
        _ => ("3d", "xyzw", 3),
    };
    let source = format!(
        "kernel void k(read_only image{kind}_t image, sampler_t sampler, global float4 *x) {{
            x[get_global_id(0)] = read_imagef(image, sampler, x[get_global_id(0)].{lanes});
        }}"
    );
    let (queue, k, mut random) = (context.queue(), kernel(context, &source), fastrand::Rng::with_seed(1));
    let scale = |axis: usize| if normalized && axis < dimensions { 1.0 } else { shape.extent()[axis.min(2)] as f32 };
    let places: Vec<f32> = (0..1024).map(|lane| (random.f32() * 2.0 - 0.5) * scale(lane % 4)).collect();
    let bytes = Buffer::from_slice(context, &texels(format, shape, 2)).unwrap();
    let image = Image::from_buffer(&bytes, format, shape).unwrap();
    let mut colours = Vec::new();
    for seed in [3, 4] {
        let x = Buffer::from_slice(context, &places).unwrap();
        k.set_args((&image, Sampler::new(normalized, addressing, Filter::Linear), &x)).unwrap();
        queue.launch(&k, places.len() / 4).unwrap();
        colours.extend(queue.read(&x).unwrap());
        queue.write(&bytes, &texels(format, shape, seed)).unwrap();
    }
    colours
}

#[test]
fn the_hardware_filters_every_format_as_kernels_do() {
    use Addressing::*;
    let [exact, hardware] = [true, false].map(|exact| context_with(|options| options.exact_filtering(exact)));
    let samplers = [
        (false, ClampToEdge),
        (false, Clamp),
        (true, Clamp),
        (true, Repeat),
        (true, MirroredRepeat),
        (true, ClampToEdge),
        (false, Clamp),
    ];
    // Rows of 256 pixels are copied as they lie, and the others are padded first.
    let shapes = [
        Shape::D1(7),
        Shape::D1Array(5, 3),
        Shape::D2(256, 3),
        Shape::D2(9, 6),
        Shape::D2Array(3, 4, 3),
        Shape::D3(5, 4, 3),
    ];
    let is_integer = |format: &Format| format!("{:?}", format.channel_type()).contains("igned");
    let formats = Format::all().filter(|format| !is_integer(format) && format.order() != ChannelOrder::Depth);
    let cases = formats.zip(shapes.into_iter().cycle().step_by(5)).zip(samplers.into_iter().cycle());
    // This one is padded in several pieces.
    let large = ((Format::RGBA8, Shape::D3(3, 130, 130)), samplers[0]);
    let mut inexact = 0;
    for ((format, shape), sampler) in cases.chain([large]) {
        let [wanted, found] = [&exact, &hardware].map(|context| filtered(context, format, shape, sampler));
        let errors = wanted.iter().zip(&found).map(|(wanted, found)| (wanted - found).abs());
        assert!(
            errors.clone().all(|error| error < 0.02),
            "{format:?} {shape:?} {sampler:?}: {:?}",
            errors.reduce(f32::max)
        );
        inexact += usize::from(wanted != found);
    }
    assert!(inexact > 10, "the hardware did not filter");
}

#[test]
fn a_texture_is_counted_and_goes_with_its_image() {
    let context = context_with(|options| options.exact_filtering(false));
    let source = "kernel void k(read_only image2d_t image, sampler_t sampler, global float4 *x) {
        *x = read_imagef(image, sampler, (float2)(1, 0.5f));
    }";
    let (queue, k, x) = (context.queue(), kernel(&context, source), Buffer::<f32>::new(&context, 4).unwrap());
    let image = Image::new(&context, Format::RGBA8, Shape::D2(4096, 2048)).unwrap();
    queue.enqueue(Command::fill_color(image.region([0; 3], [2, 1, 1]).unwrap(), [1.0f32, 0.0, 1.0, 0.0])).unwrap();
    k.set_args((&image, Sampler::new(false, Addressing::ClampToEdge, Filter::Linear), &x)).unwrap();
    queue.launch(&k, 1).unwrap();
    assert_eq!(queue.read(&x).unwrap(), [1.0, 0.0, 1.0, 0.0]);
    let own_bytes = || context.devices()[0].accounts().staging;
    assert!(own_bytes() >= 32 << 20);
    drop((k, image));
    queue.finish().unwrap();
    assert!(own_bytes() < 32 << 20);
}
