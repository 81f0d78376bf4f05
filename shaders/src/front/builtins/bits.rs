//! Bit fields, and dot products of bytes.

use super::integer::Integers;
use super::{Call, one};
use crate::ir::{Builder, Op, Ty, Value, Values};

pub(super) fn field(b: &mut Builder, call: &Call) -> Values {
    let (ty, last) = (call.result.ty(), call.args.len() - 1);
    let [offset, count] = [last - 1, last].map(|index| b.resize(call.arg(index), ty, false));
    // Shifts count modulo the width, so this one is right for a field that fills it.
    let (spare, is_empty) = (b.negate(count), b.binary_with(Op::Eq, count, 0));
    let (zero, ones) = (b.int(ty, 0), b.int(ty, -1));
    let mask = b.binary(Op::LShr, ones, spare);
    let mask = b.select(is_empty, zero, mask);
    call.map(|[x, inserted, _]| match call.name {
        "bitfield_insert" => {
            let [mask, inserted] = [mask, inserted].map(|bits| b.binary(Op::Shl, bits, offset));
            super::relational::bit_select(b, x, inserted, mask)
        }
        name => {
            let lowered = b.binary(Op::LShr, x, offset);
            let field = b.binary(Op::And, lowered, mask);
            if name == "bitfield_extract_unsigned" {
                return field;
            }
            let raised = b.binary(Op::Shl, field, spare);
            b.binary(Op::AShr, raised, spare)
        }
    })
}

pub(super) fn dot(b: &mut Builder, call: &Call) -> Values {
    // The packed forms end in such as `_us_int`.
    let letters = call.name.split_once("packed_").map(|(_, rest)| rest.as_bytes());
    let is_signed = |side: usize| letters.map_or(call.params[side].element().is_signed(), |it| it[side] == b's');
    let [x, y] =
        [0, 1].map(|side| if letters.is_some() { call.arg(side) } else { b.repack(&call.args[side], Ty::I32)[0] });
    let sum = match (is_signed(0), is_signed(1)) {
        (false, false) => b.binary(Op::UDot4, x, y),
        (true, true) => b.binary(Op::SDot4, x, y),
        (false, true) => mixed_dot(b, x, y),
        (true, false) => mixed_dot(b, y, x),
    };
    let ints = Integers::new(Ty::I32, call.result.element().is_signed());
    one(call.args.get(2).map_or(sum, |accumulator| ints.saturating(b, Op::Add, sum, accumulator[0])))
}

/// A signed byte with its top bit flipped is unsigned, and 128 too large.
fn mixed_dot(b: &mut Builder, unsigned: Value, signed: Value) -> Value {
    let tops = b.word(0x8080_8080);
    let raised = b.binary(Op::Xor, signed, tops);
    let (sum, excess) = (b.binary(Op::UDot4, unsigned, raised), b.binary(Op::UDot4, unsigned, tops));
    b.binary(Op::Sub, sum, excess)
}
