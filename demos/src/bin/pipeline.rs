//! An FPGA-style pipeline: a loader, four autorun compute units and a consumer, joined by channels.
//!
//! It runs 1,000 rounds of varying length, many too short to give every unit work, and then one long round to measure
//! the items a second.

use std::time::Instant;

use anyhow::{Result, ensure};
use wgcl::{Buffer, Context, Program};

const ROUNDS: usize = 1000;
const LONG_ROUND: usize = 200_000;

fn main() -> Result<()> {
    let context = Context::on_best_device()?;
    context.on_message(|message| eprintln!("{message}"));
    let program = Program::build(&context, include_str!("../../kernels/pipeline.cl"))?;
    let (loader, consumer) = (program.kernel("loader")?, program.kernel("consumer")?);
    // Each needs the other to make progress, so each has a queue of its own.
    let (loading, consuming) = (context.queue(), context.queue());

    let mut totals = [0u32; 4];
    let mut round = |seed: u32, count: usize| -> Result<()> {
        let numbers: Vec<u32> = (0..count as u32).map(|i| (seed + i).wrapping_mul(2_654_435_761)).collect();
        let (input, output) = (Buffer::from_slice(&context, &numbers)?, Buffer::<u32>::new(&context, count)?);
        consumer.set_args((&output, count as u32))?;
        consuming.launch(&consumer, 1)?;
        loader.set_args((&input, count as u32))?;
        loading.launch(&loader, 1)?;
        for (i, (result, number)) in consuming.read(&output)?.into_iter().zip(numbers).enumerate() {
            totals[i % 4] = totals[i % 4].wrapping_add(number);
            ensure!(result == number.wrapping_mul(number) ^ totals[i % 4], "item {i} of round {seed} is wrong");
        }
        Ok(loading.finish()?)
    };

    let start = Instant::now();
    for number in 0..ROUNDS {
        round(number as u32, if number % 3 == 0 { 1 + number % 4 } else { 1 + number * 37 % 600 })?;
    }
    println!("{}", context.devices()[0].info().name);
    println!("{ROUNDS} rounds correct, {:.2} ms each", start.elapsed().as_secs_f64() * 1e3 / ROUNDS as f64);
    let start = Instant::now();
    round(ROUNDS as u32, LONG_ROUND)?;
    println!("{LONG_ROUND} items correct, {:.0} items a second", LONG_ROUND as f64 / start.elapsed().as_secs_f64());
    Ok(())
}
