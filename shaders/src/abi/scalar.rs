//! OpenCL C's scalar types.

use self::Scalar::*;
use crate::ir::Ty;

/// A scalar type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

const NAMES: [(Scalar, &str); 12] = [
    (Bool, "bool"),
    (Char, "char"),
    (Uchar, "uchar"),
    (Short, "short"),
    (Ushort, "ushort"),
    (Int, "int"),
    (Uint, "uint"),
    (Long, "long"),
    (Ulong, "ulong"),
    (Half, "half"),
    (Float, "float"),
    (Double, "double"),
];

impl Scalar {
    pub(crate) fn named(name: &str) -> Option<Scalar> {
        NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    pub(crate) fn integer(bytes: u32, signed: bool) -> Scalar {
        [[Uchar, Char], [Ushort, Short], [Uint, Int], [Ulong, Long]][bytes.ilog2() as usize][usize::from(signed)]
    }

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// Its size in memory.
    pub fn bytes(self) -> u32 {
        Ty::from(self).bytes()
    }

    /// Whether it is `half`, `float` or `double`.
    pub fn is_float(self) -> bool {
        Ty::from(self).is_float()
    }

    /// Whether it is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Ty {
        match scalar {
            Bool => Ty::Bool,
            Char | Uchar => Ty::I8,
            Short | Ushort => Ty::I16,
            Int | Uint => Ty::I32,
            Long | Ulong => Ty::I64,
            Half => Ty::F16,
            Float => Ty::F32,
            Double => Ty::F64,
        }
    }
}
