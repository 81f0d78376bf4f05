//! 24 threads each fill two buffers, add them and read the sum, with no wait lists, on out-of-order queues.
//!
//! Every thread keeps its buffers to the end, 7 MiB in all. Run it with `WGCL_MEMORY_BUDGET=4MiB`, or with as little
//! as one launch needs, 300KiB: the pool moves the rest to the host and back.

use std::thread;

use anyhow::{Result, ensure};
use wgcl::{Buffer, Command, Context, Program, Queue, QueueOptions};

const THREADS: i64 = 24;
const ROUNDS: i64 = 20;
const LEN: usize = 12_800;

fn main() -> Result<()> {
    let context = Context::on_best_device()?;
    let program = Program::build(&context, include_str!("../../kernels/add.cl"))?;
    let kept = thread::scope(|scope| {
        let program = &program;
        let threads: Vec<_> = (0..THREADS).map(|number| scope.spawn(move || work(program, number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("no thread panics")).collect::<Result<Vec<_>>>()
    })?;

    let device = &context.devices()[0];
    let (accounts, room) = (device.accounts(), device.info().memory_bytes);
    ensure!(accounts.peak <= room, "the peak of {} bytes is over the device's {room}", accounts.peak);
    println!("{} threads added {ROUNDS} pairs each, correctly, on {}", kept.len(), device.info().name);
    println!("Pool, with room for {room} bytes: {accounts}");
    Ok(())
}

fn work(program: &Program, number: i64) -> Result<[Buffer<i64>; 3]> {
    let context = program.context();
    let queue = Queue::new(context, &context.devices()[0], QueueOptions::new().out_of_order(true).profiling(true))?;
    let add = program.kernel("add")?;
    let [a, b, sum] = [Buffer::new(context, LEN)?, Buffer::new(context, LEN)?, Buffer::new(context, LEN)?];
    add.set_args((&a, &b, &sum))?;

    for round in 0..ROUNDS {
        for (buffer, scale) in [(&a, number << 40), (&b, -round)] {
            let mut mapped = queue.map(buffer)?;
            mapped.iter_mut().zip(0..).for_each(|(element, i)| *element = i * scale);
            mapped.unmap()?;
        }
        let launch = queue.submit(Command::launch(&add, LEN))?;
        let is_right = queue.read(&sum)?.into_iter().eq((0..LEN as i64).map(|i| i * ((number << 40) - round)));
        ensure!(is_right, "thread {number} has a wrong sum in round {round}");
        let profile = launch.profile()?;
        ensure!(profile.queued < profile.ended, "the launch took no time: {profile:?}");
    }
    Ok([a, b, sum])
}
