use wgcl::{Addressing, Buffer, ChannelOrder, ChannelType, Command, Filter, Format, Image, Program, Sampler, Shape};

use crate::RUNNERS;

/// A kernel's write agrees with the host's fill, and writing what was read changes nothing.
#[test]
fn every_order_and_type_is_written_and_read() {
    let context = &RUNNERS[1].context;
    let queue = context.queue();
    let chosen =
        |format: &Format| format.order() == ChannelOrder::Rgba || format.channel_type() == ChannelType::UnormInt8;
    for format in Format::all().filter(chosen) {
        let (suffix, ty, colour) = match format!("{:?}", format.channel_type()) {
            name if name.starts_with("Signed") => ("i", "int", [-5, 300, -70_000, 9].map(i32::cast_unsigned)),
            name if name.starts_with("Unsigned") => ("ui", "uint", [5, 300, 70_000, 9]),
            _ => ("f", "float", [0.3, -0.7, 1.5, 0.9].map(f32::to_bits)),
        };
        let source = format!(
            "#define AT (int2)(get_global_id(0), get_global_id(1))
            kernel void paint(write_only image2d_t to, uint4 c) {{ write_image{suffix}(to, AT, as_{ty}4(c)); }}
            kernel void copy(write_only image2d_t to, read_only image2d_t from) {{
                write_image{suffix}(to, AT, read_image{suffix}(from, AT));
            }}"
        );
        let program = Program::build(context, &source).unwrap();
        let [filled, painted, copied] = [(); 3].map(|()| Image::new(context, format, Shape::D2(5, 3)).unwrap());
        let (paint, copy) = (program.kernel("paint").unwrap(), program.kernel("copy").unwrap());
        paint.set_args((&painted, colour)).unwrap();
        copy.set_args((&copied, &painted)).unwrap();
        queue.enqueue(Command::fill_color(&filled, colour)).unwrap();
        // The items past the edge must write nothing.
        queue.launch(&paint, [8, 4]).unwrap();
        queue.launch(&copy, [5, 3]).unwrap();
        let [filled, painted, copied] = [filled, painted, copied].map(|image| {
            let mut bytes = vec![0u8; 15 * format.pixel_size()];
            queue.read_into(&image, &mut bytes).unwrap();
            bytes
        });
        assert_eq!((&painted, &copied), (&filled, &filled), "{format:?}");
    }
}

/// The texels along one axis that a normalised coordinate touches, with their weights. The border is `None`.
fn taps(coordinate: f32, size: i32, addressing: Addressing, filter: Filter) -> Vec<(Option<i32>, f32)> {
    let place = |i: i32| match addressing {
        Addressing::Clamp => (0..size).contains(&i).then_some(i),
        Addressing::Repeat => Some(i.rem_euclid(size)),
        Addressing::MirroredRepeat => Some(i.rem_euclid(2 * size).min((-1 - i).rem_euclid(2 * size))),
        _ => Some(i.clamp(0, size - 1)),
    };
    let u = coordinate * size as f32;
    if filter == Filter::Nearest {
        return vec![(place(u.floor() as i32), 1.0)];
    }
    let first = (u - 0.5).floor();
    vec![(place(first as i32), first + 1.5 - u), (place(first as i32 + 1), u - 0.5 - first)]
}

#[test]
fn every_sampler_follows_the_specification() {
    let context = &RUNNERS[0].context;
    let queue = context.queue();
    let source = "kernel void sample(global float *out, global const float4 *at, image3d_t image, sampler_t sampler) {
        out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
    }";
    let kernel = Program::build(context, source).unwrap().kernel("sample").unwrap();
    let mut rng = fastrand::Rng::with_seed(4);
    let texels: Vec<f32> = (0..5 * 3 * 2).map(|_| rng.f32_inclusive()).collect();
    let format = Format::new(ChannelOrder::R, ChannelType::Float).unwrap();
    let image = Image::from_slice(context, format, Shape::D3(5, 3, 2), &texels).unwrap();
    let places: Vec<[f32; 4]> = (0..512).map(|_| [(); 4].map(|()| (rng.i32(-400..600) as f32 + 0.5) / 256.0)).collect();
    let (out, at) =
        (Buffer::<f32>::new(context, 512).unwrap(), Buffer::from_slice(context, places.as_flattened()).unwrap());
    for addressing in [Addressing::ClampToEdge, Addressing::Clamp, Addressing::Repeat, Addressing::MirroredRepeat] {
        for filter in [Filter::Nearest, Filter::Linear] {
            kernel.set_args((&out, &at, &image, Sampler::new(true, addressing, filter))).unwrap();
            queue.launch(&kernel, places.len()).unwrap();
            for (place, result) in places.iter().zip(queue.read(&out).unwrap()) {
                let weighted = [(2, 2), (1, 3), (0, 5)].into_iter().fold(vec![(0, 1.0)], |outer, (axis, size)| {
                    let inner = taps(place[axis], size, addressing, filter);
                    let pairs = outer.iter().flat_map(|outer| inner.iter().map(move |inner| (outer, inner)));
                    pairs.filter_map(|(outer, inner)| Some((outer.0 * size + inner.0?, outer.1 * inner.1))).collect()
                });
                let expected: f32 = weighted.iter().map(|&(index, weight)| texels[index as usize] * weight).sum();
                assert!(
                    (result - expected).abs() < 1e-5,
                    "{addressing:?} {filter:?} at {place:?}: {result}, not {expected}"
                );
            }
        }
    }
}
