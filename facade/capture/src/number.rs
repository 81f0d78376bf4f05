//! OpenCL's scalar types, as a case spells them.

use serde::{Deserialize, Serialize};
use wgcl::internal::shaders::Scalar;

macro_rules! numbers {
    ($($name:ident)*) => {
        /// A scalar type.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[allow(missing_docs)]
        pub enum Number {
            $($name,)*
        }

        impl From<Scalar> for Number {
            fn from(scalar: Scalar) -> Self {
                match scalar {
                    $(Scalar::$name => Self::$name,)*
                    Scalar::Bool => Self::Uchar,
                }
            }
        }

        impl From<Number> for Scalar {
            fn from(number: Number) -> Self {
                match number {
                    $(Number::$name => Self::$name,)*
                }
            }
        }
    };
}

numbers!(Char Uchar Short Ushort Int Uint Long Ulong Half Float Double);

impl Number {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        Scalar::from(self).bytes() as usize
    }
}
