use wgcl::{
    Access, Addressing, Buffer, ChannelOrder, ChannelType, Code, Command, Filter, Format, Image, Sampler, Shape,
};

use crate::{assert_fails, context, kernel};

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
