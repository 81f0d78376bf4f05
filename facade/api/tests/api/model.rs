//! Random commands on several threads, queues and devices, against plain bytes on the host.
//!
//! `WGCL_MODEL_SECONDS=600 cargo test -p wgcl model` goes on with further seeds for that long.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use wgcl::{Buffer, Code, Command, Context, Event, Kernel, Pointer, Program, Queue, QueueOptions, Reading};
use wgcl::{SharedBuffer, Status, UserEvent};

const SOURCE: &str = "kernel void mix(global uint *to, global const uint *from, uint salt) {
    size_t i = get_global_id(0);
    to[i] = to[i] * 3 + from[i] + salt;
}
kernel void mix_by_address(ulong to, ulong from, uint salt) { mix((global uint *)to, (global uint *)from, salt); }";
const THREADS: u64 = 3;
const STEPS: usize = 120;
const LARGEST: usize = 6000;
/// Room for one launch, and little else.
const BUDGET: u64 = 2 * LARGEST as u64 + 2000;

struct Modelled {
    buffer: Buffer<u8>,
    bytes: Vec<u8>,
    /// The last command that touched it, and its queue.
    last: Option<(Event, usize)>,
}

struct Actor {
    rng: Rng,
    context: Context,
    /// With whether each is in order.
    queues: Vec<(Queue, bool)>,
    mix: Kernel,
    mix_by_address: Kernel,
    buffers: Vec<Modelled>,
    gates: Vec<UserEvent>,
    readings: Vec<(Reading<u8>, Vec<u8>)>,
}

/// A box in a buffer: its grid, origin and size.
type Rect = ([usize; 2], [usize; 3], [usize; 3]);

fn places(([width, height], origin, size): Rect) -> Vec<usize> {
    let rows = (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| (origin[2] + z) * height + origin[1] + y));
    rows.flat_map(|row| (0..size[0]).map(move |x| row * width + origin[0] + x)).collect()
}

impl Actor {
    fn new(program: &Program, seed: u64) -> Self {
        let (mut rng, context) = (Rng::with_seed(seed), program.context().clone());
        let mut queue = |_| {
            let (in_order, device) = (rng.bool(), rng.choice(context.devices()).unwrap());
            let options = QueueOptions::new().out_of_order(!in_order).profiling(rng.bool());
            (Queue::new(&context, device, options).unwrap(), in_order)
        };
        let (queues, mix) = ((0..3).map(&mut queue).collect(), program.kernel("mix").unwrap());
        let mix_by_address = program.kernel("mix_by_address").unwrap();
        let mut actor =
            Self { rng, context, queues, mix, mix_by_address, buffers: vec![], gates: vec![], readings: vec![] };
        actor.buffers = (0..4).map(|_| actor.new_buffer()).collect();
        actor
    }

    fn random_bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.rng.u8(..)).collect()
    }

    fn new_buffer(&mut self) -> Modelled {
        let len = if self.rng.bool() { 4096 } else { self.rng.usize(1024..=LARGEST) };
        let (zeros, data) = (vec![0; len], self.random_bytes(len));
        let (buffer, bytes) = match self.rng.u8(..4) {
            0 => (Buffer::new(&self.context, len), zeros),
            1 => (Buffer::from_slice(&self.context, &data), data),
            2 => (Buffer::in_pages(&self.context, &data, 2048), data),
            _ => (SharedBuffer::new(&self.context, len).map(|shared| shared.buffer().clone()), zeros),
        };
        Modelled { buffer: buffer.unwrap(), bytes, last: None }
    }

    /// A run, or a box with gaps, that fits the smallest buffer.
    fn size(&mut self) -> [usize; 3] {
        match self.rng.bool() {
            true => [self.rng.usize(1..1000), 1, 1],
            false => [self.rng.usize(1..20), self.rng.usize(1..5), self.rng.usize(1..4)],
        }
    }

    fn rect(&mut self, buffer: usize, size: [usize; 3]) -> Rect {
        let len = self.buffers[buffer].bytes.len();
        let grid =
            if size[1..] == [1, 1] { [len, 1] } else { [size[0] + self.rng.usize(..9), size[1] + self.rng.usize(..3)] };
        let room = [grid[0], grid[1], len / (grid[0] * grid[1])];
        (grid, std::array::from_fn(|axis| self.rng.usize(..=room[axis] - size[axis])), size)
    }

    /// What a command must wait for. An in-order queue needs no telling of its own commands.
    fn wait_list(&mut self, queue: usize, touched: [usize; 2]) -> Vec<Event> {
        let last = touched.iter().filter_map(|&buffer| self.buffers[buffer].last.clone());
        let needed = last.filter(|&(_, on)| on != queue || !self.queues[queue].1);
        let mut after: Vec<Event> = needed.map(|(event, _)| event).collect();
        if self.rng.u8(..8) == 0 {
            self.gates.push(UserEvent::new(&self.context));
            after.extend(self.gates.last().map(|gate| gate.event().clone()));
        }
        after
    }

    fn open_gates(&mut self) {
        self.rng.shuffle(&mut self.gates);
        self.gates.drain(..).for_each(|gate| gate.complete().unwrap());
    }

    fn step(&mut self) {
        let (on, to, from) = (self.rng.usize(..3), self.rng.usize(..4), self.rng.usize(..4));
        let (queue, after, size) = (self.queues[on].0.clone(), self.wait_list(on, [to, from]), self.size());
        let (target, source) = (self.rect(to, size), self.rect(from, size));
        let (to_buffer, from_buffer) = (self.buffers[to].buffer.clone(), self.buffers[from].buffer.clone());
        let to_region = to_buffer.rect(target.0, target.1, size).unwrap();
        let from_region = from_buffer.rect(source.0, source.1, size).unwrap();
        let old: Vec<u8> = places(source).into_iter().map(|at| self.buffers[from].bytes[at]).collect();
        let submit = |command: Command| queue.submit(command.after(&after));

        let event = match self.rng.u8(..16) {
            0..3 => {
                let data = self.random_bytes(old.len());
                self.store(to, places(target), &data);
                submit(Command::write(to_region, &data))
            }
            3..6 if to == from && places(target).iter().any(|at| places(source).binary_search(at).is_ok()) => {
                assert_eq!(submit(Command::copy(from_region, to_region)).unwrap_err().code(), Code::MEM_COPY_OVERLAP);
                return;
            }
            3..6 => {
                self.store(to, places(target), &old);
                submit(Command::copy(from_region, to_region))
            }
            6 => {
                let byte = self.rng.u8(..3);
                self.store(to, places(target), &vec![byte; old.len()]);
                submit(Command::fill(to_region, byte))
            }
            7 => {
                let (pattern, start) = (self.random_bytes(32), 32 * self.rng.usize(..8));
                let data = pattern.repeat(self.rng.usize(1..24));
                self.store(to, (start..start + data.len()).collect(), &data);
                let part = to_buffer.slice(start..start + data.len()).unwrap();
                submit(Command::fill(&part, <[u8; 32]>::try_from(pattern).unwrap()))
            }
            8..12 => {
                let (kernel, words) = self.launch(to, from);
                submit(Command::launch(&kernel, words))
            }
            12..14 => {
                // Whole-buffer reads follow launches often enough to be copied ahead.
                let whole = (queue.read_async(&to_buffer, &after), self.buffers[to].bytes.clone());
                let part = (queue.read_async(from_region, &after), old);
                self.readings.extend([whole, part].map(|(reading, bytes)| (reading.unwrap(), bytes)));
                let reads: Vec<Event> = self.readings.iter().rev().take(2).map(|(it, _)| it.event().clone()).collect();
                queue.submit(Command::marker().after(&reads))
            }
            14 => return self.buffers[to] = self.new_buffer(),
            _ => return self.interrupt(&queue, to),
        };
        let event = event.unwrap();
        for buffer in [to, from] {
            self.buffers[buffer].last = Some((event.clone(), on));
        }
    }

    fn store(&mut self, buffer: usize, places: Vec<usize>, data: &[u8]) {
        places.into_iter().zip(data).for_each(|(at, &byte)| self.buffers[buffer].bytes[at] = byte);
    }

    /// Sets a kernel's arguments and does its work on the host. Returns the kernel and the range.
    fn launch(&mut self, to: usize, from: usize) -> (Kernel, usize) {
        let (words, salt) = (64 * self.rng.usize(1..=4), self.rng.u32(..));
        let buffers @ [to_buffer, from_buffer] = [to, from].map(|buffer| &self.buffers[buffer].buffer);
        let last = to_buffer.len().min(from_buffer.len()) / 4 - words;
        let (way, skip) = (self.rng.u8(..16), 4 * self.rng.usize(..=last));
        let (kernel, start) = if way < 3 {
            let [to, from] = buffers.map(|buffer| buffer.memory().address() + skip as u64);
            let kernel = if way == 0 { &self.mix_by_address } else { &self.mix };
            kernel.list_indirect(0, vec![to, from]);
            if way == 0 {
                kernel.set_args((to, from, salt))
            } else {
                kernel.set_args((Pointer(to), Pointer(from), salt))
            }
            .unwrap();
            (kernel.clone(), skip)
        } else {
            self.mix.set_args((to_buffer, from_buffer, salt)).unwrap();
            (self.mix.clone(), 0)
        };
        for at in (start..start + words * 4).step_by(4) {
            let word = |buffer: usize| u32::from_le_bytes(self.buffers[buffer].bytes[at..at + 4].try_into().unwrap());
            let mixed = word(to).wrapping_mul(3).wrapping_add(word(from)).wrapping_add(salt);
            self.buffers[to].bytes[at..at + 4].copy_from_slice(&mixed.to_le_bytes());
        }
        (kernel, words)
    }

    /// Something other than a plain command.
    fn interrupt(&mut self, queue: &Queue, buffer: usize) {
        match self.rng.u8(..5) {
            0 => queue.flush(),
            1 => queue.enqueue(Command::barrier()).unwrap(),
            2 => self.gates.pop().into_iter().for_each(|gate| gate.complete().unwrap()),
            3 => {
                // A command behind a failed event must leave no trace.
                let (gate, side) = (UserEvent::new(&self.context), self.context.queue());
                let fill =
                    Command::fill(&self.buffers[buffer].buffer, 0xEEu8).after(std::slice::from_ref(gate.event()));
                let fill = side.submit(fill).unwrap();
                gate.fail(Code(-99)).unwrap();
                assert!(matches!(fill.status(), Status::Failed(_)));
            }
            _ => {
                self.open_gates();
                self.check(queue, buffer);
            }
        }
    }

    fn check(&self, queue: &Queue, buffer: usize) {
        let Modelled { buffer, bytes, last } = &self.buffers[buffer];
        last.iter().for_each(|(event, _)| event.wait().unwrap());
        assert!(queue.read(buffer).unwrap() == *bytes, "a buffer differs from the model");
    }

    fn play(mut self) {
        (0..STEPS).for_each(|_| self.step());
        self.open_gates();
        (0..self.buffers.len()).for_each(|buffer| self.check(&self.queues[0].0, buffer));
        for (reading, bytes) in self.readings {
            assert!(reading.wait().unwrap() == bytes, "a read differs from the model");
        }
        self.queues.iter().for_each(|(queue, _)| queue.finish().unwrap());
    }
}

fn run(program: &Program, seed: u64) {
    let devices = program.context().devices();
    devices.iter().for_each(|device| device.gpu().fail_allocations([0, 2, 7][seed as usize % 3]));
    let (done, finished) = mpsc::channel();
    for thread in 0..THREADS {
        let (actor, done) = (Actor::new(program, seed * THREADS + thread), done.clone());
        thread::spawn(move || {
            actor.play();
            done.send(()).unwrap();
        });
    }
    drop(done);
    for _ in 0..THREADS {
        finished.recv_timeout(Duration::from_secs(120)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
    for device in devices {
        // Another thread may still be dropping the commands that it retired.
        let deadline = Instant::now() + Duration::from_secs(10);
        while device.accounts().live + device.accounts().in_flight > 0 && Instant::now() < deadline {
            thread::yield_now();
        }
        device.trim();
        let accounts = device.accounts();
        assert_eq!((accounts.live, accounts.pooled, accounts.in_flight), (0, 0, 0), "seed {seed}");
        assert!(accounts.peak <= device.info().memory_bytes, "seed {seed}: {accounts}");
    }
}

#[test]
fn random_commands_agree_with_the_host() {
    let tight = crate::open(|options| options.memory_budget(BUDGET));
    let roomy = crate::open(|options| options.web_limits(true));
    let program = |devices: &[_]| Program::build(&Context::new(devices).unwrap(), SOURCE).unwrap();
    let programs = [
        program(std::slice::from_ref(&tight)),
        program(std::slice::from_ref(&roomy)),
        program(&[tight.clone(), roomy]),
    ];
    let seconds = std::env::var("WGCL_MODEL_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let seeds = (0..).take_while(|&seed| seed < 9 || Instant::now() < end);
    let count = seeds.inspect(|&seed| run(&programs[(seed / 3 % 3) as usize], seed)).count();
    assert!(tight.accounts().spills > 0);
    println!("{count} seeds of {} commands", THREADS as usize * STEPS);
}
