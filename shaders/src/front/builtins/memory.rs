//! `vload*`, `vstore*` and asynchronous copies.

use super::convert::{Rounding, float_to_float};
use super::work_item::{items_of, local_linear_id};
use super::{Call, one};
use crate::ir::{Action, Builder, Fences, MemoryAccess, Op, Query, Ty, Unroll, Value, Values};

fn element_at(b: &mut Builder, pointer: Value, index: Value, stride: u32) -> Value {
    let offset = b.binary_with(Op::Mul, index, stride.into());
    b.binary(Op::PtrAdd, pointer, offset)
}

/// The vector that the last two arguments, an index and a pointer, name.
fn place(b: &mut Builder, call: &Call, width: usize, aligned: bool) -> (Value, MemoryAccess) {
    let last = call.args.len() - 1;
    let access = call.access(last);
    let stride = access.align * if aligned { width.next_power_of_two() } else { width } as u32;
    let access = if aligned { MemoryAccess { align: stride, ..access } } else { access };
    (element_at(b, call.arg(last), call.arg(last - 1), stride), access)
}

pub(super) fn load(b: &mut Builder, call: &Call, aligned: bool) -> Values {
    let (pointer, access) = place(b, call, call.result.width(), aligned);
    let lanes = b.load(pointer, access, call.params[1].ty(), call.result.width());
    lanes.into_iter().map(|lane| b.cast(Op::FConvert, call.result.ty(), lane)).collect()
}

pub(super) fn store(b: &mut Builder, call: &Call, aligned: bool, rounding: Rounding) -> Values {
    let (pointer, access) = place(b, call, call.args[0].len(), aligned);
    let lanes: Values = call.args[0].iter().map(|&x| float_to_float(b, x, call.params[2].ty(), rounding)).collect();
    b.store(pointer, access, &lanes);
    Values::new()
}

/// The work-items share a copy out among them at once, so waiting for it is a barrier.
pub(super) fn async_copy(b: &mut Builder, call: &Call) -> Values {
    match call.name {
        "prefetch" => return Values::new(),
        "wait_group_events" => return b.act(Action::Barrier(Fences { local: true, global: true }), &[], &[]),
        _ => {}
    }
    let element = call.params[0];
    let stride = if call.args.len() == 5 { call.arg(3) } else { b.int(Ty::I64, 1) };
    let (first, step) = (local_linear_id(b), items_of(b, Query::LocalSize));
    let (label, index) = b.open_loop(&[first], &[], Unroll::Auto);
    let done = b.binary(Op::ULe, call.arg(2), index[0]);
    b.break_if(done, label, &[]);
    let [to, from] = [0, 1].map(|side| {
        let local = call.access(side).space == crate::ir::Space::Local;
        let index = if local { index[0] } else { b.binary(Op::Mul, index[0], stride) };
        element_at(b, call.arg(side), index, element.bytes())
    });
    let lanes = b.load(from, call.access(1), element.ty(), element.width().next_power_of_two());
    b.store(to, call.access(0), &lanes);
    let next = b.binary(Op::Add, index[0], step);
    b.continue_to(label, &[next]);
    b.close();
    one(b.word(1))
}
