//! `FP_CONTRACT OFF`. Each floating-point operator, conversion and function gets operands and gives a result that the
//! driver cannot trace. It then compiles the operation as it does on its own, whatever expression holds it.

use super::Generator;
use crate::ir::{Op, Ty, Value};

impl Generator<'_> {
    /// Isolates a float that an operation takes or gives. Operands of different `position` never look equal.
    pub(super) fn isolated(&mut self, value: Value, position: u8) -> Value {
        if self.b.ty(value).is_float() { self.isolated_number(value, position) } else { value }
    }

    /// The same for an operand that may be an integer.
    pub(super) fn isolated_number(&mut self, value: Value, position: u8) -> Value {
        let applies = self.isolates_floats && !matches!(self.b.ty(value), Ty::Bool | Ty::Ptr);
        if applies { self.b.unary(Op::Isolate(position), value) } else { value }
    }
}
