//! Life after a fault of the driver, the device or the user's own callbacks.

use std::sync::mpsc;
use std::time::Duration;

use wgcl::{Buffer, Code, Command, Context, Queue, QueueOptions};

use crate::{ADD_ONE, assert_fails, context, context_with, kernel, open};

fn add_one(context: &Context, queue: &Queue) -> wgcl::Result<Vec<u32>> {
    let (x, add_one) = (Buffer::from_slice(context, &[1u32, 2])?, kernel(context, ADD_ONE));
    add_one.set_args((&x,))?;
    queue.launch(&add_one, 2)?;
    queue.read(&x)
}

#[test]
fn a_kernel_that_the_driver_cannot_compile_fails_alone() {
    let context = context_with(|options| options);
    let (queue, device) = (context.queue(), &context.devices()[0]);
    if device.info().backend != "vulkan" {
        return eprintln!("skipped: the fault is injected below wgpu's Vulkan back end");
    }
    let kept = Buffer::from_slice(&context, &[7u32]).unwrap();
    device.gpu().fail_compiles(true);
    assert_fails(add_one(&context, &queue), Code::OUT_OF_RESOURCES, "VK_ERROR_UNKNOWN");
    device.gpu().fail_compiles(false);
    assert_eq!(add_one(&context, &queue).unwrap(), [2, 3]);
    assert_eq!(queue.read(&kept).unwrap(), [7]);
}

#[test]
fn after_a_loss_a_new_context_gets_a_new_device() {
    let device = open(|options| options);
    let old = Context::new(std::slice::from_ref(&device)).unwrap();
    device.gpu().destroy();
    let new = Context::new(old.devices()).unwrap();
    for handle in [&device, &old.devices()[0]] {
        let queue = Queue::new(&new, handle, QueueOptions::new()).unwrap();
        assert_eq!(add_one(&new, &queue).unwrap(), [2, 3]);
    }
    assert_fails(Queue::new(&old, &device, QueueOptions::new()).unwrap().finish(), Code::OUT_OF_RESOURCES, "lost");
    assert!(device.accounts().peak > 0);
}

#[test]
fn a_panic_in_a_handler_reaches_neither_a_read_nor_the_progress_thread() {
    let context = context_with(|options| options.check(true));
    let (sender, heard) = mpsc::channel();
    let also = sender.clone();
    context.on_print(move |_| panic!("on_print: {:?}", also.send("print")));
    context.on_message(move |_| panic!("on_message: {:?}", sender.send("message")));
    let source = r#"kernel void k(global uint *x, int at) { x[0] += 1; x[at] = 0; printf("!"); }"#;
    let (queue, k, x) = (context.queue(), kernel(&context, source), Buffer::<u32>::new(&context, 1).unwrap());
    k.set_args((&x, 9)).unwrap();

    // Nobody waits for these, so the handlers run on the progress thread.
    for expected in [&["print", "message"][..], &["print"]] {
        queue.launch(&k, 1).unwrap();
        expected.iter().for_each(|&kind| assert_eq!(heard.recv_timeout(Duration::from_secs(60)), Ok(kind)));
    }
    for count in 3..20 {
        let mut result = [0u32];
        queue.launch(&k, 1).unwrap();
        queue.read_into(&x, &mut result).unwrap();
        assert_eq!(result, [count]);
    }
}

#[test]
fn every_launch_takes_time_where_empty_passes_have_no_timestamps() {
    // These limits also take away timestamps inside passes, which Apple's GPUs lack.
    let context = context_with(|options| options.web_limits(true));
    context.devices()[0].gpu().skip_timestamps_of_empty_passes();
    let queue = Queue::new(&context, &context.devices()[0], QueueOptions::new().profiling(true)).unwrap();
    let (x, add_one) = (Buffer::<u32>::new(&context, 1 << 20).unwrap(), kernel(&context, ADD_ONE));
    add_one.set_args((&x,)).unwrap();
    let mut ended_by_its_own_stamp = false;
    for _ in 0..4 {
        let commands = [Command::fill(&x, 0u32), Command::launch(&add_one, x.len()), Command::fill(&x, 0u32)];
        let events = commands.map(|command| queue.submit(command).unwrap());
        queue.finish().unwrap();
        let profiles = events.map(|event| event.profile().unwrap());
        assert!(profiles[1].started < profiles[1].ended, "{profiles:?}");
        ended_by_its_own_stamp |= profiles[1].ended < profiles[2].ended;
    }
    assert!(ended_by_its_own_stamp);
}

#[test]
fn kernels_can_use_all_of_the_local_memory() {
    for context in [context(), context_with(|options| options.web_limits(true))] {
        let words = context.devices()[0].info().local_memory_bytes / 4;
        // Each variable is padded, and a barrier under a condition needs a word for the group's vote.
        let bodies = [
            "local int t[N - 3], a, b, c; if (!l) a = o[64], b = a + 1, c = b - 1; t[N - 4 - l] = l;
             barrier(CLK_LOCAL_MEM_FENCE); o[l] = t[N - 67 + l] + a + b + c - 1;",
            "local int t[N]; t[63 - l] = l; for (int i = 0; i <= o[64]; i++) barrier(CLK_LOCAL_MEM_FENCE); o[l] = t[l];",
            "local float4 t[N / 4 - 1]; local char c[5]; t[63 - l] = (float4)(l, 1, 2, 3); if (l < 5) c[l] = 6;
             for (int i = 0; i <= o[64]; i++) barrier(CLK_LOCAL_MEM_FENCE);
             float4 v = t[l]; o[l] = v.x + v.y + v.z + v.w - c[l % 5];",
            "local int t[N]; t[l] = 63; barrier(CLK_LOCAL_MEM_FENCE); atomic_sub(&t[l], l);
             for (int i = 0; i <= o[64]; i++) barrier(CLK_LOCAL_MEM_FENCE); o[l] = 63 - t[63 - l];",
        ];
        for body in bodies {
            let source =
                format!("#define N {words}\nkernel void k(global int *o) {{ int l = get_local_id(0); {body} }}");
            let (queue, k, out) =
                (context.queue(), kernel(&context, &source), Buffer::<i32>::new(&context, 65).unwrap());
            k.set_args((&out,)).unwrap();
            queue.launch(&k, wgcl::NdRange::new([64]).local([64])).unwrap();
            assert!(queue.read(&out).unwrap().into_iter().eq((0..64).rev().chain([0])), "{body}");
        }
    }
}
