//! How far a result is from the reference, by the specification's rules.

use super::big::big;
use super::inputs::Args;
use super::{Format, Function};

/// The error in ulp. It is infinite for a wrong special value or sign, and 0 for correct rounding where that is asked.
pub(super) fn error(function: &Function, args: Args, result: f64) -> f64 {
    let direct = distance(function, args, result);
    let limit = function.limits[args.format as usize];
    if args.format != Format::Float || (direct <= limit && result != 0.0) {
        return direct;
    }
    // Denormal floats may count as zeros of either sign, in arguments and in results.
    let least = args.format.least_normal();
    let readings = |x: f64| if x != 0.0 && x.abs() < least { vec![x, 0.0, -0.0] } else { vec![x] };
    let mut best = direct;
    for x in readings(args.x) {
        for y in readings(args.y) {
            for z in readings(args.z) {
                let flushed = Args { x, y, z, ..args };
                let reference = (function.plain)(flushed).abs();
                let vanishes = result == 0.0 && reference != 0.0 && reference <= args.format.step(least, limit as i64);
                best = best.min(if vanishes { 0.0 } else { distance(function, flushed, result) });
            }
        }
    }
    best
}

fn distance(function: &Function, args: Args, result: f64) -> f64 {
    let (format, plain) = (args.format, (function.plain)(args));
    let rounded = format.round(plain);
    let same = rounded.to_bits() == result.to_bits() || (plain.is_nan() && result.is_nan());
    let either_zero =
        ["fmin", "fmax", "minmag", "maxmag"].contains(&function.name) && args.x == args.y && plain == result;
    let exact = function.limits[format as usize] == 0.0;
    if either_zero || (same && (exact || !result.is_finite())) {
        return 0.0;
    }
    if result.is_nan() || plain.is_nan() || plain.is_infinite() {
        return f64::INFINITY;
    }
    let crosses_zero = function.name == "lgamma";
    if plain.is_sign_negative() != result.is_sign_negative() && !crosses_zero {
        return f64::INFINITY;
    }
    let least_exponent = if crosses_zero { 0 } else { i32::MIN };
    let overflow = format.max_exponent() + 1;
    let ordinary = [args.x, args.y, plain].iter().all(|value| value.is_finite()) && plain != 0.0 && args.x != 0.0;
    match function.precise.filter(|_| format == Format::Double && ordinary) {
        Some(precise) => {
            let reference = precise(args).abs();
            let place = format.last_place(reference.exponent().max(least_exponent));
            let result = if result.is_finite() { big(result.abs()) } else { big(1.0).scaled(overflow) };
            (result - reference).scaled(-place).size()
        }
        None => {
            let result = if result.is_finite() { result } else { libm::ldexp(result.signum(), overflow) };
            let place = format.last_place(libm::ilogb(plain).max(least_exponent));
            let error = libm::ldexp((result - plain).abs(), -place);
            if exact { error.max(0.5) } else { error }
        }
    }
}
