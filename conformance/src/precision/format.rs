//! The floating-point formats. Their values are all held as `f64`.

use half::f16;

/// A floating-point type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum Format {
    Half,
    Float,
    Double,
}

impl Format {
    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        ["half", "float", "double"][self as usize]
    }

    pub(super) fn bytes(self) -> usize {
        2 << self as usize
    }

    pub(super) fn fraction_bits(self) -> i32 {
        [10, 23, 52][self as usize]
    }

    pub(super) fn max_exponent(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    pub(super) fn least_normal(self) -> f64 {
        libm::ldexp(1.0, 1 - self.max_exponent())
    }

    /// The exponent of the last place of a number with this exponent.
    pub(super) fn last_place(self, exponent: i32) -> i32 {
        exponent.clamp(1 - self.max_exponent(), self.max_exponent()) - self.fraction_bits()
    }

    /// The bits of the nearest value.
    pub fn encode(self, x: f64) -> u64 {
        match self {
            // Rounding first keeps the conversion from rounding twice by way of `f32`.
            Format::Half => {
                let place = self.last_place(libm::ilogb(x));
                f16::from_f64(libm::ldexp(libm::ldexp(x, -place).round_ties_even(), place)).to_bits().into()
            }
            Format::Float => (x as f32).to_bits().into(),
            Format::Double => x.to_bits(),
        }
    }

    /// The value with these bits.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Format::Half => f16::from_bits(bits as u16).to_f64(),
            Format::Float => f32::from_bits(bits as u32).into(),
            Format::Double => f64::from_bits(bits),
        }
    }

    /// The nearest value.
    pub fn round(self, x: f64) -> f64 {
        self.decode(self.encode(x))
    }

    /// The value so many places further from zero.
    pub fn step(self, x: f64, places: i64) -> f64 {
        self.decode(self.encode(x).wrapping_add_signed(places))
    }
}
