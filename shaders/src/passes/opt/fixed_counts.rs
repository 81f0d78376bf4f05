//! Makes constants of the small arguments that say how often a short loop runs, such as a filter's radius.
//!
//! The loop can then be unrolled, and its indices folded. A vendor's compiler sees no launch, so it cannot do this.

use crate::abi::Variant;
use crate::analysis::{Flow, Origin, exit_tests, spread};
use crate::ir::*;

/// A loop of more nodes spends little of its time on counting and indexing.
const MAX_LOOP_NODES: usize = 200;
/// A kernel of more nodes takes too long to compile again for each count.
const MAX_KERNEL_NODES: usize = 2000;

/// For each short loop whose count depends on arguments alone, a bit for each of those.
pub(crate) fn counting_args(function: &Function) -> Vec<u64> {
    if function.body.size() > MAX_KERNEL_NODES {
        return Vec::new();
    }
    let flow = Flow::of(function);
    let is_unknown = spread(function, |value, is_unknown| match (flow.origin(value), function.def(value)) {
        (_, Def::Op(Op::Input(input), _)) => !matches!(input, Input::Param(Param::Arg { index: ..64, .. })),
        (Origin::Effect(..) | Origin::Result(..), _) => true,
        _ => function.ty(value).is_float() || flow.sources(value).iter().any(is_unknown),
    });
    let loops = flow.controls.iter().filter(|control| control.is_loop() && control.arms[0].size() <= MAX_LOOP_NODES);
    let tests = loops.filter_map(|control| exit_tests(control).find(|(test, _)| !is_unknown[test.index()]));
    tests.map(|(test, _)| args_behind(&flow, test)).collect()
}

fn args_behind(flow: &Flow, value: Value) -> u64 {
    let (mut args, mut pending, mut seen) = (0, vec![value], vec![false; flow.function.values.len()]);
    while let Some(value) = pending.pop() {
        if let Def::Op(Op::Input(Input::Param(Param::Arg { index, .. })), _) = flow.function.def(value) {
            args |= 1 << index;
        } else if !std::mem::replace(&mut seen[value.index()], true) {
            pending.extend(flow.sources(value));
        }
    }
    args
}

/// Gives `None` unless the variant has a value for every argument of some loop.
pub(crate) fn run(function: &Function, loops: &[u64], variant: &Variant) -> Option<Function> {
    let known = variant.counts.iter().fold(0, |known, &(index, _)| known | 1 << index);
    let fixed = loops.iter().filter(|&args| args & !known == 0).fold(0, |fixed, args| fixed | args);
    (fixed != 0).then(|| rewrite(function, &mut FixedCounts { variant, fixed }))
}

struct FixedCounts<'v> {
    variant: &'v Variant,
    fixed: u64,
}

impl Rewrite for FixedCounts<'_> {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let mut counts = self.variant.counts.iter().filter(|&(index, _)| self.fixed >> index & 1 == 1);
        if let Op::Input(Input::Param(Param::Arg { index, word })) = op
            && let Some(&(_, count)) = counts.find(|&&(fixed, _)| u16::from(fixed) == index)
        {
            return one(cx.b.word(if word == 0 { count.into() } else { 0 }));
        }
        one(cx.copy_op(value, op))
    }
}
