//! A benchmark: memory and the cost of a launch stay flat, however many are enqueued without a wait.
//!
//! Usage: endurance [LAUNCHES]. It compares that many, a million unless told, with a tenth of them.

use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use wgcl::{Buffer, Context, NdRange, Program};

const SOURCE: &str = "kernel void tick(global uint *count, uint by) { if (get_global_id(0) == 0) *count += by; }";

fn main() -> Result<()> {
    let most: u32 =
        std::env::args().nth(1).map_or(Ok(1_000_000), |n| n.parse()).context("usage: endurance [LAUNCHES]")?;
    ensure!(most >= 100, "there must be at least 100 launches");
    let context = Context::on_best_device()?;
    let queue = context.queue();
    let tick = Program::build(&context, SOURCE)?.kernel("tick")?;

    // The microseconds that a launch takes, and the most resident memory meanwhile, in MiB.
    let measure = |launches: u32| -> Result<(f64, f64)> {
        let count = Buffer::<u32>::new(&context, 1)?;
        tick.set_arg(0, &count)?;
        let (start, mut resident) = (Instant::now(), 0);
        for launch in 0..launches {
            tick.set_arg(1, 1u32)?;
            queue.launch(&tick, NdRange::new([64]).local([64]))?;
            if launch % 50_000 == 0 || launch + 1 == launches {
                resident = memory_stats::memory_stats().context("no memory statistics")?.physical_mem.max(resident);
            }
        }
        ensure!(queue.read(&count)? == [launches], "a launch was lost");
        Ok((start.elapsed().as_secs_f64() * 1e6 / f64::from(launches), resident as f64 / f64::from(1 << 20)))
    };

    measure(most / 100)?;
    let (few, many) = (measure(most / 10)?, measure(most)?);
    println!("On {}:", context.devices()[0].info().name);
    for (launches, (micros, mebibytes)) in [(most / 10, few), (most, many)] {
        println!("{launches:>9} launches: {micros:.2} us each, {mebibytes:.1} MiB resident");
    }
    println!("Ten times the launches: {:+.1}% time each, {:+.1} MiB", (many.0 / few.0 - 1.0) * 100.0, many.1 - few.1);
    Ok(())
}
