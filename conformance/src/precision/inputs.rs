//! The arguments that functions are measured on: edge values, then a seeded sweep.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2, SQRT_2};

use fastrand::Rng;

use super::Format;

/// What a function takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inputs {
    One,
    Two,
    Three,
    /// `y` is an `int`.
    WithInteger,
}

/// The arguments of one call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Args {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub format: Format,
}

/// Values that every function treats specially.
fn special(format: Format) -> Vec<f64> {
    let (least, whole) = (format.least_normal(), libm::ldexp(1.0, format.fraction_bits()));
    let near = [(0.0, 1), (least, -1), (1.0, -1), (1.0, 1), (whole, 1), (whole, -1), (f64::INFINITY, -1)];
    let plain = [0.0, least, 0.5, 1.0, 1.5, 2.0, 3.0, 2.0 * whole, f64::INFINITY, f64::NAN];
    near.map(|(x, places)| format.step(x, places)).into_iter().chain(plain).flat_map(|x| [x, -x]).collect()
}

/// Values where results overflow or algorithms change course.
fn thresholds(format: Format) -> Vec<f64> {
    let top = f64::from(format.max_exponent() + 1);
    let exponents = [top, top + 1.0, top - 2.0, top - 1.0 + f64::from(format.fraction_bits())];
    let limits = exponents.into_iter().flat_map(|e| [e, e * LN_2, e * LOG10_2]);
    let fixed = [0.25, 0.41, 0.5, 0.5625, 0.625, 1.0, SQRT_2, SQRT_2 - 1.0, 1.0 / SQRT_2, 2.0, 4.0, 7.5, 35.04, 171.6];
    // The float and the double that lie closest to a multiple of pi/2.
    let closest = [libm::ldexp(16_367_173.0, 72), libm::ldexp(6_381_956_970_095_103.0, 797)];
    let powers = [13, 16, 20, 30].map(|e| libm::ldexp(1.0, e));
    limits.chain(fixed).chain(closest).chain(powers).flat_map(|x| [x, -x]).map(|x| format.round(x)).collect()
}

fn sweep_value(rng: &mut Rng, format: Format, thresholds: &[f64]) -> f64 {
    let signed = rng.f64_inclusive() * 2.0 - 1.0;
    let nudge = rng.i64(-4096..=4096) >> rng.u32(0..13);
    match rng.u32(0..8) {
        0 | 1 => format.decode(rng.u64(..)),
        2 | 3 => format.round(signed * 2.0),
        4 | 5 => format.round(libm::ldexp(signed, rng.i32(-12..12))),
        6 => format.step(thresholds[rng.usize(..thresholds.len())], nudge),
        _ => {
            let multiple = (signed * libm::ldexp(1.0, rng.i32(1..22))).round();
            format.step(multiple * if rng.bool() { FRAC_PI_2 } else { 0.5 }, nudge >> 6)
        }
    }
}

fn sweep(rng: &mut Rng, inputs: Inputs, format: Format, thresholds: &[f64]) -> [f64; 3] {
    let [x, y, z] = [(); 3].map(|()| sweep_value(rng, format, thresholds));
    // An exponent that takes x anywhere within the range of the format.
    let reaching = (rng.f64_inclusive() * 2.0 - 1.0) * f64::from(format.max_exponent()) / x.abs().log2();
    let nudge = rng.i64(-64..=64) >> rng.u32(0..7);
    match (inputs, rng.u32(0..4)) {
        (Inputs::Two, 0) => [x, format.step(-x, nudge), z],
        (Inputs::Two, 1) => [x.abs(), reaching, z],
        (Inputs::Three, 0 | 1) => [x, y, format.step(-x * y, nudge)],
        (Inputs::WithInteger, 0) => [x, reaching, z],
        _ => [x, y, z],
    }
}

/// Every combination of edge values, and then `samples` others.
pub(super) fn generate(inputs: Inputs, format: Format, samples: usize, seed: u64) -> Vec<Args> {
    let (special, thresholds) = (special(format), thresholds(format));
    let all = special.iter().chain(&thresholds).copied();
    let pairs = || special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y)));
    let edges: Vec<[f64; 3]> = match inputs {
        Inputs::One => all.flat_map(|x| [-1, 0, 1].map(|places| [format.step(x, places), 0.0, 0.0])).collect(),
        Inputs::Two | Inputs::WithInteger => pairs().map(|(x, y)| [x, y, 0.0]).collect(),
        Inputs::Three => pairs().flat_map(|(x, y)| special.iter().map(move |&z| [x, y, z])).collect(),
    };
    let mut rng = Rng::with_seed(seed);
    let swept = (0..samples).map(|_| sweep(&mut rng, inputs, format, &thresholds));
    let largest_integer = format.step(libm::ldexp(1.0, 31), -1).floor();
    let args = |[x, y, z]: [f64; 3]| {
        let y =
            if inputs == Inputs::WithInteger { (y.clamp(-largest_integer, largest_integer) as i32).into() } else { y };
        // A signalling NaN may do anything.
        let [x, y, z] = [x, y, z].map(|value| if value.is_nan() { f64::NAN } else { format.round(value) });
        Args { x, y, z, format }
    };
    edges.into_iter().chain(swept).map(args).collect()
}
