use std::cmp::Ordering;

use wgcl_conformance::precision::Format;

use crate::{Integer, check_all};

const FORMATS: [(Format, &str); 3] = [(Format::Half, "ushort"), (Format::Float, "uint"), (Format::Double, "ulong")];
const MODES: [&str; 4] = ["_rte", "_rtz", "_rtp", "_rtn"];

#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Real(f64),
}

fn to_integer(x: Number, ty: Integer, mode: usize) -> u64 {
    ty.saturate(match x {
        Number::Whole(x) => x,
        Number::Real(x) => [f64::round_ties_even, f64::trunc, f64::ceil, f64::floor][mode](x) as i128,
    }) as u64
}

fn to_float(x: Number, format: Format, mode: usize) -> f64 {
    let (nearest, order) = match x {
        Number::Whole(x) => {
            let nearest = if format == Format::Float { (x as f32).into() } else { format.round(x as f64) };
            (nearest, (nearest as i128).cmp(&x))
        }
        Number::Real(x) => (format.round(x), format.round(x).partial_cmp(&x).unwrap_or(Ordering::Equal)),
    };
    let outward = if nearest.is_sign_negative() { Ordering::Less } else { Ordering::Greater };
    let wrong = [None, Some(outward), Some(Ordering::Less), Some(Ordering::Greater)][mode];
    if wrong == Some(order) { format.step(nearest, if order == outward { -1 } else { 1 }) } else { nearest }
}

fn check_conversions(prologue: &str, cases: &[(u64, Number)]) {
    let integers: Vec<Integer> = Integer::all().collect();
    let saturated = integers.iter().flat_map(|ty| MODES.map(|mode| format!("convert_{}_sat{mode}(x)", ty.name)));
    let rounded =
        FORMATS.iter().flat_map(|(to, bits)| MODES.map(|mode| format!("as_{bits}(convert_{}{mode}(x))", to.name())));
    let words: Vec<[u64; 3]> = cases.iter().map(|case| [case.0, 0, 0]).collect();
    check_all(prologue, &saturated.chain(rounded).collect::<Vec<_>>(), &words, |case, index, result| {
        let (x, target, mode) = (cases[case].1, index / MODES.len(), index % MODES.len());
        if let Some(&ty) = integers.get(target) {
            return Some(to_integer(x, ty, mode)).filter(|&expected| expected != result);
        }
        let format = FORMATS[target - integers.len()].0;
        let expected = to_float(x, format, mode);
        let both_nan = expected.is_nan() && format.decode(result).is_nan();
        Some(format.encode(expected)).filter(|&expected| expected != result && !both_nan)
    });
}

#[test]
fn integers_convert_in_every_mode() {
    let mut rng = fastrand::Rng::with_seed(2);
    for ty in Integer::all() {
        let cases: Vec<_> = (0..2048).map(|_| ty.random(&mut rng)).map(|x| (x as u64, Number::Whole(x))).collect();
        check_conversions(&format!("{} x = a;", ty.name), &cases);
    }
}

#[test]
fn floats_convert_in_every_mode() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (format, bits) in FORMATS {
        let swept = (0..8192).map(|_| {
            let coarse = f64::from(rng.i32(-4100..4100)) * libm::exp2(rng.i32(-40..60).into());
            format.step(coarse, if coarse == 0.0 { 0 } else { rng.i64(-1..=1) })
        });
        let special = [0.0, -0.0, 0.5, -0.5, 65520.0, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        let values = special.into_iter().chain(swept).map(|x| format.round(x));
        // Denormal floats may flush.
        let values = values.filter(|x| !(*x != 0.0 && x.abs() < f32::MIN_POSITIVE.into()));
        let cases: Vec<_> = values.map(|x| (format.encode(x), Number::Real(x))).collect();
        check_conversions(&format!("{0} x = as_{0}(({bits})a);", format.name()), &cases);
    }
}
