//! Work-item functions and barriers.

use super::{Call, one};
use crate::ir::{Action, Builder, Fences, Op, Query, Ty, Value, Values};

const LOCAL_FENCE: u64 = 1;
const GLOBAL_AND_IMAGE_FENCES: u64 = 2 | 4;

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let query = match call.name {
        "get_global_id" => Query::GlobalId,
        "get_global_size" => Query::GlobalSize,
        "get_global_offset" => Query::GlobalOffset,
        "get_local_id" => Query::LocalId,
        "get_local_size" => Query::LocalSize,
        "get_enqueued_local_size" => Query::EnqueuedLocalSize,
        "get_group_id" => Query::GroupId,
        "get_num_groups" => Query::Groups,
        "get_work_dim" => return one(query_word(b, Query::Dimensions)),
        "get_local_linear_id" => return one(local_linear_id(b)),
        "get_global_linear_id" => return one(linear_id(b, Query::GlobalId, Query::GlobalSize)),
        name => {
            let flags = b.as_constant(call.arg(0)).unwrap_or(u64::MAX);
            let fences = Fences { local: flags & LOCAL_FENCE != 0, global: flags & GLOBAL_AND_IMAGE_FENCES != 0 };
            let action = if name.ends_with("barrier") { Action::Barrier(fences) } else { Action::Fence(fences) };
            return b.act(action, &[], &[]);
        }
    };
    one(b.work_item(query, call.arg(0)))
}

pub(super) fn query_dimension(b: &mut Builder, query: Query, dimension: u32) -> Value {
    let dimension = b.word(dimension);
    b.work_item(query, dimension)
}

pub(super) fn query_word(b: &mut Builder, query: Query) -> Value {
    let answer = query_dimension(b, query, 0);
    b.cast(Op::Trunc, Ty::I32, answer)
}

fn linear_id(b: &mut Builder, id: Query, size: Query) -> Value {
    let zero = b.int(Ty::I64, 0);
    (0..3).rev().fold(zero, |outer, dimension| {
        let (mut index, size) = (query_dimension(b, id, dimension), query_dimension(b, size, dimension));
        if id == Query::GlobalId {
            let offset = query_dimension(b, Query::GlobalOffset, dimension);
            index = b.binary(Op::Sub, index, offset);
        }
        let start = b.binary(Op::Mul, outer, size);
        b.binary(Op::Add, start, index)
    })
}

pub(super) fn local_linear_id(b: &mut Builder) -> Value {
    linear_id(b, Query::LocalId, Query::LocalSize)
}

/// The number of work-items in a group, by one of the queries of its size.
pub(super) fn items_of(b: &mut Builder, size: Query) -> Value {
    let [x, y, z] = [0, 1, 2].map(|dimension| query_dimension(b, size, dimension));
    let layer = b.binary(Op::Mul, x, y);
    b.binary(Op::Mul, layer, z)
}
