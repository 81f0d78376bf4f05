//! Work-item functions, barriers and subgroups.

use super::{Call, one};
use crate::ir::{Action, Builder, Fences, Op, Query, Subgroup, Ty, Value, Values};

const LOCAL_FENCE: u64 = 1;
const GLOBAL_AND_IMAGE_FENCES: u64 = 2 | 4;
const MAX_SUBGROUP_SIZE: u32 = 128;

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let query = match call.name {
        "get_global_id" => Query::GlobalId,
        "get_global_size" => Query::GlobalSize,
        "get_global_offset" => Query::GlobalOffset,
        "get_local_id" => Query::LocalId,
        "get_local_size" | "get_enqueued_local_size" => Query::LocalSize,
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

fn query_dimension(b: &mut Builder, query: Query, dimension: u32) -> Value {
    let dimension = b.word(dimension);
    b.work_item(query, dimension)
}

fn query_word(b: &mut Builder, query: Query) -> Value {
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

/// The number of work-items in a group.
pub(super) fn group_items(b: &mut Builder) -> Value {
    let [x, y, z] = [0, 1, 2].map(|dimension| query_dimension(b, Query::LocalSize, dimension));
    let layer = b.binary(Op::Mul, x, y);
    b.binary(Op::Mul, layer, z)
}

pub(super) fn subgroup(b: &mut Builder, call: &Call) -> Values {
    one(match call.name {
        "get_sub_group_size" => subgroup_size(b),
        "get_max_sub_group_size" => {
            let (width, items) = (query_dimension(b, Query::SubgroupMaxSize, 0), group_items(b));
            let size = b.binary(Op::UMin, width, items);
            b.cast(Op::Trunc, Ty::I32, size)
        }
        "get_num_sub_groups" | "get_enqueued_num_sub_groups" => query_word(b, Query::Subgroups),
        "get_sub_group_id" => query_word(b, Query::SubgroupId),
        "get_sub_group_local_id" => query_word(b, Query::SubgroupLocalId),
        "sub_group_barrier" => return b.act(Action::Subgroup(Subgroup::Barrier), &[], &[]),
        "sub_group_all" | "sub_group_any" => {
            let holds = b.binary_with(Op::Ne, call.arg(0), 0);
            let vote = b.cast(Op::ZExt, Ty::I32, holds);
            subgroup_op(b, Subgroup::Reduce(if call.name == "sub_group_all" { Op::And } else { Op::Or }), vote)
        }
        "sub_group_broadcast" | "sub_group_shuffle" => shuffle(b, call.arg(0), call.arg(1)),
        "sub_group_shuffle_xor" => {
            let lane = query_word(b, Query::SubgroupLocalId);
            let partner = b.binary(Op::Xor, lane, call.arg(1));
            shuffle(b, call.arg(0), partner)
        }
        _ => collective(b, call),
    })
}

fn subgroup_size(b: &mut Builder) -> Value {
    let (width, id, items) =
        (query_dimension(b, Query::SubgroupMaxSize, 0), query_dimension(b, Query::SubgroupId, 0), group_items(b));
    let before = b.binary(Op::Mul, id, width);
    let left = b.binary(Op::Sub, items, before);
    let size = b.binary(Op::UMin, width, left);
    b.cast(Op::Trunc, Ty::I32, size)
}

fn subgroup_op(b: &mut Builder, operation: Subgroup, x: Value) -> Value {
    b.act(Action::Subgroup(operation), &[x], &[b.ty(x)])[0]
}

fn shuffle(b: &mut Builder, x: Value, lane: Value) -> Value {
    let ty = b.ty(x);
    let mut words = if ty == Ty::F16 { b.repack(&[x, x], Ty::I32) } else { b.repack(&[x], Ty::I32) };
    for word in &mut words {
        *word = b.act(Action::Subgroup(Subgroup::Shuffle), &[*word, lane], &[Ty::I32])[0];
    }
    b.repack(&words, ty)[0]
}

/// A reduction or scan.
fn collective(b: &mut Builder, call: &Call) -> Value {
    let (x, ty) = (call.arg(0), call.result.ty());
    let (kind, operation) = call.name.split_at(call.name.len() - 3);
    let top = ty.mask() >> 1;
    let (op, identity) = match (operation, ty.is_float(), call.result.element().is_signed()) {
        ("add", true, _) => (Op::FAdd, b.constant(ty, 0)),
        ("min", true, _) => (Op::FMin, b.float(ty, f64::INFINITY)),
        (_, true, _) => (Op::FMax, b.float(ty, f64::NEG_INFINITY)),
        ("add", ..) => (Op::Add, b.constant(ty, 0)),
        ("min", _, true) => (Op::SMin, b.constant(ty, top)),
        ("min", _, false) => (Op::UMin, b.constant(ty, u64::MAX)),
        (_, _, true) => (Op::SMax, b.constant(ty, !top)),
        (_, _, false) => (Op::UMax, b.constant(ty, 0)),
    };
    let (reduces, exclusive) = (kind.contains("reduce"), kind.contains("exclusive"));
    if ty.bits() == 32 && reduces {
        return subgroup_op(b, Subgroup::Reduce(op), x);
    }
    if ty.bits() == 32 && operation == "add" {
        return subgroup_op(b, if exclusive { Subgroup::ExclusiveAdd } else { Subgroup::InclusiveAdd }, x);
    }
    let lane = query_word(b, Query::SubgroupLocalId);
    let earlier = |b: &mut Builder, x: Value, distance: u32| {
        let first = b.binary_with(Op::ULt, lane, distance.into());
        let source = b.binary_with(Op::Sub, lane, distance.into());
        let source = b.select(first, lane, source);
        let other = shuffle(b, x, source);
        b.select(first, identity, other)
    };
    let scanned = (0..MAX_SUBGROUP_SIZE.ilog2()).fold(x, |x, step| {
        let other = earlier(b, x, 1 << step);
        b.binary(op, other, x)
    });
    if reduces {
        let size = subgroup_size(b);
        let last = b.binary_with(Op::Sub, size, 1);
        shuffle(b, scanned, last)
    } else if exclusive {
        earlier(b, scanned, 1)
    } else {
        scanned
    }
}
