//! The functions of subgroups, and the collective functions of work-groups.

use super::work_item::{items_of, query_dimension, query_word};
use super::{Call, one};
use crate::ir::{Action, Builder, Collective, Op, Query, Scope, Subgroup, Ty, Value, Values};

pub(super) fn emit(b: &mut Builder, call: &Call) -> Values {
    let (scope, name) = match (call.name.strip_prefix("sub_group_"), call.name.strip_prefix("work_group_")) {
        (Some(name), _) => (Scope::Subgroup, name),
        (_, Some(name)) => (Scope::Workgroup, name),
        _ => return one(query(b, call.name)),
    };
    let act = |b: &mut Builder, kind, args: &[Value]| b.act(Action::Collective(kind, scope), args, &[b.ty(args[0])])[0];
    let truth = |b: &mut Builder| {
        let holds = b.binary_with(Op::Ne, call.arg(0), 0);
        b.cast(Op::ZExt, Ty::I32, holds)
    };
    let (kind, x) = match (name, name.rsplit_once('_')) {
        ("barrier", _) => return b.act(Action::Subgroup(Subgroup::Barrier), &[], &[]),
        ("all", _) => (Collective::Reduce(Op::And), truth(b)),
        ("any", _) => (Collective::Reduce(Op::Or), truth(b)),
        (_, Some((stem, operation))) if stem.starts_with("reduce") || stem.starts_with("scan") => {
            let op = combining(operation, call.result.ty(), call.result.element().is_signed());
            let kind = match stem.trim_end_matches("_logical") {
                "reduce" => Collective::Reduce(op),
                "scan_inclusive" => Collective::Inclusive(op),
                _ => Collective::Exclusive(op),
            };
            if stem.ends_with("_logical") {
                let vote = truth(b);
                let outcome = act(b, kind, &[vote]);
                return one(b.binary_with(Op::And, outcome, 1));
            }
            (kind, call.arg(0))
        }
        _ => {
            let source = if scope == Scope::Workgroup { source_item(b, call) } else { source_lane(b, name, call) };
            return call.args[0].iter().map(|&lane| act(b, Collective::Read, &[lane, source])).collect();
        }
    };
    one(act(b, kind, &[x]))
}

fn combining(operation: &str, ty: Ty, signed: bool) -> Op {
    match (operation, ty.is_float(), signed) {
        ("add", true, _) => Op::FAdd,
        ("mul", true, _) => Op::FMul,
        ("min", true, _) => Op::FMin,
        ("max", true, _) => Op::FMax,
        ("add", ..) => Op::Add,
        ("mul", ..) => Op::Mul,
        ("min", _, true) => Op::SMin,
        ("max", _, true) => Op::SMax,
        ("min", ..) => Op::UMin,
        ("max", ..) => Op::UMax,
        ("and", ..) => Op::And,
        ("or", ..) => Op::Or,
        _ => Op::Xor,
    }
}

fn query(b: &mut Builder, name: &str) -> Value {
    let width = query_dimension(b, Query::SubgroupMaxSize, 0);
    let answer = match name {
        "get_sub_group_id" => return query_word(b, Query::SubgroupId),
        "get_sub_group_local_id" => return query_word(b, Query::SubgroupLocalId),
        "get_num_sub_groups" => return query_word(b, Query::Subgroups),
        "get_max_sub_group_size" => {
            let items = items_of(b, Query::EnqueuedLocalSize);
            b.binary(Op::UMin, width, items)
        }
        "get_enqueued_num_sub_groups" => {
            let items = items_of(b, Query::EnqueuedLocalSize);
            let last_item = b.binary_with(Op::Sub, items, 1);
            let last = b.binary(Op::UDiv, last_item, width);
            b.binary_with(Op::Add, last, 1)
        }
        _ => {
            let (id, items) = (query_dimension(b, Query::SubgroupId, 0), items_of(b, Query::LocalSize));
            let before = b.binary(Op::Mul, id, width);
            let left = b.binary(Op::Sub, items, before);
            b.binary(Op::UMin, width, left)
        }
    };
    b.cast(Op::Trunc, Ty::I32, answer)
}

/// The linear id of the work-item that a broadcast names.
fn source_item(b: &mut Builder, call: &Call) -> Value {
    let id = (1..call.args.len()).rev().fold(b.int(Ty::I64, 0), |outer, argument| {
        let size = query_dimension(b, Query::LocalSize, argument as u32 - 1);
        let start = b.binary(Op::Mul, outer, size);
        b.binary(Op::Add, start, call.arg(argument))
    });
    b.cast(Op::Trunc, Ty::I32, id)
}

/// The lane that a broadcast, a shuffle or a rotation reads.
fn source_lane(b: &mut Builder, name: &str, call: &Call) -> Value {
    let (lane, operand) = (query_word(b, Query::SubgroupLocalId), call.arg(1));
    let period = match name {
        "shuffle_xor" => return b.binary(Op::Xor, lane, operand),
        "shuffle_up" => return b.binary(Op::Sub, lane, operand),
        "shuffle_down" => return b.binary(Op::Add, lane, operand),
        "rotate" => query(b, "get_max_sub_group_size"),
        "clustered_rotate" => call.arg(2),
        _ => return operand,
    };
    // The distance may be negative, and a small work-group's one subgroup may have any size.
    let (position, rest) = (b.binary(Op::URem, lane, period), b.binary(Op::SRem, operand, period));
    let (first, forward) = (b.binary(Op::Sub, lane, position), b.binary(Op::Add, rest, period));
    let moved = b.binary(Op::Add, position, forward);
    let wrapped = b.binary(Op::URem, moved, period);
    b.binary(Op::Add, first, wrapped)
}
