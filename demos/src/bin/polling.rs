//! Starts a task, works on the CPU while polling its event and flushing, then reads the results.
//!
//! Polling alone sees the task complete, and neither the poll nor the flush waits for the GPU.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use wgcl::{Buffer, Command, Context, Program, Status};

const SAMPLES: usize = 120 * 23;
const FRAMES: usize = 500;

type Short2 = [i16; 2];

fn main() -> Result<()> {
    let context = Context::on_best_device()?;
    let queue = context.queue();
    let process = Program::build(&context, include_str!("../../kernels/polling.cl"))?.kernel("process")?;
    let buffer = || Buffer::<Short2>::new(&context, SAMPLES);
    let (frame, sums, differences) = (buffer()?, buffer()?, buffer()?);
    process.set_args((&frame, &sums, &differences, SAMPLES as i32))?;

    let (mut polls, mut reads) = (Vec::new(), Vec::new());
    for number in 0..FRAMES {
        let samples: Vec<Short2> =
            (0..SAMPLES).map(|i| [(i * 7 + number) as i16 % 11 - 5, (i + number) as i16 % 3]).collect();
        queue.write(&frame, &samples)?;
        let task = queue.submit(Command::launch(&process, 1))?;
        loop {
            let start = Instant::now();
            let status = task.status();
            queue.flush();
            polls.push(start.elapsed());
            match status {
                Status::Complete => break,
                Status::Failed(error) => bail!(error),
                _ => work_on_the_cpu(),
            }
        }
        let start = Instant::now();
        let results = (queue.read(&sums)?, queue.read(&differences)?);
        reads.push(start.elapsed());
        ensure!(results == on_the_host(&samples), "frame {number} is wrong");
    }

    println!("{FRAMES} frames correct on {}", context.devices()[0].info().name);
    summarize("poll and flush", polls);
    summarize("both reads", reads);
    Ok(())
}

fn work_on_the_cpu() {
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(20) {
        std::hint::spin_loop();
    }
}

fn on_the_host(samples: &[Short2]) -> (Vec<Short2>, Vec<Short2>) {
    let (mut sum, mut previous) = ([0; 2], [0; 2]);
    let step = |&sample: &Short2| {
        let difference = [sample[0] - previous[0], sample[1] - previous[1]];
        (sum, previous) = ([sum[0] + sample[0], sum[1] + sample[1]], sample);
        (sum, difference)
    };
    samples.iter().map(step).unzip()
}

fn summarize(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, high, worst] = [500, 990, 1000].map(|per_mille| times[(times.len() - 1) * per_mille / 1000]);
    println!("{what}: {} times; median {median:.1?}, 99th percentile {high:.1?}, worst {worst:.1?}", times.len());
}
