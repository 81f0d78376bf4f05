//! Runs a long kernel that knows nothing of its work-group in workgroups of one fixed size.
//!
//! One shader then serves every local size. A driver takes seconds to compile such a kernel, and programs that tune
//! their local size would pay that each time, often while they measure.

use super::entry::by_dimension;
use crate::abi::Variant;
use crate::ir::*;

/// Whether an action may depend on which work-items reach it together.
pub(super) fn meets_others(action: &Action) -> bool {
    match action {
        Action::Barrier(_) | Action::Subgroup(_) | Action::Collective(..) => true,
        Action::Load(access) | Action::Store(access) => access.volatile,
        _ => false,
    }
}

/// Whether nothing in a kernel depends on which work-items share a group.
pub(crate) fn ignores_groups(kernel: &Function) -> bool {
    let is_of_range =
        |query| matches!(query, Query::GlobalId | Query::GlobalSize | Query::GlobalOffset | Query::Dimensions);
    !kernel.has_op(|op| matches!(op, Op::WorkItem(query) if !is_of_range(query)))
        && !kernel.has_action(meets_others)
        && kernel.live_objects().all(|id| kernel.objects[id.index()].storage != Storage::Local)
}

/// Answers the kernel's questions for a [`Variant::regrouped`], whose last workgroup may reach past the range.
pub(crate) fn run(kernel: &Function, variant: &Variant) -> Function {
    let mut b = Builder::new(kernel.name.clone(), &kernel.types(&kernel.params), &[]);
    let params = b.params().to_vec();
    let ids = [0, 1, 2].map(|dimension| global_id(&mut b, dimension, variant.local_size[usize::from(dimension)]));
    let sizes = [0, 1, 2].map(|dimension| {
        let size = b.input(Input::Param(Param::GlobalSize { dimension, high: false }), i32::MAX as u32);
        b.cast(Op::ZExt, Ty::I64, size)
    });
    let is_surplus = b.binary(Op::ULe, sizes[0], ids[0]);
    b.break_if(is_surplus, Function::RETURN, &[]);
    inline(&mut b, kernel, &params, &mut Answers { ids, sizes });
    Function { relaxed_math: kernel.relaxed_math, ..b.finish() }
}

fn global_id(b: &mut Builder, dimension: u8, size: u32) -> Value {
    let within = b.input(Input::GlobalId(dimension), i32::MAX as u32);
    let first_group = b.input(Input::Param(Param::FirstGroup { dimension, high: false }), i32::MAX as u32 / size);
    let earlier = b.binary_with(Op::Mul, first_group, size.into());
    let id = b.binary(Op::Add, within, earlier);
    b.declare(id, Range::new(0, i32::MAX), 0);
    b.cast(Op::ZExt, Ty::I64, id)
}

struct Answers {
    ids: [Value; 3],
    sizes: [Value; 3],
}

impl Rewrite for Answers {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let (query, answers) = match op {
            Op::WorkItem(query @ Query::GlobalId) => (query, self.ids),
            Op::WorkItem(query @ Query::GlobalSize) => (query, self.sizes),
            _ => return one(cx.copy_op(value, op)),
        };
        let dimension = cx.get(cx.from.operands(value)[0]);
        one(by_dimension(cx.b, query, dimension, |_, dimension| answers[usize::from(dimension)]))
    }
}
