//! The functions that are measured, with their limits and references.

use std::f64::consts::PI;

use super::Format;
use super::big::{self, Big, big, half_turns, pi, power};
use super::inputs::Args;
use super::inputs::Inputs::{self, *};

/// One result of one function.
pub struct Function {
    /// The function's name, with the role of a second result.
    pub name: &'static str,
    /// In terms of `x`, `y`, `z` and `int n = y`, with `T second` and `int whole` to store to.
    pub(super) expression: String,
    pub(super) inputs: Inputs,
    /// The limit in ulp for half, float and double; 0 for correct rounding.
    pub(super) limits: [f64; 3],
    /// The reference for half and float, and for signs and special values.
    pub(super) plain: Plain,
    /// The magnitude of a finite double's reference, unless `plain` rounds correctly.
    pub(super) precise: Option<fn(Args) -> Big>,
}

type Plain = fn(Args) -> f64;

fn exact(name: &'static str, inputs: Inputs, plain: Plain) -> Function {
    let args = match inputs {
        One => "x",
        Two => "x, y",
        Three => "x, y, z",
        WithInteger => "x, n",
    };
    Function { name, expression: format!("{name}({args})"), inputs, limits: [0.0; 3], plain, precise: None }
}

/// The limits are for half, and for the other two.
fn within(
    name: &'static str,
    inputs: Inputs,
    [half, rest]: [u8; 2],
    plain: Plain,
    precise: fn(Args) -> Big,
) -> Function {
    Function { limits: [half, rest, rest].map(f64::from), precise: Some(precise), ..exact(name, inputs, plain) }
}

impl Function {
    fn written(self, expression: &str) -> Function {
        Function { expression: expression.into(), ..self }
    }
}

/// Every function, in the order of the table.
pub fn functions() -> Vec<Function> {
    [arithmetic(), transcendental(), exact_functions()].into_iter().flatten().collect()
}

fn arithmetic() -> Vec<Function> {
    vec![
        exact("x + y", Two, |a| a.x + a.y).written("x + y"),
        exact("x * y", Two, |a| a.x * a.y).written("x * y"),
        Function { limits: [0.0, 2.5, 0.0], ..exact("x / y", Two, |a| a.x / a.y).written("x / y") },
        Function { limits: [0.0, 3.0, 0.0], ..exact("sqrt", One, |a| a.x.sqrt()) },
        exact("fma", Three, |a| match a.format {
            Format::Float => libm::fmaf(a.x as f32, a.y as f32, a.z as f32).into(),
            _ => libm::fma(a.x, a.y, a.z),
        }),
    ]
}

fn transcendental() -> Vec<Function> {
    vec![
        within("acos", One, [2, 4], |a| a.x.acos(), |a| big(a.x).acos()),
        within("acosh", One, [2, 4], |a| if a.x < 1.0 { f64::NAN } else { libm::acosh(a.x) }, |a| big(a.x).acosh()),
        within("acospi", One, [2, 5], |a| a.x.acos() / PI, |a| big(a.x).acos() / pi()),
        within("asin", One, [2, 4], |a| a.x.asin(), |a| big(a.x).asin()),
        within("asinh", One, [2, 4], |a| libm::asinh(a.x), |a| big(a.x).asinh()),
        within("asinpi", One, [2, 5], |a| a.x.asin() / PI, |a| big(a.x).asin() / pi()),
        within("atan", One, [2, 5], |a| a.x.atan(), |a| big(a.x).atan()),
        within("atan2", Two, [2, 6], |a| a.x.atan2(a.y), |a| big::atan2(a.x, a.y)),
        within("atan2pi", Two, [2, 6], |a| a.x.atan2(a.y) / PI, |a| big::atan2(a.x, a.y) / pi()),
        within("atanh", One, [2, 5], |a| libm::atanh(a.x), |a| big(a.x).atanh()),
        within("atanpi", One, [2, 5], |a| a.x.atan() / PI, |a| big(a.x).atan() / pi()),
        within("cbrt", One, [2, 2], |a| a.x.cbrt(), |a| power(a.x, big(1.0) / big(3.0))),
        within("cos", One, [2, 4], |a| a.x.cos(), |a| big(a.x).cos()),
        within("cosh", One, [2, 4], |a| a.x.cosh(), |a| big(a.x).cosh()),
        within("cospi", One, [2, 4], |a| cospi(a.x), |a| half_turns(a.x).cos()),
        within("erf", One, [4, 16], |a| libm::erf(a.x), |a| big::erf(a.x.clamp(-9.0, 9.0))),
        within("erfc", One, [4, 16], |a| libm::erfc(a.x), |a| big::erfc(a.x.max(-9.0))),
        within("exp", One, [2, 3], |a| a.x.exp(), |a| big(a.x).exp()),
        within("exp10", One, [2, 3], |a| 10f64.powf(a.x), |a| power(10.0, big(a.x))),
        within("exp2", One, [2, 3], |a| a.x.exp2(), |a| power(2.0, big(a.x))),
        within("expm1", One, [2, 3], |a| a.x.exp_m1(), |a| big::expm1(a.x.max(-99.0))),
        within("hypot", Two, [2, 4], |a| a.x.hypot(a.y), |a| (big(a.x) * big(a.x) + big(a.y) * big(a.y)).sqrt()),
        // The specification sets lgamma no limit; this one is ours, in ulp of at least 1.
        within("lgamma", One, [2, 64], |a| libm::lgamma(a.x), |a| big::lgamma(a.x)),
        within("log", One, [2, 3], |a| a.x.ln(), |a| big(a.x).ln()),
        within("log10", One, [2, 3], |a| a.x.log10(), |a| big(a.x).ln() / big(10.0).ln()),
        within("log1p", One, [2, 2], |a| a.x.ln_1p(), |a| big::log1p(a.x)),
        within("log2", One, [2, 3], |a| a.x.log2(), |a| big(a.x).ln() / big(2.0).ln()),
        within("pow", Two, [4, 16], |a| libm::pow(a.x, a.y), |a| power(a.x, big(a.y))),
        within("pown", WithInteger, [4, 16], |a| libm::pow(a.x, a.y), |a| power(a.x, big(a.y))),
        within("powr", Two, [4, 16], powr, |a| power(a.x, big(a.y))),
        within("rootn", WithInteger, [4, 16], rootn, |a| power(a.x, big(1.0) / big(a.y))),
        within("rsqrt", One, [1, 2], |a| 1.0 / a.x.sqrt(), |a| big(1.0) / big(a.x).sqrt()),
        within("sin", One, [2, 4], |a| a.x.sin(), |a| big(a.x).sin()),
        within("sincos", One, [2, 4], |a| a.x.sin(), |a| big(a.x).sin()).written("sincos(x, &second)"),
        within("sincos, cosine", One, [2, 4], |a| a.x.cos(), |a| big(a.x).cos()).written("sincos(x, &second), second"),
        within("sinh", One, [2, 4], |a| a.x.sinh(), |a| big(a.x).sinh()),
        within("sinpi", One, [2, 4], |a| sinpi(a.x), |a| half_turns(a.x).sin()),
        within("tan", One, [2, 5], |a| a.x.tan(), |a| big(a.x).tan()),
        within("tanh", One, [2, 5], |a| a.x.tanh(), |a| big(a.x.clamp(-99.0, 99.0)).tanh()),
        within("tanpi", One, [2, 6], |a| sinpi(a.x) / cospi(a.x), |a| half_turns(a.x).tan()),
        within("tgamma", One, [4, 16], |a| libm::tgamma(a.x), |a| big::lgamma(a.x).exp()),
    ]
}

fn exact_functions() -> Vec<Function> {
    vec![
        exact("ceil", One, |a| a.x.ceil()),
        exact("copysign", Two, |a| a.x.copysign(a.y)),
        exact("fabs", One, |a| a.x.abs()),
        exact("fdim", Two, |a| libm::fdim(a.x, a.y)),
        exact("floor", One, |a| a.x.floor()),
        exact("fmax", Two, |a| a.x.max(a.y)),
        exact("fmin", Two, |a| a.x.min(a.y)),
        exact("fmod", Two, |a| libm::fmod(a.x, a.y)),
        exact("fract", One, fract).written("fract(x, &second)"),
        exact("fract, floor", One, |a| a.x.floor()).written("fract(x, &second), second"),
        exact("frexp", One, |a| libm::frexp(a.x).0).written("frexp(x, &whole)"),
        exact("frexp, exponent", One, |a| libm::frexp(a.x).1.into()).written("frexp(x, &whole), whole"),
        exact("ilogb", One, |a| if a.x.is_nan() { f64::INFINITY } else { logb(a.x) }.clamp(-2000.0, 2000.0))
            .written("clamp(ilogb(x), -2000, 2000)"),
        exact("ldexp", WithInteger, |a| libm::ldexp(a.x, a.y as i32)),
        exact("lgamma_r, sign", One, gamma_sign).written("lgamma_r(x, &whole), isfinite(x) ? whole : 0"),
        exact("logb", One, |a| logb(a.x)),
        exact("maxmag", Two, |a| by_magnitude(a, a.x, a.y, a.x.max(a.y))),
        exact("minmag", Two, |a| by_magnitude(a, a.y, a.x, a.x.min(a.y))),
        exact("modf", One, |a| libm::modf(a.x).0).written("modf(x, &second)"),
        exact("modf, whole", One, |a| a.x.trunc()).written("modf(x, &second), second"),
        exact("nextafter", Two, nextafter),
        exact("remainder", Two, |a| libm::remainder(a.x, a.y)),
        exact("remquo", Two, |a| libm::remainder(a.x, a.y)).written("remquo(x, y, &whole)"),
        exact("remquo, quotient", Two, |a| (libm::remquo(a.x, a.y).1 % 128).into())
            .written("remquo(x, y, &whole), whole"),
        exact("rint", One, |a| a.x.round_ties_even()),
        exact("round", One, |a| a.x.round()),
        exact("trunc", One, |a| a.x.trunc()),
    ]
}

fn sinpi(x: f64) -> f64 {
    let whole = x.round_ties_even();
    if x.is_finite() && x == whole {
        return 0f64.copysign(x);
    }
    ((x - whole) * PI).sin() * if whole % 2.0 == 0.0 { 1.0 } else { -1.0 }
}

fn cospi(x: f64) -> f64 {
    sinpi(0.5 - libm::remainder(x, 2.0).abs())
}

fn powr(Args { x, y, .. }: Args) -> f64 {
    if x < 0.0 || (x.ln() * y).is_nan() { f64::NAN } else { libm::pow(x.abs(), y) }
}

fn rootn(Args { x, y, .. }: Args) -> f64 {
    match libm::pow(x.abs(), 1.0 / y) {
        root if y % 2.0 != 0.0 => root.copysign(x),
        _ if y == 0.0 || x < 0.0 => f64::NAN,
        root => root,
    }
}

fn fract(Args { x, format, .. }: Args) -> f64 {
    if x == 0.0 || x.is_infinite() { 0f64.copysign(x) } else { (x - x.floor()).clamp(0.0, format.step(1.0, -1)) }
}

fn logb(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { x.abs().ln() } else { libm::ilogb(x).into() }
}

fn gamma_sign(Args { x, .. }: Args) -> f64 {
    if !x.is_finite() || (x < 0.0 && x == x.floor()) { 0.0 } else { libm::lgamma_r(x).1.into() }
}

fn by_magnitude(Args { x, y, .. }: Args, if_larger: f64, if_smaller: f64, otherwise: f64) -> f64 {
    match x.abs().partial_cmp(&y.abs()) {
        Some(std::cmp::Ordering::Greater) => if_larger,
        Some(std::cmp::Ordering::Less) => if_smaller,
        _ => otherwise,
    }
}

fn nextafter(Args { x, y, format, .. }: Args) -> f64 {
    match x.partial_cmp(&y) {
        None => f64::NAN,
        Some(std::cmp::Ordering::Equal) => y,
        _ if x == 0.0 => format.decode(1).copysign(y),
        Some(order) => format.step(x, if order.is_lt() == (x > 0.0) { 1 } else { -1 }),
    }
}
