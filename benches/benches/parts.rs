//! The host's own costs: the compiler, the enqueue path and the pool.

use std::time::Instant;

use criterion::{Criterion, criterion_group, criterion_main};
use wgcl::{Buffer, Command, Context, Program};
use wgcl_shaders::{NoIncludes, Source, Target, Variant, compile, link};

fn compiler(c: &mut Criterion) {
    for (name, text) in [("sgemm", include_str!("../kernels/sgemm.cl")), ("maths", include_str!("../kernels/maths.cl"))]
    {
        let source = Source { name, text: text.as_bytes(), options: "" };
        let build = || link(&[compile(source, &mut NoIncludes, &Target::WEB).unwrap()], "").unwrap();
        c.bench_function(&format!("compiler/build {name}"), |b| b.iter(build));
        let program = build();
        let variant = Variant::typical(&program.kernels()[0], [16, 16, 1], 0);
        c.bench_function(&format!("compiler/specialize {name}"), |b| {
            b.iter(|| program.specialize(0, &variant, &Target::WEB).unwrap());
        });
    }
}

fn runtime(c: &mut Criterion) {
    let context = Context::on_best_device().unwrap();
    let tick = Program::build(&context, include_str!("../kernels/host.cl")).unwrap().kernel("tick").unwrap();
    let (queue, count) = (context.queue(), Buffer::from_slice(&context, &[0u32]).unwrap());
    tick.set_args((&count,)).unwrap();
    // The waits keep the device from falling behind, and are not timed.
    let mut enqueues = |name: &str, enqueue: &dyn Fn()| {
        let burst = |length: u64| {
            let start = Instant::now();
            (0..length).for_each(|_| enqueue());
            let elapsed = start.elapsed();
            queue.finish().unwrap();
            elapsed
        };
        c.bench_function(name, |b| {
            b.iter_custom(|all| (0..all).step_by(200).map(|done| burst(200.min(all - done))).sum())
        });
    };
    enqueues("enqueue/launch", &|| queue.launch(&tick, 64).unwrap());
    enqueues("enqueue/launch with an event", &|| drop(queue.submit(Command::launch(&tick, 64)).unwrap()));
    enqueues("pool/allocate, use and free 64 KiB", &|| {
        let buffer = Buffer::<u32>::new(&context, 16 << 10).unwrap();
        tick.set_args((&buffer,)).unwrap();
        queue.launch(&tick, 64).unwrap();
    });
}

criterion_group!(parts, compiler, runtime);
criterion_main!(parts);
