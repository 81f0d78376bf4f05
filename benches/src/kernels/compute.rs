//! Kernels whose speed is set mostly by arithmetic.

use std::f64::consts::TAU;

use super::{Job, bytes, floats};
use crate::Scale;
use crate::rig::Arg::{Buffer, Local, Word};

const HASHES: &str = include_str!("../../kernels/hash.cl");
const MATHS: &str = include_str!("../../kernels/maths.cl");

fn product(kernel: &'static str, n: usize) -> Job {
    let (a, b) = (floats(n * n, 1), floats(n * n, 2));
    Job::new(include_str!("../../kernels/sgemm.cl"))
        .input(&a)
        .input(&b)
        .launch(kernel, &[Word(n)], &[n, n], &[16, 16])
        .float_output(n * n, 1e-4, move |i| (0..n).map(|k| f64::from(a[i - i % n + k] * b[k * n + i % n])).sum())
}

pub fn sgemm(scale: Scale) -> Job {
    product("sgemm", scale.pick(256, 2048))
}

pub fn naive_sgemm(scale: Scale) -> Job {
    product("naive_sgemm", scale.pick(256, 2048))
}

pub fn nbody(scale: Scale) -> Job {
    let n = scale.pick(2048, 1 << 16);
    let bodies = floats(n * 4, 1);
    Job::new(include_str!("../../kernels/nbody.cl"))
        .input(&bodies)
        .launch("accelerate", &[Local(256 * 16), Word(n)], &[n], &[256])
        .output(n, move |i, found: [f32; 4]| {
            let mut total = [0.0; 3];
            for other in bodies.chunks(4) {
                let apart: [f64; 3] = std::array::from_fn(|axis| (other[axis] - bodies[i * 4 + axis]).into());
                let pull = f64::from(other[3]) * (apart.iter().map(|d| d * d).sum::<f64>() + 0.01).powf(-1.5);
                (0..3).for_each(|axis| total[axis] += apart[axis] * pull);
            }
            (0..3).all(|axis| (f64::from(found[axis]) - total[axis]).abs() < 1e-4 * n as f64)
        })
}

pub fn fft(scale: Scale) -> Job {
    const POINTS: usize = 512;
    let n = POINTS * scale.pick(128, 1 << 15);
    let signal = floats(n * 2, 1);
    Job::new(include_str!("../../kernels/fft.cl"))
        .input(&signal)
        .launch("fft", &[], &[n / 2], &[POINTS / 2])
        .float_output(n * 2, 1e-3, move |i| {
            let (frequency, block) = (i / 2 % POINTS, &signal[i - i % (2 * POINTS)..][..2 * POINTS]);
            let term = |(time, point): (usize, &[f32])| {
                let (sin, cos) = (-TAU * (time * frequency) as f64 / POINTS as f64).sin_cos();
                let (real, imaginary) = (f64::from(point[0]), f64::from(point[1]));
                if i % 2 == 0 { real * cos - imaginary * sin } else { real * sin + imaginary * cos }
            };
            block.chunks(2).enumerate().map(term).sum()
        })
}

pub fn large_fft(scale: Scale) -> Job {
    let passes: u32 = scale.pick(7, 11);
    let n = 4usize.pow(passes);
    // Few points are set, so that the host can check a frequency quickly.
    let times: Vec<usize> = (1..=16).map(|i| i * 40_503_101 % n).collect();
    let mut signal = vec![[0f64; 2]; n];
    times.iter().for_each(|&time| signal[time][0] += 1.0);
    let mut job = Job::new(include_str!("../../kernels/large_fft.cl")).input(&signal).input(&signal);
    // The number of passes is odd, so the last fills the output.
    for pass in 0..passes as usize {
        let args = [Buffer(if pass == 0 { 0 } else { 1 + pass % 2 }), Buffer(2 - pass % 2), Word(1 << (2 * pass))];
        job = job.launch_with("pass", &args, &[n / 4], &[256]);
    }
    job.output(2 * n, move |i, found: f64| {
        let angles = times.iter().map(|&time| -TAU * ((time as u64 * (i / 2) as u64) % n as u64) as f64 / n as f64);
        (found - angles.map(if i % 2 == 0 { f64::cos } else { f64::sin }).sum::<f64>()).abs() < 1e-12
    })
}

pub fn taps(scale: Scale) -> Job {
    let (n, count) = (scale.pick(1 << 14, 1 << 22), 127);
    let (signal, weights) = (floats(n + count, 1), floats(count, 2));
    Job::new(include_str!("../../kernels/filter.cl"))
        .input(&signal)
        .input(&weights)
        .launch("taps", &[Word(count)], &[n], &[256])
        .float_output(n, 1e-5, move |i| (0..count).map(|tap| f64::from(weights[tap] * signal[i + tap])).sum())
}

pub fn convolution(scale: Scale) -> Job {
    let (n, radius) = (scale.pick(256, 4096), 3);
    let (side, pitch) = (2 * radius + 1, n + 2 * radius);
    let (image, weights) = (floats(pitch * pitch, 1), floats(side * side, 2));
    Job::new(include_str!("../../kernels/filter.cl"))
        .input(&image)
        .input(&weights)
        .launch("convolve", &[Word(n), Word(radius)], &[n, n], &[16, 16])
        .float_output(n * n, 1e-5, move |i| {
            (0..side * side).map(|w| f64::from(weights[w] * image[(i / n + w / side) * pitch + i % n + w % side])).sum()
        })
}

pub fn hash(scale: Scale) -> Job {
    let (n, rounds) = (scale.pick(1 << 16, 1 << 23), 64);
    let keys: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes(n * 8));
    let mix = |x: u64| {
        let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ x >> 31
    };
    Job::new(HASHES).input(&keys).launch("hash", &[Word(rounds)], &[n], &[256]).output(n, move |i, found: u64| {
        found == (0..rounds as u64).fold(keys[i], |state, round| mix(state.rotate_left(17).wrapping_add(round)))
    })
}

pub fn permute(scale: Scale) -> Job {
    let (n, rounds) = (scale.pick(1 << 16, 1 << 23), 10);
    Job::new(HASHES).launch("permute", &[Word(rounds)], &[n], &[256]).output(n, move |id, found: u32| {
        let mut state: [u32; 16] = std::array::from_fn(|i| (id * 16 + i) as u32);
        for (skew, i) in (0..rounds * 8).map(|quarter| (quarter / 4 % 2, quarter % 4)) {
            let [a, b, c, d] = std::array::from_fn(|row| 4 * row + (i + skew * row) % 4);
            for (sum, term, mixed, turn) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
                state[sum] = state[sum].wrapping_add(state[term]);
                state[mixed] = (state[mixed] ^ state[sum]).rotate_left(turn);
            }
        }
        found == state.iter().fold(0, |digest, word| digest ^ word)
    })
}

pub fn shuffle_bytes(scale: Scale) -> Job {
    let n = scale.pick(1 << 11, 1 << 18);
    Job::new(HASHES).launch("shuffle_bytes", &[], &[n], &[64]).output(n, |key, found: u32| {
        let (mut state, mut j): ([usize; 256], _) = (std::array::from_fn(|i| i), 0);
        for i in 0..256 {
            j = (j + state[i] + (key >> (i % 4 * 8))) % 256;
            state.swap(i, j);
        }
        found == (0..16).fold(0u32, |digest, i| digest.wrapping_mul(31).wrapping_add(state[state[i]] as u32))
    })
}

pub fn waves(scale: Scale) -> Job {
    let (n, count) = (scale.pick(1 << 13, 1 << 21), 128);
    let values = floats(n, 1);
    Job::new(MATHS).input(&values).launch("waves", &[Word(count)], &[n], &[256]).float_output(n, 1e-4, move |i| {
        let angles = || (1..=count).map(|wave| f64::from(values[i] * wave as f32));
        angles().map(f64::cos).sum::<f64>().powi(2) + angles().map(f64::sin).sum::<f64>().powi(2)
    })
}

pub fn transcendental(scale: Scale) -> Job {
    let (n, rounds) = (scale.pick(1 << 15, 1 << 22), 16);
    let values = floats(n, 1);
    Job::new(MATHS).input(&values).launch("transcendental", &[Word(rounds)], &[n], &[256]).float_output(
        n,
        1e-5,
        move |i| {
            let term =
                |x: f64| x.sin() * (-x).exp() + (x + 1.0).ln() * x.cos() + (x + 1.0).powf(0.3) + x.atan() + x.sqrt();
            (0..rounds).map(|round| term(f64::from(values[i]) + round as f64 * 0.25)).sum()
        },
    )
}

pub fn doubles(scale: Scale) -> Job {
    let (n, rounds) = (scale.pick(1 << 15, 1 << 22), 32);
    let values: Vec<f64> = floats(n, 1).into_iter().map(f64::from).collect();
    Job::new(MATHS).input(&values).launch("doubles", &[Word(rounds)], &[n], &[256]).output(n, move |i, found: f64| {
        let (x, mut root, mut sum) = (values[i] + 1.0, values[i] + 1.0, 0.0);
        for round in 0..rounds {
            root = (2.0 * root + x / (root * root)) / 3.0;
            sum += ((root * 0.5 + 0.25) * root + 0.125) * root + (root + round as f64).sqrt();
        }
        (found - sum).abs() < 1e-13 * sum
    })
}

pub fn mandelbrot(scale: Scale) -> Job {
    let (n, most) = (scale.pick(256, 4096), 256);
    Job::new(MATHS).launch("mandelbrot", &[Word(n), Word(most)], &[n, n], &[16, 16]).output(
        n * n,
        move |i, found: u32| {
            let c = ((i % n) as f64 * 3.0 / n as f64 - 2.0, (i / n) as f64 * 3.0 / n as f64 - 1.5);
            let orbit =
                std::iter::successors(Some((0.0, 0.0)), |&(x, y)| Some((x * x - y * y + c.0, 2.0 * x * y + c.1)));
            let turns = orbit.take(most).take_while(|&(x, y)| x * x + y * y < 4.0).count() as u32;
            // Long orbits near the edge depend on rounding.
            found.min(40) == turns.min(40)
        },
    )
}
