//! Inverts a matrix with thousands of launches, asking for no event and never waiting between them.
//!
//! Usage: inversion [SIZE] [--sloppy]
//!
//! `--sloppy` adds two mistakes that real programs make: it declares buffers read-only and then writes to them, which
//! works, and it tries a local size that does not divide the range, which is refused with both numbers.

use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use wgcl::{Access, Buffer, Code, Context, NdRange, Program};

fn main() -> Result<()> {
    let (flags, sizes): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word == "--sloppy");
    let sloppy = !flags.is_empty();
    let n: usize = sizes.first().map_or(Ok(512), |size| size.parse()).context("usage: inversion [SIZE] [--sloppy]")?;
    ensure!((2..=4096).contains(&n), "the size must be from 2 to 4096");

    let context = Context::on_best_device()?;
    let (device, queue) = (&context.devices()[0], context.queue());
    let program = Program::build(&context, include_str!("../../kernels/inversion.cl"))?;
    let (ratios, eliminate, scale) =
        (program.kernel("ratios")?, program.kernel("eliminate")?, program.kernel("scale")?);

    // A heavy diagonal makes row exchanges unnecessary.
    let is_diagonal = |cell: usize| f32::from(cell / n == cell % n);
    let original: Vec<f32> = (0..n * n).map(|cell| (cell as f32).sin() + n as f32 * is_diagonal(cell)).collect();
    let identity: Vec<f32> = (0..n * n).map(is_diagonal).collect();
    let access = if sloppy { Access::ReadOnly } else { Access::ReadWrite };

    let invert = || -> Result<Vec<f32>> {
        let matrix = Buffer::from_slice(&context, &original)?.with_access(access);
        let inverse = Buffer::from_slice(&context, &identity)?.with_access(access);
        let ratio = Buffer::<f32>::new(&context, n)?;
        for pivot in 0..n as u32 {
            ratios.set_args((&matrix, &ratio, pivot, n as u32))?;
            queue.launch(&ratios, n)?;
            eliminate.set_args((&matrix, &inverse, &ratio, pivot, n as u32))?;
            queue.launch(&eliminate, [n, n])?;
        }
        scale.set_args((&matrix, &inverse, n as u32))?;
        if sloppy {
            let misfit = (2..).find(|&size| !n.is_multiple_of(size)).unwrap_or(n);
            let refusal = queue.launch(&scale, NdRange::new([n, n]).local([misfit, 1])).err().context("not refused")?;
            ensure!(refusal.code() == Code::INVALID_WORK_GROUP_SIZE, refusal);
            println!("Refused: {refusal}");
        }
        queue.launch(&scale, [n, n])?;
        Ok(queue.read(&inverse)?)
    };

    println!("Inverting a {n} x {n} matrix on {} with {} launches", device.info().name, 2 * n + 1);
    for run in ["First run, with compiling", "Second run"] {
        let start = Instant::now();
        let inverse = invert()?;
        let elapsed = start.elapsed();
        let error = distance_from_identity(&original, &inverse, n);
        ensure!(error < 1e-3, "the product is {error} away from the identity");
        println!("{run}: {elapsed:.1?}; the product is within {error:.1e} of the identity");
    }
    println!("Pool: {}", device.accounts());
    Ok(())
}

fn distance_from_identity(a: &[f32], b: &[f32], n: usize) -> f64 {
    let distances = a.chunks(n).enumerate().flat_map(|(row, factors)| {
        let mut product = vec![0.0; n];
        product[row] = -1.0;
        for (&factor, b_row) in factors.iter().zip(b.chunks(n)) {
            product.iter_mut().zip(b_row).for_each(|(sum, &b)| *sum += f64::from(factor) * f64::from(b));
        }
        product.into_iter().map(f64::abs)
    });
    // Unlike `f64::max`, this order does not pass over a NaN.
    distances.max_by(f64::total_cmp).unwrap_or(0.0)
}
