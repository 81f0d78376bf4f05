//! Launches that the runtime reorders, overlaps, hoists before a read, or encodes ahead of time.

use fastrand::Rng;
use wgcl::{Buffer, Command, Context, Kernel, NdRange, Queue};

use crate::{ADD_ONE, context_with, kernel};

const WORDS: usize = 256;
/// Its first group can be slow, so a launch that started too early would see stale words. A loop would give it a report
/// on old lavapipe, and batches with reports are left alone.
const MIX: &str = "#define FIVE(x) x x x x x
kernel void mix(global uint *to, global const uint *from, uint salt, uint is_slow) {
    uint i = get_global_id(0), x = salt;
    if (is_slow && i < 64) { FIVE(FIVE(FIVE(FIVE(x = (x ^ x >> 3) * 5;)))) }
    to[i] = to[i] * 3 + from[255 - i] + x;
}";

/// Buffers, and what they should hold.
struct Machine {
    queue: Queue,
    mix: Kernel,
    buffers: Vec<Buffer<u32>>,
    words: Vec<Vec<u32>>,
}

/// The buffer that is written, the one that is read, the salt, and whether it is slow.
type Launch = (usize, usize, u32, bool);

impl Machine {
    fn new(context: &Context, count: u32) -> Self {
        let words: Vec<Vec<u32>> =
            (0..count).map(|buffer| (0..WORDS as u32).map(|i| i * 7 + buffer).collect()).collect();
        let buffers = words.iter().map(|words| Buffer::from_slice(context, words).unwrap()).collect();
        Self { queue: context.queue(), mix: kernel(context, MIX), buffers, words }
    }

    fn random_launch(&self, rng: &mut Rng) -> Launch {
        let (count, to) = (self.buffers.len(), rng.usize(..self.buffers.len()));
        (to, (to + rng.usize(1..count)) % count, rng.u32(100..1000), rng.u8(..3) == 0)
    }

    fn launch(&mut self, (to, from, salt, is_slow): Launch) {
        self.mix.set_args((&self.buffers[to], &self.buffers[from], salt, u32::from(is_slow))).unwrap();
        self.queue.launch(&self.mix, NdRange::from(WORDS).local([64])).unwrap();
        let slow = (0..625).fold(salt, |x, _| (x ^ x >> 3).wrapping_mul(5));
        for i in 0..WORDS {
            let added = self.words[from][255 - i].wrapping_add(if is_slow && i < 64 { slow } else { salt });
            self.words[to][i] = self.words[to][i].wrapping_mul(3).wrapping_add(added);
        }
    }

    fn check(&self, buffer: usize) {
        assert!(self.queue.read(&self.buffers[buffer]).unwrap() == self.words[buffer], "buffer {buffer} is wrong");
    }

    fn check_all(&self) {
        (0..self.buffers.len()).for_each(|buffer| self.check(buffer));
    }
}

#[test]
fn launches_around_a_read_that_is_awaited_early_keep_their_results() {
    for web_limits in [false, true] {
        let (mut machine, mut rng) =
            (Machine::new(&context_with(|options| options.web_limits(web_limits)), 12), Rng::with_seed(1));
        for step in 0..300 {
            (0..rng.u8(..12)).for_each(|_| machine.launch(machine.random_launch(&mut rng)));
            let read = rng.usize(..12);
            let (reading, expected) =
                (machine.queue.read_async::<u32>(&machine.buffers[read], &[]), machine.words[read].clone());
            for _ in 0..rng.u8(1..16) {
                let launch @ (to, from, ..) = machine.random_launch(&mut rng);
                match rng.u8(..20) {
                    0 => machine.queue.enqueue(Command::copy(&machine.buffers[from], &machine.buffers[to])).unwrap(),
                    1 => machine.queue.write(&machine.buffers[to], &machine.words[from]).unwrap(),
                    _ => {
                        machine.launch(launch);
                        continue;
                    }
                }
                machine.words[to] = machine.words[from].clone();
            }
            assert!(reading.unwrap().wait().unwrap() == expected, "the read of step {step} is wrong");
        }
        machine.check_all();
    }
}

#[test]
fn a_cycle_of_waited_launches_may_change_at_any_point() {
    for web_limits in [false, true] {
        let (mut machine, mut rng) =
            (Machine::new(&context_with(|options| options.web_limits(web_limits)), 4), Rng::with_seed(2));
        for _ in 0..60 {
            let mut cycle: Vec<Launch> = (0..rng.u8(1..=4)).map(|_| machine.random_launch(&mut rng)).collect();
            let (reads, change_at) = (rng.bool(), rng.usize(8..16));
            for turn in 0..20 {
                let place = turn % cycle.len();
                cycle[place].2 += u32::from(turn == change_at);
                machine.launch(cycle[place]);
                if reads { machine.check(cycle[place].0) } else { machine.queue.finish().unwrap() }
            }
        }
        machine.check_all();
    }
}

#[test]
fn a_batch_that_was_encoded_ahead_keeps_no_buffer_alive() {
    let context = context_with(|options| options);
    let device = &context.devices()[0];
    let (queue, mix) = (context.queue(), kernel(&context, MIX));
    let buffers = [(); 2].map(|()| Buffer::<u32>::new(&context, WORDS).unwrap());
    mix.set_args((&buffers[0], &buffers[1], 100u32, 1u32)).unwrap();
    for _ in 0..20 {
        queue.launch(&mix, WORDS).unwrap();
        queue.finish().unwrap();
    }
    let before = device.gpu().driver_buffers();
    drop(buffers);
    device.trim();
    assert_eq!(device.gpu().driver_buffers(), before - 2);
}

/// Such a read leaves its batch without commands, so nothing may be hoisted into that.
#[test]
fn reads_after_a_prefetched_one_wait_for_the_gpu() {
    let context = context_with(|options| options);
    let (queue, add_one) = (context.queue(), kernel(&context, ADD_ONE));
    let [flag, count, other] = [(); 3].map(|()| Buffer::<u32>::new(&context, 1).unwrap());
    let busy = Buffer::<u32>::new(&context, 1 << 20).unwrap();
    let launch = |buffer: &Buffer<u32>| {
        add_one.set_args((buffer,)).unwrap();
        queue.launch(&add_one, buffer.len()).unwrap();
    };
    for step in 1..200 {
        queue.write(&count, &[step]).unwrap();
        [&flag, &busy, &busy].into_iter().for_each(launch);
        queue.flush();
        let reading = queue.read_async::<u32>(&flag, &[]).unwrap();
        if step % 2 == 0 {
            launch(&other);
            assert_eq!(queue.read(&count).unwrap(), [step]);
        } else {
            (0..6).for_each(|_| launch(&other));
        }
        assert_eq!(reading.wait().unwrap(), [step]);
    }
}
