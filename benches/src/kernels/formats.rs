//! Kernels on halves and on filtered images.

use half::f16;

use super::{Job, bytes, floats};
use crate::Scale;
use crate::rig::Arg::{Buffer, Image, Word};
use crate::rig::Texel;

const HALVES: &str = include_str!("../../kernels/halves.cl");
const IMAGES: &str = include_str!("../../kernels/images.cl");

/// Halves between 1/2 and 1.
fn halves(count: usize) -> Vec<u16> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.u16(0x3800..0x3c00)).collect()
}

fn widen(bits: u16) -> f64 {
    f16::from_bits(bits).into()
}

pub fn lattice(scale: Scale) -> Job {
    const PAIRS: [[isize; 3]; 9] =
        [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, -1, 0], [1, 0, -1], [0, 1, -1]];
    let directions: Vec<_> = [[0; 3]].into_iter().chain(PAIRS.iter().flat_map(|&d| [d, d.map(|x| -x)])).collect();
    let side: usize = scale.pick(32, 256);
    let cells = side.pow(3);
    let neighbour = move |cell: usize, direction: [isize; 3]| {
        let along = |axis: u32| (cell / side.pow(axis)).wrapping_add_signed(direction[axis as usize]) % side;
        (along(2) * side + along(1)) * side + along(0)
    };
    let dot = |a: [f64; 3], b: [f64; 3]| (0..3).map(|axis| a[axis] * b[axis]).sum::<f64>();
    let before = halves(19 * cells);
    let job = Job::new(HALVES).input(&before).input(&vec![0u8; cells]);
    job.launch("lattice", &[Word(side)], &[cells], &[64]).output(19 * cells, move |index, found: u16| {
        let (i, cell) = (index / cells, neighbour(index % cells, directions[index / cells]));
        let f = |j: usize| widen(before[j * cells + neighbour(cell, directions[j])]);
        let density: f64 = (0..19).map(f).sum();
        let velocity = [0, 1, 2].map(|axis| (0..19).map(|j| f(j) * directions[j][axis] as f64).sum::<f64>() / density);
        let weight = 1.0 / [3.0, 18.0, 36.0][directions[i].iter().filter(|&&x| x != 0).count()];
        let along = 3.0 * dot(velocity, directions[i].map(|x| x as f64));
        let equilibrium = weight * density * (1.0 + along + 0.5 * along * along - 1.5 * dot(velocity, velocity));
        (widen(found) / (0.25 * f(i) + 0.75 * equilibrium) - 1.0).abs() < 1e-3
    })
}

pub fn gather(scale: Scale) -> Job {
    let (n, table) = (scale.pick(1 << 14, 1 << 22), halves(1 << 15));
    Job::new(HALVES).input(&table).launch("gather", &[Word(table.len() - 1)], &[n], &[256]).float_output(
        n,
        1e-5,
        move |i| {
            let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
            let states = std::iter::successors(Some(i as u32), next).skip(1).take(32);
            states.map(|state| widen(table[(state >> 8) as usize % table.len()])).sum()
        },
    )
}

/// Linear filtering in a cube of `N` dimensions that clamps to its edges.
fn filtered<const N: usize>(side: usize, at: [f64; N], texel: impl Fn(usize) -> f64) -> f64 {
    let corner = |corner: usize| {
        let (mut index, mut weight) = (0, 1.0);
        for axis in (0..N).rev() {
            let (u, is_next) = (at[axis] - 0.5, corner >> axis & 1);
            index = index * side + ((u.floor() + is_next as f64) as usize).min(side - 1);
            weight *= if is_next == 1 { u - u.floor() } else { 1.0 - (u - u.floor()) };
        }
        weight * texel(index)
    };
    (0..1 << N).map(corner).sum()
}

/// Hardware filters with weights of eight bits.
const FILTER_TOLERANCE: f64 = 4e-3;

pub fn zoom_blur(scale: Scale) -> Job {
    let n = scale.pick(128, 4096);
    let picture = bytes(4 * n * n);
    let args = [Image { buffer: 0, texel: Texel::Rgba8, extent: [n, n, 1] }, Buffer(1)];
    let job = Job::new(IMAGES).input(&picture).launch_with("zoom_blur", &args, &[n, n], &[16, 16]);
    job.float_output(n * n, FILTER_TOLERANCE, move |i| {
        let texel = |index: usize| picture[4 * index..][..4].iter().map(|&byte| f64::from(byte) / 255.0).sum();
        let sample = |step: u8| filtered(n, [i % n, i / n].map(|x| x as f64 * (1.0 - f64::from(step) / 256.0)), texel);
        (0..8).map(sample).sum::<f64>() / 32.0
    })
}

pub fn march(scale: Scale) -> Job {
    let side: usize = scale.pick(16, 256);
    let (n, volume) = (4 * side, floats(side.pow(3), 1));
    let args = [Image { buffer: 0, texel: Texel::Float, extent: [side; 3] }, Buffer(1)];
    let job = Job::new(IMAGES).input(&volume).launch_with("march", &args, &[n, n], &[16, 16]);
    job.float_output(n * n, FILTER_TOLERANCE, move |i| {
        let at = |t: f64| [(i % n) as f64 * 0.25 + 0.125 * t, (i / n) as f64 * 0.25 + 0.0625 * t, 0.75 * t];
        (0..128).map(|step| filtered(side, at(step.into()), |index| volume[index].into())).sum::<f64>() / 128.0
    })
}
