use wgcl::{Buffer, Code, Command, Context};

use crate::{ADD_ONE, assert_fails, context, context_with, kernel};

#[test]
fn transfers_larger_than_the_staging_ring_keep_every_byte() {
    let context = context();
    let queue = context.queue();
    let mut data = vec![0u8; (70 << 20) + 3];
    fastrand::Rng::with_seed(1).fill(&mut data);
    let x = Buffer::from_slice(&context, &data).unwrap();
    let (ragged, len) = (x.slice(5..(9 << 20) + 2).unwrap(), (9 << 20) - 3);
    data.copy_within(..len, 5);
    queue.write(&ragged, &data[5..5 + len]).unwrap();
    assert!(queue.read(&x).unwrap() == data);
    assert!(queue.read(&ragged).unwrap() == data[5..5 + len]);

    let (grid, size) = ([4099, 1000], [4001, 990, 3]);
    let mut packed = vec![0u8; size.iter().product()];
    queue.read_into(x.rect(grid, [7, 3, 1], size).unwrap(), &mut packed).unwrap();
    for (row, bytes) in packed.chunks(4001).enumerate() {
        assert!(*bytes == data[((1 + row / 990) * 1000 + 3 + row % 990) * 4099 + 7..][..4001], "row {row}");
    }
}

#[test]
fn a_new_buffer_never_shows_old_data() {
    let first = context_with(|options| options);
    let second = Context::new(first.devices()).unwrap();
    let secret = Buffer::from_slice(&first, &[0xABu8; 1000]).unwrap();
    first.queue().read(&secret).unwrap();
    drop(secret);
    let fresh = Buffer::<u8>::new(&second, 1000).unwrap();
    assert_eq!(second.queue().read(&fresh).unwrap(), [0; 1000]);
    assert_eq!(first.devices()[0].accounts().hits, 1);
}

#[test]
fn the_accounts_agree_with_the_driver() {
    let context = context_with(|options| options);
    let (device, queue, add_one) = (&context.devices()[0], context.queue(), kernel(&context, ADD_ONE));
    let use_some = |count: usize| {
        let buffers: Vec<_> = (1..=count).map(|n| Buffer::<u32>::new(&context, 1024 * n).unwrap()).collect();
        for buffer in &buffers {
            add_one.set_args((buffer,)).unwrap();
            queue.launch(&add_one, 64).unwrap();
        }
        queue.finish().unwrap();
        device.trim();
        buffers
    };
    use_some(1);
    device.trim();
    let before = device.gpu().driver_buffers();
    let buffers = use_some(5);
    assert_eq!((device.accounts().live, device.gpu().driver_buffers()), (15 * 4096, before + 5));
    drop(buffers);
    assert_eq!((device.accounts().live, device.accounts().pooled), (0, 15 * 4096));
    device.trim();
    assert_eq!((device.accounts().pooled, device.gpu().driver_buffers()), (0, before));
}

#[test]
fn only_a_command_that_cannot_fit_fails() {
    let context = context_with(|options| options.memory_budget(10_000));
    let queue = context.queue();
    let [a, b] = [1u8, 2].map(|byte| Buffer::from_slice(&context, &[byte; 6000]).unwrap());
    assert_fails(queue.enqueue(Command::copy(&a, &b)), Code::MEM_OBJECT_ALLOCATION_FAILURE, "12000 bytes");
    assert_fails(Buffer::<u8>::new(&context, 10_001), Code::INVALID_BUFFER_SIZE, "10000");
    assert_eq!((queue.read(&a).unwrap(), queue.read(&b).unwrap()), (vec![1; 6000], vec![2; 6000]));

    context.devices()[0].gpu().fail_allocations(1);
    queue.enqueue(Command::fill(&Buffer::<u8>::new(&context, 50).unwrap(), 1u8)).unwrap();
    assert_fails(queue.finish(), Code::MEM_OBJECT_ALLOCATION_FAILURE, "could not allocate");
    context.devices()[0].gpu().fail_allocations(0);
    assert_eq!(queue.read(&b).unwrap(), [2; 6000]);
}

#[test]
fn a_prefetched_copy_is_never_stale() {
    let context = context();
    let (queue, add_one) = (context.queue(), kernel(&context, ADD_ONE));
    let (x, mut expected) = (Buffer::<u32>::new(&context, 2).unwrap(), 0);
    add_one.set_args((&x,)).unwrap();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..400 {
        match rng.u8(..6) {
            0 | 1 => expected = queue.launch(&add_one, 2).map(|()| expected + 1).unwrap(),
            2 => expected = queue.write(&x, &[100u32; 2]).map(|()| 100).unwrap(),
            3 => queue.finish().unwrap(),
            _ => assert_eq!(queue.read(&x).unwrap(), [expected; 2]),
        }
    }
}

#[test]
fn bad_regions_are_refused_with_their_numbers() {
    let (context, other) = (context(), context());
    let (queue, x) = (context.queue(), Buffer::<u32>::new(&context, 8).unwrap());
    assert_fails(x.slice(4..9), Code::INVALID_VALUE, "20 bytes at offset 16");
    assert_fails(x.rect([4, 2], [0, 0, usize::MAX], [1; 3]), Code::INVALID_VALUE, "beyond");
    assert_fails(queue.write(&x, &[0u32; 7]), Code::INVALID_VALUE, "32 bytes, but the host's has 28");
    assert_fails(queue.enqueue(Command::fill(&x, [0u8; 3])), Code::INVALID_VALUE, "not 3");
    assert_fails(other.queue().read(&x), Code::INVALID_CONTEXT, "another context");
    assert_eq!(queue.read(&x.slice(3..3).unwrap()).unwrap(), []);
}

#[test]
fn opening_a_device_counts_against_neither_the_budget_nor_the_accounts() {
    let context = context_with(|options| options.memory_budget(16));
    let accounts = context.devices()[0].accounts();
    assert_eq!((accounts.peak, accounts.misses), (0, 0));
    assert_eq!(context.queue().read(&Buffer::from_slice(&context, &[7u32; 4]).unwrap()).unwrap(), [7; 4]);
}
