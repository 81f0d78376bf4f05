//! Numbers of 192 bits, the reference for `double`.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use astro_float_num::{BigFloat, Consts, RoundingMode};

const BITS: usize = 192;
const ANY: RoundingMode = RoundingMode::None;

thread_local! {
    static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().expect("memory for constants"));
}

#[derive(Clone)]
pub(super) struct Big(BigFloat);

pub(super) fn big(x: f64) -> Big {
    let (fraction, exponent) = libm::frexp(x);
    Big(BigFloat::from_f64(fraction, BITS)).scaled(exponent)
}

pub(super) fn pi() -> Big {
    Big(CONSTANTS.with_borrow_mut(|constants| constants.pi(BITS, ANY)))
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Big {
            type Output = Big;
            fn $method(self, other: Big) -> Big {
                Big(BigFloat::$method(&self.0, &other.0, BITS, ANY))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! functions {
    ($($name:ident),*) => {$(
        pub fn $name(self) -> Big {
            Big(CONSTANTS.with_borrow_mut(|constants| self.0.$name(BITS, ANY, constants)))
        }
    )*};
}

impl Big {
    functions!(exp, ln, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh);

    pub fn sqrt(self) -> Big {
        Big(self.0.sqrt(BITS, ANY))
    }

    pub fn abs(self) -> Big {
        Big(self.0.abs())
    }

    /// This times 2^exponent.
    pub fn scaled(mut self, exponent: i32) -> Big {
        if !self.0.is_zero() {
            self.0.set_exponent(self.exponent() + 1 + exponent);
        }
        self
    }

    /// As `ilogb` gives it.
    pub fn exponent(&self) -> i32 {
        self.0.exponent().unwrap_or(0) - 1
    }

    /// The magnitude, to about the precision of `f64`.
    pub fn size(&self) -> f64 {
        match self.0.mantissa_digits() {
            Some([.., top]) => libm::ldexp(*top as f64, self.exponent() + 1 - 8 * size_of_val(top) as i32),
            _ => f64::NAN,
        }
    }
}

/// |x|^y.
pub(super) fn power(x: f64, y: Big) -> Big {
    (big(x.abs()).ln() * y).exp()
}

pub(super) fn expm1(x: f64) -> Big {
    if x.abs() < 1e-25 { big(x) } else { big(x).exp() - big(1.0) }
}

pub(super) fn log1p(x: f64) -> Big {
    if x.abs() < 1e-25 { big(x) } else { (big(x) + big(1.0)).ln() }
}

/// |atan2(y, x)|.
pub(super) fn atan2(y: f64, x: f64) -> Big {
    if x == 0.0 {
        return pi().scaled(-1);
    }
    let angle = (big(y) / big(x)).abs().atan();
    if x < 0.0 { pi() - angle } else { angle }
}

/// An angle with the same sine, cosine and tangent as pi x.
pub(super) fn half_turns(x: f64) -> Big {
    big(x % 2.0) * pi()
}

/// |erf(x)|, by its Taylor series.
pub(super) fn erf(x: f64) -> Big {
    if x.abs() > 4.0 {
        return big(1.0) - erfc(x.abs());
    }
    let (mut term, mut sum) = (big(x), big(x));
    for n in (1..110).map(f64::from) {
        term = term * big(x) * big(x) / big(-n);
        sum = sum + term.clone() / big(2.0 * n + 1.0);
    }
    sum.abs().scaled(1) / pi().sqrt()
}

/// By its continued fraction, where 1 - erf(x) would cancel.
pub(super) fn erfc(x: f64) -> Big {
    if x <= 4.0 {
        return big(1.0) - erf(x) * big(x.signum());
    }
    let fraction = (1..80).rev().fold(big(x), |rest, n| big(x) + big(f64::from(n) / 2.0) / rest);
    (big(-x) * big(x)).exp() / fraction / pi().sqrt()
}

/// log |gamma(x)|, by Stirling's series at a shifted argument.
pub(super) fn lgamma(x: f64) -> Big {
    if x < 0.0 {
        return (pi() / big(x) / half_turns(x).sin()).abs().ln() - lgamma(-x);
    }
    let product = (0..100).fold(big(1.0), |product, n| product * (big(x) + big(n.into())));
    let shifted = big(x) + big(100.0);
    let series = [1188.0, -1680.0, 1260.0, -360.0, 12.0]
        .into_iter()
        .fold(big(0.0), |sum, divisor| sum / shifted.clone() / shifted.clone() + big(1.0) / big(divisor));
    let leading = (shifted.clone() - big(0.5)) * shifted.clone().ln() - shifted.clone();
    leading + pi().scaled(1).ln().scaled(-1) + series / shifted - product.ln()
}
