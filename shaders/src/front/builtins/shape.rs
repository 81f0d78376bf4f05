//! The types of built-in functions' arguments, as far as overloading tells them apart.

use std::fmt;

use crate::abi::{Access, ImageKind, Scalar};
use crate::ir::{Space, Ty};

/// An image type's name between `image` and `_t`.
pub(super) fn image_name(kind: ImageKind) -> &'static str {
    ["1d", "1d_buffer", "1d_array", "2d", "2d_array", "3d", "2d_depth", "2d_array_depth"][kind as usize]
}

/// What a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointee {
    /// `void`.
    Void,
    /// A scalar (one lane) or a vector.
    Value(Scalar, u8),
    /// `event_t`.
    Event,
    /// Anything else, such as a struct.
    Other,
}

/// The type of an argument, a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// No result.
    Void,
    /// A scalar (one lane) or a vector. An enum is its underlying integer, and `atomic_int` is `int`.
    Value(Scalar, u8),
    /// A pointer, or an array that decays to one. Qualifiers play no part.
    Pointer(Space, Pointee),
    /// An image: one pointer lane.
    Image(ImageKind, Access),
    /// `sampler_t`: one 32-bit lane of `CLK_*` bits. Integers convert to it.
    Sampler,
    /// `event_t`: one 32-bit lane. Integers convert to it.
    Event,
    /// A struct or union, which no built-in takes.
    Other,
}

impl Shape {
    /// The element type of a value, or of what a pointer points to.
    pub(super) fn element(self) -> Scalar {
        match self {
            Shape::Value(scalar, _) | Shape::Pointer(_, Pointee::Value(scalar, _)) => scalar,
            _ => Scalar::Uint,
        }
    }

    /// That element type in the IR.
    pub(super) fn ty(self) -> Ty {
        self.element().into()
    }

    /// The lanes of a value, or of what a pointer points to.
    pub(super) fn width(self) -> usize {
        match self {
            Shape::Value(_, width) | Shape::Pointer(_, Pointee::Value(_, width)) => width.into(),
            _ => 1,
        }
    }

    /// The size of that value in memory, where three lanes take the room of four.
    pub(super) fn bytes(self) -> u32 {
        self.element().bytes() * self.width().next_power_of_two() as u32
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Shape::Void => f.write_str("void"),
            Shape::Value(scalar, 1) => f.write_str(scalar.name()),
            Shape::Value(scalar, width) => write!(f, "{}{width}", scalar.name()),
            Shape::Pointer(space, pointee) => {
                let pointee = match pointee {
                    Pointee::Void => Shape::Void,
                    Pointee::Value(scalar, width) => Shape::Value(scalar, width),
                    Pointee::Event => Shape::Event,
                    Pointee::Other => Shape::Other,
                };
                write!(f, "__{} {pointee} *", format!("{space:?}").to_lowercase())
            }
            Shape::Image(kind, access) => {
                write!(f, "{} image{}_t", ["read_only", "write_only", "read_write"][access as usize], image_name(kind))
            }
            Shape::Sampler => f.write_str("sampler_t"),
            Shape::Event => f.write_str("event_t"),
            Shape::Other => f.write_str("struct"),
        }
    }
}
