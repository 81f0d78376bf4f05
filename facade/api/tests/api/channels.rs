//! Channels and autorun kernels.

use std::fmt::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wgcl::{Buffer, Code, Command, Context, NdRange, Program, Status, UserEvent};

use crate::{context, context_with, listen};

struct Rig {
    context: Context,
    program: Program,
    messages: Arc<Mutex<String>>,
    printed: Arc<Mutex<String>>,
}

fn rig(source: &str, timeout: Duration) -> Rig {
    let context = context_with(|options| options.deadlock_timeout(timeout));
    let (messages, printed) = (listen(&context), Arc::<Mutex<String>>::default());
    let print_sink = printed.clone();
    context.on_print(move |text| *print_sink.lock().unwrap() += &String::from_utf8_lossy(text));
    Rig { program: Program::build(&context, source).unwrap(), context, messages, printed }
}

impl Rig {
    /// Launches a kernel with one buffer, on a queue of its own.
    fn start(&self, name: &str, range: impl Into<NdRange>, values: &[i32]) -> wgcl::Reading<i32> {
        let (queue, kernel) = (self.context.queue(), self.program.kernel(name).unwrap());
        let buffer = Buffer::from_slice(&self.context, values).unwrap();
        kernel.set_args((&buffer,)).unwrap();
        queue.launch(&kernel, range).unwrap();
        queue.read_async(&buffer, &[]).unwrap()
    }
}

const LONG: Duration = Duration::from_secs(60);

const RELAY: &str = "channel int in __attribute__((depth(2))), out[2] __attribute__((depth(3)));
    __attribute__((autorun, num_compute_units(1))) kernel void relay() {
        write_channel_intel(out[1], 2 * read_channel_intel(in));
    }
    kernel void send(global int *x) { write_channel_intel(in, x[get_global_id(0)]); }
    kernel void receive(global int *x) { x[get_global_id(0)] = read_channel_intel(out[1]); }";

#[test]
fn work_items_transfer_in_order_and_contents_outlive_launches() {
    let rig = rig(RELAY, LONG);
    assert_eq!(rig.program.kernel_names().collect::<Vec<_>>(), ["send", "receive"]);
    rig.start("send", 3, &[1, 2, 3]).wait().unwrap();
    assert_eq!(rig.start("receive", 2, &[0; 2]).wait().unwrap(), [2, 4]);
    let numbers: Vec<i32> = (4..196).collect();
    let received = rig.start("receive", 193, &[0; 193]);
    rig.start("send", NdRange::new([192]).local([16]), &numbers).wait().unwrap();
    assert_eq!(received.wait().unwrap(), (3..196).map(|n| 2 * n).collect::<Vec<_>>());
    assert!(rig.messages.lock().unwrap().is_empty());
}

#[test]
fn barriers_private_arrays_and_pointers_survive_blocking() {
    let source = "typedef struct { char tag; float3 where; long big; } item;
        channel item items __attribute__((depth(1)));
        kernel void send(global int *x) {
            int table[8];
            for (int i = 0; i < 8; i++) table[(i + x[0]) % 8] = i;
            for (int i = 0, *p = table; i < 16; i++, p = table + i % 8)
                write_channel_altera(items, (item){i, (float3)(*p), (long)i << 40});
        }
        kernel void mirror(global int *x) {
            local int shared[8];
            item got = read_channel_altera(items);
            shared[get_local_id(0)] = 1000 * got.tag + 100 * got.where.z + (got.big >> 40);
            barrier(CLK_LOCAL_MEM_FENCE | CLK_CHANNEL_MEM_FENCE);
            x[get_global_id(0)] = shared[7 - get_local_id(0)];
        }";
    let rig = rig(source, LONG);
    let mirrored = rig.start("mirror", NdRange::new([16]).local([8]), &[0; 16]);
    rig.start("send", 1, &[3]).wait().unwrap();
    let expected: Vec<i32> = (0..16).map(|i| i ^ 7).map(|i| 1001 * i + 100 * ((i + 5) % 8)).collect();
    assert_eq!(mirrored.wait().unwrap(), expected);
}

#[test]
fn long_work_between_transfers_is_no_deadlock() {
    let source = "channel uint result;
        __attribute__((autorun)) kernel void think() {
            uint x = 1;
            for (int i = 0; i < 300000; i++) x = x * 1664525 + 1013904223;
            write_channel_intel(result, x);
            while (1) {}
        }
        kernel void take(global int *x) { *x = read_channel_intel(result); }";
    let expected = (0..300_000).fold(1i32, |x, _| x.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    assert_eq!(rig(source, Duration::ZERO).start("take", 1, &[0]).wait().unwrap(), [expected]);
}

#[test]
fn units_that_poll_or_only_print_go_idle() {
    let source = r#"channel int in[3];
        __attribute__((autorun, num_compute_units(3))) kernel void poller() {
            for (int polls = 0;; polls++) {
                bool valid;
                int got = read_channel_nb_intel(in[get_compute_id(0)], &valid);
                if (valid) printf("unit %d got %d\n", (int)get_compute_id(0), got);
            }
        }
        __attribute__((autorun)) kernel void chatter() { printf("alive\n"); }
        kernel void send(global int *x) { *x = write_channel_nb_intel(in[2], *x); }"#;
    let rig = rig(source, LONG);
    assert_eq!(rig.start("send", 1, &[42]).wait().unwrap(), [1]);
    let mut lengths = std::iter::repeat_with(|| {
        std::thread::sleep(Duration::from_millis(200));
        rig.printed.lock().unwrap().len()
    });
    let mut last = 0;
    assert!(lengths.by_ref().take(50).any(|length| std::mem::replace(&mut last, length) == length), "it never idles");
    let printed = rig.printed.lock().unwrap();
    assert_eq!(printed.matches("unit 2 got 42\n").count(), 1);
    assert!(printed.contains("alive\n"));
}

#[test]
fn a_deadlock_is_reported_and_then_fails() {
    let rig = rig(RELAY, Duration::from_millis(400));
    let error = rig.start("send", 20, &[7; 20]).wait().unwrap_err();
    assert_eq!(error.code(), Code::OUT_OF_RESOURCES);
    let report = rig.messages.lock().unwrap().lines().next().unwrap().to_owned();
    for part in [
        "deadlock: the host waits",
        "kernel send waits to write to channel in, which is full (depth 2), at ",
        ":5; kernel relay (autorun) waits to write to channel out[1], which is full (depth 3), at ",
    ] {
        assert!(report.contains(part), "{report}");
    }
    // What was in the channels is still there.
    assert_eq!(rig.start("receive", 6, &[0; 6]).wait().unwrap(), [14; 6]);
}

#[test]
fn finishing_or_polling_a_deadlocked_queue_fails_too() {
    let rig = rig(RELAY, Duration::from_millis(50));
    let (queue, receive) = (rig.context.queue(), rig.program.kernel("receive").unwrap());
    let buffer = Buffer::<i32>::new(&rig.context, 1).unwrap();
    receive.set_args((&buffer,)).unwrap();
    queue.launch(&receive, 1).unwrap();
    assert!(queue.finish().unwrap_err().to_string().contains("channel out[1], which is empty"));
    let event = queue.submit(Command::launch(&receive, 1)).unwrap();
    while !matches!(event.status(), Status::Failed(_)) {
        assert_ne!(event.status(), Status::Complete);
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_launch_that_could_still_help_is_waited_for() {
    let rig = rig(RELAY, Duration::ZERO);
    let (gate, queue, send) = (UserEvent::new(&rig.context), rig.context.queue(), rig.program.kernel("send").unwrap());
    let buffer = Buffer::from_slice(&rig.context, &[21]).unwrap();
    send.set_args((&buffer,)).unwrap();
    queue.enqueue(Command::launch(&send, 1).after(&[gate.event().clone()])).unwrap();
    let received = rig.start("receive", 1, &[0]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(300));
            gate.complete().unwrap();
        });
        assert_eq!(received.wait().unwrap(), [42]);
    });
    assert!(rig.messages.lock().unwrap().is_empty());
}

#[test]
fn misuse_is_refused_at_build_time() {
    let context = context();
    for (source, message) in [
        ("channel int c[2]; kernel void k() { write_channel_intel(c[2], 1); }", "none is number 2"),
        ("channel int c[2]; kernel void k() { read_channel_intel(c); }", "takes 1 subscripts"),
        ("channel int c; kernel void k(global int *x) { *x = c; }", "can only be read or written"),
        ("channel global int *c;", "carries scalars, vectors or structs"),
        ("channel int c __attribute__((depth(100000000)));", "more than 64 MiB"),
        ("__attribute__((autorun)) kernel void k(int x) {}", "cannot have arguments"),
    ] {
        let log = Program::build(&context, source).unwrap_err().to_string();
        assert!(log.contains(message), "{log}");
    }
    Program::build(&context, "kernel void k(global int *channel) { channel[0] = 1; }").unwrap();
}

/// One node of a random network: each turn it takes an item from every input and gives one to every output.
struct Node {
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    factor: u32,
    polls: bool,
    /// It returns after each turn, and so forgets its state.
    restarts: bool,
}

/// Nodes in an order that channels follow: the first is the source and the last the sink.
fn random_network(random: &mut fastrand::Rng) -> (Vec<Node>, Vec<u32>) {
    let count = random.usize(3..8);
    let node = |_| Node {
        inputs: vec![],
        outputs: vec![],
        factor: random.u32(..) | 1,
        polls: random.bool(),
        restarts: random.bool(),
    };
    let (mut nodes, mut depths): (Vec<Node>, _) = ((0..count).map(node).collect(), Vec::new());
    for at in 0..count - 1 {
        for (from, to) in [(random.usize(..=at), at + 1), (at, random.usize(at + 1..count))] {
            nodes[from].outputs.push(depths.len());
            nodes[to].inputs.push(depths.len());
            depths.push(random.choice([0, 1, 2, 7, 32]).unwrap());
        }
    }
    (nodes, depths)
}

fn source_of(nodes: &[Node], depths: &[u32]) -> String {
    let mut source = String::new();
    for (channel, depth) in depths.iter().enumerate() {
        writeln!(source, "channel uint c{channel} __attribute__((depth({depth})));").unwrap();
    }
    for (at, node) in nodes.iter().enumerate() {
        let mut turn = String::new();
        for input in &node.inputs {
            let read = match node.polls {
                true => format!("bool valid; do got = read_channel_nb_intel(c{input}, &valid); while (!valid);"),
                false => format!("got = read_channel_intel(c{input});"),
            };
            write!(turn, "{{ uint got; {read} x = x * {}u + got; }}", node.factor).unwrap();
        }
        for output in &node.outputs {
            match node.polls {
                true => write!(turn, "while (!write_channel_nb_intel(c{output}, x + {output})) {{}}").unwrap(),
                false => write!(turn, "write_channel_intel(c{output}, x + {output});").unwrap(),
            }
        }
        let host = "(global uint *data, uint n) { for (uint i = 0; i < n; i++) {";
        source += &match (at, node.restarts) {
            (0, _) => format!("kernel void source{host} uint x = data[i]; {turn} }} }}\n"),
            _ if at == nodes.len() - 1 => format!("kernel void sink{host} uint x = 0; {turn} data[i] = x; }} }}\n"),
            (_, true) => format!("__attribute__((autorun)) kernel void n{at}() {{ uint x = 0; {turn} }}\n"),
            (_, false) => {
                format!("__attribute__((autorun)) kernel void n{at}() {{ uint x = 0; for (;;) {{ {turn} }} }}\n")
            }
        };
    }
    source
}

#[test]
fn random_acyclic_networks_agree_with_a_host_model() {
    let contexts = [false, true].map(|web| context_with(|options| options.web_limits(web)));
    for seed in 0..10 {
        let (mut random, context) = (fastrand::Rng::with_seed(seed), &contexts[seed as usize % 2]);
        let (nodes, depths) = random_network(&mut random);
        let program = Program::build(context, source_of(&nodes, &depths).as_str()).unwrap();
        let (mut states, mut wires) = (vec![0u32; nodes.len()], vec![0u32; depths.len()]);
        let mut model = |&given: &u32| {
            for (at, (node, x)) in nodes.iter().zip(&mut states).enumerate() {
                let start = if at == 0 {
                    given
                } else if node.restarts || at == nodes.len() - 1 {
                    0
                } else {
                    *x
                };
                *x = node.inputs.iter().fold(start, |x, &input| x.wrapping_mul(node.factor).wrapping_add(wires[input]));
                node.outputs.iter().for_each(|&output| wires[output] = x.wrapping_add(output as u32));
            }
            states[nodes.len() - 1]
        };
        for _ in 0..3 {
            let given: Vec<u32> = (0..random.usize(1..80)).map(|_| random.u32(..)).collect();
            let mut ends =
                ["source", "sink"].map(|name| (name, context.queue(), Buffer::from_slice(context, &given).unwrap()));
            random.shuffle(&mut ends);
            for (name, queue, buffer) in &ends {
                let kernel = program.kernel(name).unwrap();
                kernel.set_args((buffer, given.len() as u32)).unwrap();
                queue.launch(&kernel, 1).unwrap();
            }
            let (_, queue, results) = ends.iter().find(|end| end.0 == "sink").unwrap();
            assert_eq!(queue.read(results).unwrap(), given.iter().map(&mut model).collect::<Vec<_>>(), "seed {seed}");
        }
    }
}
