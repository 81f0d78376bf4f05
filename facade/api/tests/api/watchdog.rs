//! Batches that are bounded by time. A bound of a nanosecond makes every launch a long one.

use std::path::Path;
use std::time::Duration;

use wgcl::{Buffer, Context, NdRange, Options, Platform};

use crate::{ADD_ONE, kernel};

const TINY: Duration = Duration::from_nanos(1);

/// The number of batches that `work` takes.
fn count_batches(name: &str, time: Duration, configure: fn(Options) -> Options, work: impl Fn(&Context)) -> usize {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("watchdog-{name}.json"));
    let platform =
        Platform::with_options(configure(Options::from_env().unwrap()).batch_time(time).trace(&file)).unwrap();
    let context = Context::new(&platform.devices()[..1]).unwrap();
    let count = || {
        platform.trace().unwrap().flush();
        std::fs::read_to_string(&file).unwrap().matches(r#""ph":"b""#).count()
    };
    let before = count();
    work(&context);
    count() - before
}

#[test]
fn long_launches_get_a_batch_each_and_short_ones_share() {
    let work = |context: &Context| {
        let (queue, add_one) = (context.queue(), kernel(context, ADD_ONE));
        let (x, gate) = (Buffer::<u32>::new(context, 1).unwrap(), wgcl::UserEvent::new(context));
        add_one.set_args((&x,)).unwrap();
        queue.launch(&add_one, 1).unwrap();
        queue.finish().unwrap();
        queue.enqueue(wgcl::Command::marker().after(&[gate.event().clone()])).unwrap();
        (0..200).for_each(|_| queue.launch(&add_one, 1).unwrap());
        gate.complete().unwrap();
        assert_eq!(queue.read(&x).unwrap(), [201]);
    };
    assert!(count_batches("long", TINY, |options| options, work) > 200);
    assert!(count_batches("short", Duration::from_secs(3600), |options| options, work) < 200);
}

/// Each work-item adds a number that depends on every id and size that it can ask for. `end` is too large to be
/// compiled in, so the loop stays.
const IDS: &str = "kernel void ids(global uint *x, uint end) {
    uint at = 0, sum = 0;
    for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    for (uint d = 0; d < end / 100; d++) sum = sum * 31 + get_group_id(d) * 7 + get_num_groups(d) + get_global_id(d);
    x[at] += sum;
}";

#[test]
fn a_long_launch_runs_in_slices_and_each_work_item_once() {
    let work = |context: &Context| {
        let rows = context.devices()[0].info().compute_units as usize;
        let (queue, ids) = (context.queue(), kernel(context, IDS));
        let shapes = [
            ([65_600 * rows, 1, 1], [64, 1, 1], [0; 3]),
            ([1000, 68 * rows, 1], [8, 4, 1], [0; 3]),
            ([90, 42, 18 * rows], [10, 3, 2], [5, 6, 7]),
        ];
        for (global, local, offset) in shapes {
            let x = Buffer::<u32>::new(context, global.iter().product()).unwrap();
            ids.set_args((&x, 300u32)).unwrap();
            queue.launch(&ids, NdRange::new(global).local(local).offset(offset)).unwrap();
            let expected = (0..x.len()).map(|at| {
                let id = [at % global[0], at / global[0] % global[1], at / global[0] / global[1]];
                let term = |d: usize| id[d] / local[d] * 7 + global[d] / local[d] + id[d] + offset[d];
                ((term(0) * 31 + term(1)) * 31 + term(2)) as u32
            });
            assert!(queue.read(&x).unwrap().into_iter().eq(expected), "{global:?}");
        }
    };
    assert!(count_batches("sliced", TINY, |options| options, work) >= 3 * 8);
    assert!(count_batches("sliced-web", TINY, |options| options.web_limits(true), work) >= 3 * 8);
}

/// Such a kernel runs four work-items in each invocation, and having no loop, is split only once it has been timed.
#[test]
fn a_coarsened_kernel_is_sliced_too() {
    let batches = count_batches(
        "coarsened",
        TINY,
        |options| options,
        |context| {
            let source = "kernel void k(global uchar *x) { size_t i = get_global_id(0); x[i] += i % 101; }";
            let (queue, k) = (context.queue(), kernel(context, source));
            let x = Buffer::<u8>::new(context, context.devices()[0].info().compute_units as usize * 64 * 4097).unwrap();
            k.set_args((&x,)).unwrap();
            for _ in 0..2 {
                queue.launch(&k, NdRange::new([x.len()]).local([64])).unwrap();
                queue.finish().unwrap();
            }
            assert!(queue.read(&x).unwrap().into_iter().eq((0..x.len()).map(|i| (i % 101 * 2) as u8)));
        },
    );
    assert!(batches > 8, "{batches}");
}

#[test]
fn a_read_that_is_awaited_before_later_launches_ends_its_batch() {
    let work = |context: &Context| {
        let (queue, add_one, x) = (context.queue(), kernel(context, ADD_ONE), Buffer::<u32>::new(context, 1).unwrap());
        add_one.set_args((&x,)).unwrap();
        for step in 0..50 {
            queue.launch(&add_one, 1).unwrap();
            let reading = queue.read_async::<u32>(&x, &[]).unwrap();
            queue.launch(&add_one, 1).unwrap();
            assert_eq!(reading.wait().unwrap(), [2 * step + 1]);
        }
        queue.finish().unwrap();
    };
    assert!(count_batches("early", Duration::from_secs(3600), |options| options, work) >= 99);
}
