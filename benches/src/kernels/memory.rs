//! Kernels whose speed is set mostly by memory.

use super::{Job, bytes, floats};
use crate::Scale;
use crate::rig::Arg::{Buffer, Local, Word};

pub fn reduction(scale: Scale) -> Job {
    let (n, groups) = (scale.pick(1 << 20, 1 << 26), scale.pick(16, 2048));
    let values = floats(n, 1);
    Job::new(include_str!("../../kernels/reduction.cl"))
        .input(&values)
        .launch("reduce", &[Local(1024), Word(n)], &[groups * 256], &[256])
        .float_output(groups, 1e-4, move |group| {
            values.chunks(256).skip(group).step_by(groups).flatten().map(|&value| f64::from(value)).sum()
        })
}

pub fn scan(scale: Scale) -> Job {
    let n = scale.pick(1 << 18, 1 << 24);
    let values: Vec<u32> = bytes(n).into_iter().map(u32::from).collect();
    Job::new(include_str!("../../kernels/scan.cl"))
        .input(&values)
        .launch("scan", &[Local(2048)], &[n / 2], &[256])
        .output(n, move |i, sum: u32| sum == values[i - i % 512..i].iter().sum::<u32>())
}

pub fn transpose(scale: Scale) -> Job {
    let n = scale.pick(1024, 8192);
    let values = floats(n * n, 1);
    Job::new(include_str!("../../kernels/transpose.cl"))
        .input(&values)
        .launch("transpose", &[Word(n)], &[n, n], &[16, 16])
        .output(n * n, move |i, value: f32| value == values[i % n * n + i / n])
}

pub fn stencil(scale: Scale) -> Job {
    let n = scale.pick(96, 384);
    let values = floats(n * n * n, 1);
    Job::new(include_str!("../../kernels/stencil.cl"))
        .input(&values)
        .launch("stencil", &[Word(n)], &[n, n, n], &[32, 4, 2])
        .float_output(n * n * n, 1e-5, move |i| {
            let strides = [1, n, n * n];
            if strides.iter().any(|stride| [0, n - 1].contains(&(i / stride % n))) {
                return values[i].into();
            }
            (0.4 * values[i] + 0.1 * strides.iter().map(|stride| values[i - stride] + values[i + stride]).sum::<f32>())
                .into()
        })
}

pub fn histogram(scale: Scale) -> Job {
    let n = scale.pick(1 << 20, 1 << 27);
    let (values, mut bins) = (bytes(n), [0u32; 256]);
    values.iter().for_each(|&value| bins[usize::from(value)] += 1);
    Job::new(include_str!("../../kernels/histogram.cl"))
        .input(&values)
        .launch_with("clear", &[Buffer(1)], &[256], &[256])
        .launch("histogram", &[Word(n)], &[scale.pick(16, 2048) * 256], &[256])
        .output(256, move |bin, count: u32| count == bins[bin])
}

pub fn spmv(scale: Scale) -> Job {
    let rows = scale.pick(1 << 15, 1 << 21);
    let (mut random, mut starts, mut columns) = (fastrand::Rng::with_seed(1), vec![0u32], Vec::new());
    for row in 0..rows {
        let count = random.usize(4..28);
        columns.extend((0..count).map(|_| ((row + random.usize(..2000)) % rows) as u32));
        starts.push(columns.len() as u32);
    }
    let (values, x) = (floats(columns.len(), 2), floats(rows, 3));
    Job::new(include_str!("../../kernels/spmv.cl"))
        .input(&starts)
        .input(&columns)
        .input(&values)
        .input(&x)
        .launch("spmv", &[], &[rows], &[128])
        .float_output(rows, 1e-5, move |row| {
            (starts[row] as usize..starts[row + 1] as usize)
                .map(|k| f64::from(values[k] * x[columns[k] as usize]))
                .sum()
        })
}

pub fn blur(scale: Scale) -> Job {
    let (width, height) = scale.pick((1024, 512), (7680, 4320));
    let pixels = bytes(width * height);
    Job::new(include_str!("../../kernels/filter.cl"))
        .input(&pixels)
        .launch("blur", &[Word(width), Word(height)], &[width, height], &[16, 16])
        .output(width * height, move |i, value: u8| {
            let around = |at: usize, size: usize| [at.saturating_sub(1), at, (at + 1).min(size - 1)];
            let indices = around(i / width, height).map(|y| around(i % width, width).map(|x| y * width + x));
            u32::from(value) == indices.as_flattened().iter().map(|&index| u32::from(pixels[index])).sum::<u32>() / 9
        })
}

pub fn edges(scale: Scale) -> Job {
    let (width, height) = scale.pick((1024, 512), (7680, 4320));
    let pixels = bytes(width * height);
    Job::new(include_str!("../../kernels/filter.cl"))
        .input(&pixels)
        .launch("edges", &[Word(width)], &[width, height], &[256, 1])
        .output(width * height, move |i, value: u8| {
            let left = if i % width > 0 { pixels[i - 1] } else { 0 };
            value == left.abs_diff(if (i + 1) % width > 0 { pixels[i + 1] } else { 0 })
        })
}
