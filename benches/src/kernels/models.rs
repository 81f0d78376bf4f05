//! Small models of the kernels that limit the real programs which run slower on wgcl than on a vendor's driver.

use std::array::from_fn;

use super::{Job, floats};
use crate::Scale;
use crate::rig::Arg::{Buffer, Word};

const GOLDEN: u32 = 0x9e37_79b9;

pub fn blowfish(scale: Scale) -> Job {
    let (n, rounds) = scale.pick((12, 1), (6 * 4752, 4));
    let job = Job::new(include_str!("../../kernels/blowfish.cl")).launch("blowfish", &[Word(rounds)], &[n], &[6]);
    job.output(n, move |id, found: u32| {
        let mut boxes: [u32; 1024] = from_fn(|i| GOLDEN.wrapping_mul((id + i) as u32));
        let (mut keys, mut block): ([u32; 18], _) = (from_fn(|i| (id * i) as u32), [0; 2]);
        for _ in 0..rounds {
            keys[0] ^= block[0];
            for i in (0..1024).step_by(2) {
                let mix = |x: u32| {
                    let [a, b, c, d] = from_fn(|byte| boxes[256 * byte + usize::from(x.to_be_bytes()[byte])]);
                    (a.wrapping_add(b) ^ c).wrapping_add(d)
                };
                let [x, y] =
                    keys[1..17].iter().fold([block[0] ^ keys[0], block[1]], |[x, y], key| [y ^ mix(x) ^ key, x]);
                block = [y ^ keys[17], x];
                boxes[i..i + 2].copy_from_slice(&block);
            }
        }
        found == block[0]
    })
}

type Block = [[u32; 4]; 4];

fn salsa(start: Block) -> Block {
    let mut x = start;
    for _ in 0..8 {
        for (row, count) in [(1, 7), (2, 9), (3, 13), (0, 18)] {
            let sum = |lane: usize| x[(row + 3) % 4][lane].wrapping_add(x[(row + 2) % 4][lane]);
            x[row] = from_fn(|lane| x[row][lane] ^ sum(lane).rotate_left(count));
        }
        x = from_fn(|row| from_fn(|lane| x[(4 - row) % 4][(lane + row) % 4]));
    }
    from_fn(|row| from_fn(|lane| x[row][lane].wrapping_add(start[row][lane])))
}

fn mix(state: &mut [Block; 16]) {
    for i in 0..16 {
        state[i] = salsa(from_fn(|row| from_fn(|lane| state[(i + 15) % 16][row][lane] ^ state[i][row][lane])));
    }
}

/// The last of the sixteen tables is checked.
pub fn scrypt_fill(scale: Scale) -> Job {
    let (n, entries) = scale.pick((16, 2), (1056, 256));
    let words = n / 16 * entries * 256;
    let job = (0..15).fold(Job::new(include_str!("../../kernels/scrypt.cl")), |job, _| job.input(&vec![0u32; words]));
    job.launch("fill", &[Word(entries)], &[n], &[8]).output(words, move |index, found: u32| {
        let (id, step) = (index / 256 / entries * 16 + 15, index / 256 % entries);
        let mut state: [Block; 16] = [[[id as u32; 4]; 4]; 16];
        (0..step).for_each(|_| mix(&mut state));
        found == state.as_flattened().as_flattened()[index % 256]
    })
}

pub fn scrypt(scale: Scale) -> Job {
    let (n, entries) = scale.pick((16, 2), (1056, 256));
    let word = |table: usize, index: usize| GOLDEN.wrapping_mul((table + index) as u32);
    let table = |table| Vec::from_iter((0..n / 16 * entries * 256).map(|index| word(table, index)));
    let job = Job::new(include_str!("../../kernels/scrypt.cl"));
    let job = (0..16).map(table).fold(job, |job, table| job.input(&table));
    let job = job.launch("scrypt", &[Word(entries)], &[n], &[8]);
    job.output(n, move |id, found: u32| {
        let mut state: [Block; 16] = [[[id as u32; 4]; 4]; 16];
        for _ in 0..entries {
            let start = (id / 16 * entries + state[15][0][0] as usize % entries) * 256;
            for (index, own) in (start..).zip(state.as_flattened_mut().as_flattened_mut()) {
                *own ^= word(id % 16, index);
            }
            mix(&mut state);
        }
        found == state[15][3][0]
    })
}

/// A step of 29 launches: chains of 6 and of 14 that share only their input, and 9 that follow both.
pub fn short_kernels(scale: Scale) -> Job {
    let (n, turns) = scale.pick((64, 100), (21_440, 1000));
    // The two buffers that each launch reads. It writes the one after its predecessor's.
    let inputs: [[usize; 2]; 29] = from_fn(|launch| match launch {
        6 => [0, 0],
        20.. => [launch, 6],
        _ => [launch, 0],
    });
    let start = Vec::from_iter((0..n as u32).map(|id| id.wrapping_mul(GOLDEN)));
    let job = (0..).zip(inputs).fold(Job::new(include_str!("../../kernels/blend.cl")), |job, (launch, [a, b])| {
        let args = [Buffer(a), Buffer(b), Buffer(launch + 1), Word(turns)];
        job.input(&start).launch_with("blend", &args, &[n], &[64])
    });
    job.output(n, move |id, found: u32| {
        let mut values = vec![start[id]];
        for [a, b] in inputs {
            values.push((0..turns).fold(values[a], |x, _| (x ^ x >> 7).wrapping_mul(5).wrapping_add(values[b])));
        }
        values.last() == Some(&found)
    })
}

pub fn tiles(scale: Scale) -> Job {
    let (warps, count) = scale.pick((4, 10), (792, 20_000));
    let atoms: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&floats(count * 32 * 4, 1));
    let job = Job::new(include_str!("../../kernels/tiles.cl")).input(&atoms);
    job.launch("tiles", &[Word(count)], &[warps * 32], &[32]).float_output(warps * 32, 1e-4, move |id| {
        let push = |own: usize, other: usize| {
            let apart: [f64; 3] = from_fn(|axis| (atoms[other][axis] - atoms[own][axis]).into());
            let (square, charges) = (apart.iter().map(|d| d * d).sum::<f64>(), atoms[own][3] * atoms[other][3]);
            (0.25 - square).max(0.0) * f64::from(charges) / (square + 0.01).sqrt() * (-square).exp() * apart[0]
        };
        let (warp, lane) = (id / 32, id % 32);
        let pairs = (warp * count / warps..(warp + 1) * count / warps).flat_map(|tile| (0..32).map(move |i| (tile, i)));
        pairs.map(|(tile, i)| push(warp * 32 + i, tile * 32 + lane) - push(id, tile * 32 + i)).sum()
    })
}

pub fn product(scale: Scale) -> Job {
    const SIDE: usize = 2048;
    let rows = scale.pick(32, SIDE);
    let (a, b) = (floats(rows * SIDE, 1), floats(SIDE * SIDE, 2));
    let job = Job::new(include_str!("../../kernels/product.cl")).input(&a).input(&b);
    job.launch("product", &[], &[rows * SIDE / 16], &[128]).float_output(rows * SIDE, 1e-4, move |index| {
        (0..SIDE).map(|k| f64::from(a[index / SIDE * SIDE + k] * b[k * SIDE + index % SIDE])).sum()
    })
}
