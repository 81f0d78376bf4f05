//! Addresses, shared buffers, large buffers and program-scope variables.

use wgcl::{Buffer, Code, Command, Context, Kernel, Pod, Pointer, Program, SharedBuffer, Source, UserEvent, Zeroable};

use crate::{ADD_ONE, assert_fails, context, context_with, kernel, listen};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Node {
    next: Pointer,
    value: u64,
}

const LISTS: &str = "typedef struct node { global struct node *next; ulong value; } node;
kernel void sum(global ulong *total, global node *p) { for (*total = 0; p; p = p->next) *total += p->value++; }
kernel void join(global node *from, global node *to) { from->next = to; }";

fn sum(context: &Context, first: impl wgcl::Argument) -> u64 {
    let (queue, sum, total) = (context.queue(), kernel(context, LISTS), Buffer::<u64>::new(context, 1).unwrap());
    sum.set_args((&total, first)).unwrap();
    queue.launch(&sum, 1).unwrap();
    queue.read(&total).unwrap()[0]
}

/// A list with the values `count` down to 1, each node in an allocation of its own. The head comes last.
fn scattered_list(context: &Context, count: u64, len: usize) -> Vec<SharedBuffer<Node>> {
    let (queue, mut next) = (context.queue(), Pointer::NULL);
    let node = |value| {
        let mut shared = SharedBuffer::<Node>::new(context, len).unwrap();
        queue.write(&shared.buffer().slice(len - 1..).unwrap(), &[Node { next, value }]).unwrap();
        next = shared.pointer(len - 1).unwrap();
        if value == 1 {
            assert_eq!(Pointer::to(&shared.map(&queue).unwrap()[len - 1]), next);
        }
        shared
    };
    (1..=count).map(node).collect()
}

#[test]
fn a_kernel_follows_the_hosts_pointers_through_any_number_of_allocations() {
    // Many small ones, and more large ones than a browser has bindings.
    for (count, len) in [(3000, 1), (40, 20_000)] {
        let context = context_with(|options| options.web_limits(true));
        let mut list = scattered_list(&context, count, len);
        assert_eq!(sum(&context, list.last().unwrap().pointer(len - 1).unwrap()), count * (count + 1) / 2);
        assert_eq!(list[1].map(&context.queue()).unwrap()[len - 1].value, 3);
    }
}

#[test]
fn the_host_follows_a_kernels_pointers() {
    let context = context();
    let (queue, mut nodes) = (context.queue(), SharedBuffer::<Node>::new(&context, 8).unwrap());
    let join = Program::build(&context, LISTS).unwrap().kernel("join").unwrap();
    join.set_args((nodes.pointer(2).unwrap(), nodes.pointer(5).unwrap())).unwrap();
    queue.launch(&join, 1).unwrap();
    let (end, mut map) = (nodes.pointer(8).unwrap(), nodes.map(&queue).unwrap());
    assert_eq!((map.index_of(map[2].next), map.index_of(end), map.index_of(Pointer::NULL)), (Some(5), None, None));
    map[5].value = 7;
    drop(map);
    assert_eq!(sum(&context, nodes.pointer(2).unwrap()), 7);
    assert_fails(nodes.pointer(9), Code::INVALID_VALUE, "8 elements");
}

#[test]
fn a_stored_pointer_outlasts_its_launch_and_a_spill() {
    let context = context_with(|options| options.memory_budget(4096));
    let [a, b] = [1, 2].map(|value| Buffer::from_slice(&context, &[Node { next: Pointer::NULL, value }]).unwrap());
    let (queue, join) = (context.queue(), Program::build(&context, LISTS).unwrap().kernel("join").unwrap());
    join.set_args((&a, &b)).unwrap();
    queue.launch(&join, 1).unwrap();
    queue.enqueue(Command::fill(&Buffer::<u8>::new(&context, 4096).unwrap(), 1u8)).unwrap();
    assert_eq!(sum(&context, &a), 3);
    assert!(context.devices()[0].accounts().spills > 0);
}

#[test]
fn a_waiting_launch_finds_a_pointer_that_a_later_command_stores() {
    let context = context();
    let source = "kernel void follow(global int *global *slot, global int *a) { a[1] = **slot; }
        kernel void store(global int *global *slot, global int *a) { *slot = a; }";
    let (slot, a) =
        (SharedBuffer::<Pointer>::new(&context, 1).unwrap(), Buffer::from_slice(&context, &[7, 0]).unwrap());
    let (program, gate) = (Program::build(&context, source).unwrap(), UserEvent::new(&context));
    let [follow, store] = ["follow", "store"].map(|name| program.kernel(name).unwrap());
    [&follow, &store].iter().for_each(|kernel| kernel.set_args((slot.pointer(0).unwrap(), &a)).unwrap());
    let (waiting, other) = (context.queue(), context.queue());
    waiting.enqueue(Command::launch(&follow, 1).after(std::slice::from_ref(gate.event()))).unwrap();
    other.launch(&store, 1).unwrap();
    other.finish().unwrap();
    gate.complete().unwrap();
    assert_eq!(waiting.read(&a).unwrap(), [7, 7]);
}

#[test]
fn a_freed_or_foreign_pointer_reaches_nothing_and_is_reported() {
    let context = context_with(|options| options.check(true));
    let other = Context::new(context.devices()).unwrap();
    let (heard, mut list, mut foreign) =
        (listen(&context), scattered_list(&context, 3, 1), scattered_list(&other, 1, 1));
    assert_eq!((sum(&context, list[2].pointer(0).unwrap()), heard.lock().unwrap().as_str()), (6, ""));

    let freed = list.remove(0).pointer(0).unwrap();
    assert_eq!(sum(&context, list[1].pointer(0).unwrap()), 4 + 3);
    let said = heard.lock().unwrap().clone();
    assert!(said.contains("stray read in kernel sum") && said.contains(&format!("{:#x}", freed.0 + 8)), "{said}");

    assert_eq!(sum(&context, foreign[0].pointer(0).unwrap()), 0);
    assert_eq!(foreign[0].map(&other.queue()).unwrap()[0].value, 1);
}

#[test]
fn freed_memory_is_reused_only_after_the_commands_that_use_it() {
    let context = context();
    let (queue, gate, _keeps_the_arena) =
        (context.queue(), UserEvent::new(&context), SharedBuffer::<u32>::new(&context, 4));
    let old = SharedBuffer::<u32>::new(&context, 4).unwrap();
    let (address, fill) = (old.pointer(0).unwrap(), Command::fill(old.buffer(), 7u32));
    queue.enqueue(fill.after(std::slice::from_ref(gate.event()))).unwrap();
    drop(old);
    let new = SharedBuffer::<u32>::new(&context, 4).unwrap();
    gate.complete().unwrap();
    assert_eq!(queue.read(new.buffer()).unwrap(), [0; 4]);
    let later: Vec<_> = (0..3).map(|_| (queue.finish(), SharedBuffer::<u32>::new(&context, 4).unwrap()).1).collect();
    let reused = later.iter().find(|it| it.pointer(0).unwrap() == address).expect("the block is reused");
    assert_eq!(queue.read(reused.buffer()).unwrap(), [0; 4]);
}

#[test]
fn a_buffer_may_be_larger_than_a_binding() {
    const EDGE: usize = (128 << 20) / 4;
    let context = context_with(|options| options.web_limits(true));
    assert!(context.devices()[0].info().max_buffer_bytes >= 512 << 20);
    let (queue, x) = (context.queue(), Buffer::<u32>::new(&context, EDGE + 64).unwrap());
    let around = x.slice(EDGE - 4..EDGE + 4).unwrap();
    queue.write(&around, &[0, 1, 2, 3, 4, 5, 6, 7]).unwrap();
    let add_one = kernel(&context, ADD_ONE);
    add_one.set_args((&x,)).unwrap();
    queue.launch(&add_one, wgcl::NdRange::new([4]).offset([EDGE - 2])).unwrap();
    assert_eq!(queue.read(&around).unwrap(), [0, 1, 3, 4, 5, 6, 6, 7]);
    assert_eq!(queue.read(&x.slice(EDGE + 60..).unwrap()).unwrap(), [0; 4]);
}

#[test]
fn more_pages_than_bindings_is_a_clear_error() {
    let context = context_with(|options| options.web_limits(true));
    let (add_one, x) = (kernel(&context, ADD_ONE), Buffer::in_pages(&context, &[0u32; 40], 16).unwrap());
    add_one.set_args((&x,)).unwrap();
    assert_fails(context.queue().launch(&add_one, 40), Code::OUT_OF_RESOURCES, "need 10 bindings");
}

#[test]
fn variables_last_between_launches_and_belong_to_one_program() {
    let context = context();
    let text = "constant int primes[] = {2, 3, 5};
        constant int *chosen;
        extern int launches;
        kernel void choose(global int *out, int i) { chosen = primes + i, launches++; }
        kernel void tell(global int *out, int unused) { out[0] = chosen ? *chosen : 0, out[1] = ++launches; }";
    let objects = [text, "int launches = 10;"]
        .map(|text| Program::compile(&context, Source::new(text).options("-cl-std=CL2.0")).unwrap());
    let [first, second] = [(); 2].map(|()| Program::link(&context, &[&objects[0], &objects[1]], "").unwrap());
    let (queue, out) = (context.queue(), Buffer::<i32>::new(&context, 2).unwrap());
    let run = |kernel: Kernel| {
        kernel.set_args((&out, 2)).unwrap();
        queue.launch(&kernel, 1).unwrap();
        queue.read(&out).unwrap()
    };
    run(first.kernel("choose").unwrap());
    assert_eq!(run(first.kernel("tell").unwrap()), [5, 12]);
    assert_eq!(run(second.kernel("tell").unwrap()), [0, 11]);
}
