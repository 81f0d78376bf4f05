use std::sync::{Arc, Mutex};
use std::thread;

use wgcl::{Buffer, ByValue, Code, Local, NdRange, Null};

use crate::{ADD_ONE, assert_fails, context, context_with, kernel};

#[test]
fn arguments_are_checked_against_the_signature() {
    let context = context();
    let source = "typedef struct { int a; float b; } pair;
        kernel void k(global float *out, float3 v, pair p, local int *scratch, global int *optional) {
            scratch[0] = p.a;
            out[0] = v.x + v.z + p.b + scratch[0] + (optional ? 1000 : 0);
        }";
    let (queue, k) = (context.queue(), kernel(&context, source));
    let out = Buffer::<f32>::new(&context, 8).unwrap();
    assert_fails(queue.launch(&k, 1), Code::INVALID_KERNEL_ARGS, "argument 0 (`out`) of kernel k is not set");
    assert_fails(k.set_arg(0, &out.cast::<i32>().unwrap()), Code::INVALID_ARG_VALUE, "float*");
    assert_fails(k.set_arg(0, &out.slice(1..).unwrap()), Code::MISALIGNED_SUB_BUFFER_OFFSET, "byte 4");
    assert_fails(k.set_arg(1, 1.0f64), Code::INVALID_ARG_VALUE, "f64");
    assert_fails(k.set_arg(2, ByValue(1u8)), Code::INVALID_ARG_SIZE, "8 bytes, but 1");
    assert_fails(k.set_arg(5, Null), Code::INVALID_ARG_INDEX, "5 arguments");
    assert_fails(k.set_args((&out,)), Code::INVALID_KERNEL_ARGS, "5 arguments, not 1");

    let pair = ByValue([20, 0.5f32.to_bits()]);
    k.set_args((&out.slice(4..).unwrap(), [1.0f32, 2.0, 3.0, 0.0], pair, Local::<i32>::new(1), Null)).unwrap();
    queue.launch(&k, 1).unwrap();
    assert_eq!(queue.read(&out).unwrap()[3..6], [0.0, 24.5, 0.0]);

    k.set_arg(3, Local::<i32>::new(1 << 24)).unwrap();
    assert_fails(queue.launch(&k, 1), Code::OUT_OF_RESOURCES, "local memory");
    drop(out);
    assert_fails(queue.launch(&k, 1), Code::INVALID_KERNEL_ARGS, "released");
}

#[test]
fn any_number_of_groups_runs_from_any_offset() {
    let context = context_with(|options| options.web_limits(true));
    let (queue, add_one) = (context.queue(), kernel(&context, ADD_ONE));
    let x = Buffer::<u32>::new(&context, 140_010).unwrap();
    add_one.set_args((&x,)).unwrap();
    queue.launch(&add_one, NdRange::new([140_001]).local([1]).offset([5])).unwrap();
    queue.launch(&add_one, 0).unwrap();
    assert!(queue.read(&x).unwrap().into_iter().eq((0..140_010).map(|i| u32::from((5..140_006).contains(&i)))));
    assert_fails(
        queue.launch(&add_one, NdRange::new([10]).local([4])),
        Code::INVALID_WORK_GROUP_SIZE,
        "size 4 does not",
    );
    assert_fails(queue.launch(&add_one, [1; 4]), Code::INVALID_WORK_DIMENSION, "not 4");
}

#[test]
fn the_chosen_local_size_divides_the_range_and_is_not_tiny() {
    let context = context_with(|options| options.web_limits(true));
    let add_one = kernel(&context, ADD_ONE);
    let chosen = |range: &[usize]| add_one.local_size(&context.devices()[0], NdRange::new(range)).unwrap();
    assert_eq!(chosen(&[1 << 20]), [256, 1, 1]);
    assert_eq!(chosen(&[50_000]), [250, 1, 1]);
    assert_eq!(chosen(&[1920, 1080]), [64, 4, 1]);
    assert_eq!(chosen(&[1, 1, 4096]), [1, 1, 64]);
    assert_eq!(chosen(&[101, 3]), [101, 1, 1]);
}

#[test]
fn more_buffers_than_bindings_are_packed() {
    let context = context_with(|options| options.web_limits(true));
    let parameters: Vec<String> = (0..25).map(|n| format!("global uchar *b{n}")).collect();
    let body: String = (1..25).map(|n| format!("b{n}[i] += b{}[i];", n - 1)).collect();
    let k =
        kernel(&context, &format!("kernel void k({}) {{ size_t i = get_global_id(0); {body} }}", parameters.join(",")));
    let buffers: Vec<_> = (0..25).map(|n| Buffer::from_slice(&context, &vec![1u8; 21 + n * 7 % 10]).unwrap()).collect();
    for (index, buffer) in buffers.iter().enumerate() {
        k.set_arg(index, &buffer.slice(if index % 2 == 0 { 16.. } else { 0.. }).unwrap()).unwrap();
    }
    let queue = context.queue();
    queue.launch(&k, 5).unwrap();
    for (index, buffer) in buffers.iter().enumerate() {
        let written = if index % 2 == 0 { 16..21 } else { 0..5 };
        let expected = (0..buffer.len()).map(|at| if written.contains(&at) { index as u8 + 1 } else { 1 });
        assert!(queue.read(buffer).unwrap().into_iter().eq(expected), "buffer {index}");
    }
}

#[test]
fn printing_is_over_when_the_queue_is() {
    let context = context();
    let printed = Arc::new(Mutex::new(Vec::new()));
    let writer = printed.clone();
    context.on_print(move |text| writer.lock().unwrap().extend_from_slice(text));
    let (queue, say) = (context.queue(), kernel(&context, r#"kernel void say(int n) { printf("%d,", n); }"#));
    for n in 0..40 {
        say.set_args((n,)).unwrap();
        queue.launch(&say, 1).unwrap();
    }
    queue.finish().unwrap();
    assert_eq!(*printed.lock().unwrap(), (0..40).map(|n| format!("{n},")).collect::<String>().as_bytes());
}

#[test]
fn a_long_loop_is_right_or_fails_aloud() {
    let context = context();
    let source = "kernel void spin(global uint *x, uint n) { for (uint i = 0; i < n; i++) x[i & 1] += 1; }";
    let (queue, spin, x) = (context.queue(), kernel(&context, source), Buffer::<u32>::new(&context, 2).unwrap());
    spin.set_args((&x, 2_000_000u32)).unwrap();
    queue.launch(&spin, 1).unwrap();
    match queue.read(&x) {
        Ok(counts) => assert_eq!(counts, [1_000_000; 2]),
        failed => assert_fails(failed, Code::OUT_OF_RESOURCES, "loop cap"),
    }
    queue.finish().unwrap();
}

#[test]
fn untrusted_kernels_run_and_find_local_memory_zeroed() {
    let context = context_with(|options| options.untrusted_kernels(true));
    let source = "kernel void peek(global uint *x, local uint *t) { x[get_global_id(0)] = t[x[64]] + 1; t[0] = 5; }";
    let (queue, peek, x) = (context.queue(), kernel(&context, source), Buffer::<u32>::new(&context, 65).unwrap());
    peek.set_args((&x, Local::<u32>::new(4))).unwrap();
    queue.launch(&peek, NdRange::new([64]).local([1])).unwrap();
    assert_eq!(queue.read(&x).unwrap()[..64], [1; 64]);
}

#[test]
fn threads_that_share_a_kernel_lose_no_launch() {
    let context = context();
    let add_one = kernel(&context, ADD_ONE);
    let buffers = [(); 4].map(|()| Buffer::<u32>::new(&context, 1).unwrap());
    thread::scope(|scope| {
        for buffer in &buffers {
            let (queue, add_one) = (context.queue(), &add_one);
            scope.spawn(move || {
                (0..200).for_each(|_| add_one.set_arg(0, buffer).and_then(|()| queue.launch(add_one, 1)).unwrap());
                queue.finish().unwrap();
            });
        }
    });
    assert_eq!(buffers.iter().map(|buffer| context.queue().read(buffer).unwrap()[0]).sum::<u32>(), 800);
}

#[test]
fn one_shader_serves_a_long_kernel_at_every_local_size() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("regrouped");
    let _ = std::fs::remove_dir_all(&folder);
    let context = context_with(|options| options.dump(&folder));
    let steps = "x = x * 3 ^ x >> 7;".repeat(800);
    let source = format!(
        "kernel void k(global uint *out) {{
            uint id = get_global_id(1) * get_global_size(0) + get_global_id(0), x = id; {steps} out[id] += x;
        }}"
    );
    let (queue, kernel) = (context.queue(), kernel(&context, &source));
    for (width, height, local) in [(1, 1, 1), (77, 1, 7), (384, 1, 128), (10, 3, 5)] {
        let out = Buffer::<u32>::new(&context, 400).unwrap();
        kernel.set_args((&out,)).unwrap();
        queue.launch(&kernel, NdRange::new([width, height]).local([local, 1])).unwrap();
        let mixed = |id| (0..800).fold(id as u32, |x, _| x.wrapping_mul(3) ^ (x >> 7));
        let expected: Vec<u32> = (0..400).map(|id| if id < width * height { mixed(id) } else { 0 }).collect();
        assert_eq!(queue.read(&out).unwrap(), expected);
    }
    let is_shader = |entry: &std::fs::DirEntry| entry.path().extension().is_some_and(|it| it == "wgsl");
    assert_eq!(std::fs::read_dir(&folder).unwrap().flatten().filter(is_shader).count(), 1);
}

fn add_threes((name, parameter, steps): (&str, &str, usize)) -> String {
    format!("kernel void {name}(global uint *{parameter}) {{ {} }}", format!("*{parameter} += 3;").repeat(steps))
}

/// The kernel of each shader in a dump, sorted.
fn dumped_kernels(folder: &std::path::Path) -> Vec<String> {
    let files =
        std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut kernels: Vec<String> =
        files.filter_map(|name| Some(name.strip_suffix(".wgsl")?.split_once('-')?.0.into())).collect();
    kernels.sort();
    kernels
}

#[test]
fn a_first_launch_compiles_the_kernels_with_the_same_parameters() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    let _ = std::fs::remove_dir_all(&folder);
    let context = context_with(|options| options.dump(&folder));
    let kernels = [("first", "x", 600), ("other", "y", 600), ("peer", "x", 700), ("unasked", "x", 600)];
    let program = wgcl::Program::build(&context, kernels.map(add_threes).concat()).unwrap();
    let [first, _other, peer] = ["first", "other", "peer"].map(|name| program.kernel(name).unwrap());
    let (queue, x) = (context.queue(), Buffer::<u32>::new(&context, 1).unwrap());
    for (kernel, sum) in [(first, 1800), (peer, 3900)] {
        kernel.set_args((&x,)).unwrap();
        queue.launch(&kernel, 1).unwrap();
        assert_eq!(queue.read(&x).unwrap(), [sum]);
        assert_eq!(dumped_kernels(&folder), ["first", "peer"]);
    }
}

#[test]
fn the_next_run_compiles_what_was_launched_when_a_kernel_is_created() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("history");
    let _ = std::fs::remove_dir_all(&folder);
    let source =
        [("first", "x", 600), ("second", "y", 600), ("idle", "z", 600), ("small", "w", 1)].map(add_threes).concat();
    // Gives the kernels that are compiled before any launch.
    let run = |number: u32, source: &str, launched: &[&str]| {
        let dump = folder.join(number.to_string());
        let context = context_with(|options| options.dump(&dump).cache(Some(folder.clone())));
        let program = wgcl::Program::build(&context, source).unwrap();
        program.kernel("first").unwrap();
        let early = dumped_kernels(&dump);
        for &name in launched {
            let (kernel, x) = (program.kernel(name).unwrap(), Buffer::<u32>::new(&context, 2).unwrap());
            kernel.set_args((&x,)).unwrap();
            context.queue().launch(&kernel, 1).unwrap();
            assert_eq!(context.queue().read(&x).unwrap()[0], if name == "small" { 3 } else { 1800 });
        }
        early
    };
    assert_eq!(run(1, &source, &["first", "second", "small"]), [""; 0]);
    assert_eq!(run(2, &format!("{source} "), &[]), [""; 0]);
    assert_eq!(run(3, &source, &["first"]), ["first", "second"]);
    assert_eq!(run(4, &source, &["first"]), ["first"]);
    for file in std::fs::read_dir(folder.join("launches")).unwrap() {
        std::fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(run(5, &source, &["first"]), [""; 0]);
}

#[test]
fn the_counts_of_loops_may_change_between_large_launches() {
    const ITEMS: u32 = 1 << 15;
    let context = context();
    let source = "kernel void k(global uint *sums, int radius, long rounds, uint start) {
        uint sum = start + get_global_id(0);
        for (int i = -radius; i <= radius; i++) sum += i * i;
        for (long i = 0; i < rounds; i++) sum *= 3;
        sums[get_global_id(0)] = sum;
    }";
    let (queue, k) = (context.queue(), kernel(&context, source));
    let sums = Buffer::<u32>::new(&context, ITEMS as usize).unwrap();
    // More counts than get shaders of their own, some of them too large or negative, and the first again.
    let counts = [(2, 100), (2, 3), (3, 3), (-1, 3), (0, 0), (64, 1), (65, -1), (2, 100), (2, 3)];
    for (start, (radius, rounds)) in (0u32..).zip(counts) {
        k.set_args((&sums, radius, i64::from(rounds), start)).unwrap();
        queue.launch(&k, ITEMS as usize).unwrap();
        let squares = (-radius..=radius).map(|i: i32| (i * i) as u32).sum::<u32>();
        let wanted = (0..ITEMS).map(|id| (0..rounds).fold(start + id + squares, |sum, _: i32| sum.wrapping_mul(3)));
        assert!(queue.read(&sums).unwrap().into_iter().eq(wanted), "radius {radius}, {rounds} rounds");
    }
}

#[test]
fn constant_arguments_may_change_their_size_and_contents() {
    let context = context();
    let source = "constant uint squares[] = {0, 1, 4, 9, 16, 25, 36};
        kernel void k(global uint *sum, constant uint *weights, uint n) {
            for (uint i = 0; i < n; i++) *sum += weights[i] * squares[i % 7];
        }";
    let (queue, k) = (context.queue(), kernel(&context, source));
    // More sizes than get shaders of their own, around the largest uniform buffer.
    for n in [1, 5, 16_384, 16_385, 30, 41, 52, 5] {
        let weights = Buffer::<u32>::new(&context, n).unwrap();
        for first in [1, 100] {
            let (values, sum) = (Vec::from_iter(first..first + n as u32), Buffer::<u32>::new(&context, 1).unwrap());
            queue.write(&weights, &values).unwrap();
            k.set_args((&sum, &weights, n as u32)).unwrap();
            queue.launch(&k, 1).unwrap();
            let wanted: u32 = (0..).zip(values).map(|(i, weight): (u32, _)| weight * (i % 7).pow(2)).sum();
            assert_eq!(queue.read(&sum).unwrap(), [wanted], "{n} weights");
        }
    }
}
