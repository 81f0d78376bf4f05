use std::slice::from_ref;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use wgcl::{Buffer, Code, Command, Queue, QueueOptions, Status, UserEvent};

use crate::{ADD_ONE, assert_fails, context, context_with, kernel};

const TIMEOUT: Duration = Duration::from_secs(60);

#[test]
fn a_callback_comes_unattended_and_may_release_and_enqueue() {
    let context = context();
    let (queue, x) = (context.queue(), Buffer::<u32>::new(&context, 4).unwrap());
    let (sender, receiver) = mpsc::channel();
    let event = queue.submit(Command::fill(&x, 7u32)).unwrap();
    event.on_complete(move |result| sender.send(result.and_then(|()| queue.read(&x))).unwrap());
    drop((event, context));
    assert_eq!(receiver.recv_timeout(TIMEOUT).unwrap().unwrap(), [7; 4]);
}

#[test]
fn events_and_reads_can_be_awaited() {
    let context = context();
    let (queue, x) = (context.queue(), Buffer::<u32>::new(&context, 2).unwrap());
    pollster::block_on(async {
        queue.submit(Command::write(&x, &[4u32, 2])).unwrap().await.unwrap();
        assert_eq!(queue.read_async::<u32>(&x, &[]).unwrap().await.unwrap(), [4, 2]);
    });
}

#[test]
fn an_out_of_order_queue_passes_a_held_command_but_not_a_barrier() {
    let context = context();
    let queue = Queue::new(&context, &context.devices()[0], QueueOptions::new().out_of_order(true)).unwrap();
    let (x, gate) = (Buffer::<u32>::new(&context, 1).unwrap(), UserEvent::new(&context));
    let held = queue.submit(Command::fill(&x, 1u32).after(from_ref(gate.event()))).unwrap();
    queue.write(&x, &[2u32]).unwrap();
    assert_eq!((queue.read(&x).unwrap(), held.status()), (vec![2], Status::Queued));

    queue.enqueue(Command::barrier()).unwrap();
    let behind = queue.read_async::<u32>(&x, &[]).unwrap();
    assert_eq!(behind.event().status(), Status::Queued);
    gate.complete().unwrap();
    assert_eq!(behind.wait().unwrap(), [1]);
    assert_fails(gate.complete(), Code::INVALID_OPERATION, "already set");
}

#[test]
fn failure_passes_down_a_long_chain_and_the_queue_lives_on() {
    let context = context();
    let (queues, gate) = ([context.queue(), context.queue()], UserEvent::new(&context));
    let x = Buffer::<u32>::new(&context, 1).unwrap();
    let mut last = gate.event().clone();
    for link in 0..20_000 {
        last = queues[link % 2].submit(Command::fill(&x, 9u32).after(from_ref(&last))).unwrap();
    }
    gate.fail(Code(-77)).unwrap();
    assert_fails(last.wait(), Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "error -77");
    queues[0].finish().unwrap();
    assert_eq!(queues[0].read(&x).unwrap(), [0]);
}

#[test]
fn a_wait_list_holds_until_its_last_event_and_fails_at_its_first_failure() {
    let context = context();
    let queue = Queue::new(&context, &context.devices()[0], QueueOptions::new().out_of_order(true)).unwrap();
    let gates: Vec<_> = (0..4).map(|_| UserEvent::new(&context)).collect();
    let after = |indices: &[usize]| {
        let events: Vec<_> = indices.iter().map(|&index| gates[index].event().clone()).collect();
        queue.submit(Command::marker().after(&events)).unwrap()
    };
    let (all, failing, last) = (after(&[0, 1, 1, 2]), after(&[2, 3]), after(&[]));
    [1, 0].iter().for_each(|&index| gates[index].complete().unwrap());
    gates[3].fail(Code(-77)).unwrap();
    assert_fails(failing.wait(), Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "error -77");
    assert_eq!((all.status(), last.status()), (Status::Queued, Status::Queued));
    gates[2].complete().unwrap();
    last.wait().unwrap();
    assert_eq!(all.status(), Status::Complete);
}

#[test]
fn no_failure_goes_unseen() {
    let context = context_with(|options| options);
    let (first, second, gpu) = (context.queue(), context.queue(), context.devices()[0].gpu());
    let (x, gate) = (Buffer::<u32>::new(&context, 1).unwrap(), UserEvent::new(&context));
    let cancelled = second.submit(Command::marker().after(from_ref(gate.event()))).unwrap();
    gate.fail(Code(-77)).unwrap();
    gpu.fail_allocations(1);
    let failed = first.submit(Command::fill(&x, 1u32)).unwrap();
    assert_fails(failed.wait(), Code::MEM_OBJECT_ALLOCATION_FAILURE, "could not allocate");
    gpu.fail_allocations(0);

    // This fill has no event and never runs. Hearing of another failure on its queue must not hide that.
    second.enqueue(Command::fill(&x, 2u32).after(from_ref(&failed))).unwrap();
    assert!(cancelled.wait().is_err());
    assert_fails(second.read(&x), Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "could not allocate");
    assert_eq!(second.read(&x).unwrap(), [0]);
}

#[test]
fn enqueueing_never_waits_for_a_user_event() {
    let context = context();
    let (queue, gate, add_one) = (context.queue(), UserEvent::new(&context), kernel(&context, ADD_ONE));
    let x = Buffer::<u32>::new(&context, 1).unwrap();
    add_one.set_args((&x,)).unwrap();
    queue.enqueue(Command::marker().after(from_ref(gate.event()))).unwrap();
    (0..6000).for_each(|_| queue.launch(&add_one, 1).unwrap());
    gate.complete().unwrap();
    assert_eq!(queue.read(&x).unwrap(), [6000]);
}

#[test]
fn profiles_follow_each_other() {
    let context = context();
    let queue = Queue::new(&context, &context.devices()[0], QueueOptions::new().profiling(true)).unwrap();
    let (x, add_one) = (Buffer::<u32>::new(&context, 1 << 16).unwrap(), kernel(&context, ADD_ONE));
    add_one.set_args((&x,)).unwrap();
    let events: Vec<_> = (0..300).map(|_| queue.submit(Command::launch(&add_one, 4096)).unwrap()).collect();
    queue.finish().unwrap();
    let profiles: Vec<_> = events.iter().map(|event| event.profile().unwrap()).collect();
    assert!(profiles.iter().all(|it| 0 < it.queued && it.queued <= it.submitted && it.submitted <= it.started));
    assert!(profiles.iter().flat_map(|it| [it.started, it.ended]).is_sorted());
    assert!(profiles.iter().filter(|it| it.started < it.ended).count() > 150);
    let unprofiled = context.queue().submit(Command::marker()).unwrap();
    assert_fails(unprofiled.profile(), Code::PROFILING_INFO_NOT_AVAILABLE, "profiling");
}

#[test]
fn a_lost_device_fails_its_events_and_wakes_every_waiter() {
    let context = context_with(|options| options);
    let (queue, gate) = (context.queue(), UserEvent::new(&context));
    let x = Buffer::<u32>::new(&context, 1).unwrap();
    let held = queue.submit(Command::fill(&x, 1u32).after(from_ref(gate.event()))).unwrap();
    let (sender, receiver) = mpsc::channel();
    for _ in 0..3 {
        let (held, sender) = (held.clone(), sender.clone());
        thread::spawn(move || sender.send(held.wait()));
    }
    context.devices()[0].gpu().destroy();
    for _ in 0..3 {
        assert_fails(receiver.recv_timeout(TIMEOUT).unwrap(), Code::OUT_OF_RESOURCES, "lost");
    }
    assert_fails(queue.read(&x), Code::OUT_OF_RESOURCES, "lost");
    assert_fails(queue.finish(), Code::OUT_OF_RESOURCES, "lost");
}
