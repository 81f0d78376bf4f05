//! The faults of drivers. `passes/quirks` works round them, and `docs/backends.md` says who has which.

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
}

impl Quirks {
    /// A driver with no known fault.
    pub const NONE: Quirks = Quirks {
        nvidia_integers: false,
        wrong_bit_select: false,
        caps_loops: false,
        loses_loop_results: false,
        wrong_sign_extension: false,
    };
}
