//! The faults of drivers. `passes/quirks` works round them, and `docs/backends.md` says who has which.

bitflags::bitflags! {
    /// A set of operations on one floating-point type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FloatOps: u16 {
        /// Sums and differences.
        const ADD = 1;
        /// Products.
        const MULTIPLY = 1 << 1;
        /// Quotients.
        const DIVIDE = 1 << 2;
        /// Square roots.
        const SQRT = 1 << 3;
        /// Rounding down to a whole number.
        const FLOOR = 1 << 4;
        /// Rounding up.
        const CEIL = 1 << 5;
        /// Rounding toward zero.
        const TRUNC = 1 << 6;
        /// Rounding to the nearest.
        const RINT = 1 << 7;
        /// Comparisons.
        const COMPARE = 1 << 8;
        /// Conversions from `i32`.
        const FROM_INT = 1 << 9;
        /// Conversions from `u32`.
        const FROM_UINT = 1 << 10;
        /// Conversions from `i64` and `u64`.
        const FROM_LONG = 1 << 11;
    }
}

/// What a driver gets wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quirks {
    /// Some integer expressions are wrong, as on NVIDIA's driver.
    pub nvidia_integers: bool,
    /// A choice between two words' bits by a constant mask is wrong under a condition.
    pub wrong_bit_select: bool,
    /// A work-item's loops end silently after 65,535 iterations in all.
    pub caps_loops: bool,
    /// The values of a loop's last iteration are lost when work-items leave it at different times.
    pub loses_loop_results: bool,
    /// `constant < i64(word)` is wrong.
    pub wrong_sign_extension: bool,
    /// A condition that depends only on a uniform buffer takes time exponential in its depth to compile.
    pub traces_uniforms: bool,
    /// These operations on `f32` fall short of OpenCL, so they are done in `double`.
    pub wrong_float: FloatOps,
    /// These operations on `f64` fall short of OpenCL, so they are done in software.
    pub wrong_double: FloatOps,
}

impl Quirks {
    /// A driver with no known fault.
    pub const NONE: Quirks = Quirks {
        nvidia_integers: false,
        wrong_bit_select: false,
        caps_loops: false,
        loses_loop_results: false,
        wrong_sign_extension: false,
        traces_uniforms: false,
        wrong_float: FloatOps::empty(),
        wrong_double: FloatOps::empty(),
    };
}
