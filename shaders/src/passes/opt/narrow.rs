//! Does 64-bit arithmetic in 32 bits wherever nobody needs the high word, or it is known to be zero.

use crate::analysis::{Flow, Origin};
use crate::ir::*;

/// Each copy also lets the builder use the ranges that the copy before found for loop counters.
pub(crate) fn run(function: &Function) -> Function {
    let flow = Flow::of(function);
    let wide = high_words_needed(&flow);
    let narrows = function.all_values().map(|value| {
        let bound = matches!(flow.origin(value), Origin::Param(..) | Origin::Result(..));
        let fits = || function.range(value).unsigned(Ty::I64).high <= u32::MAX.into();
        bound && function.ty(value) == Ty::I64 && (!wide[value.index()] || fits())
    });
    rewrite(function, &mut Narrow { narrows: narrows.collect(), wide })
}

/// Whether the low word of an operation's result depends only on its operands' low words.
fn keeps_words_apart(function: &Function, value: Value) -> bool {
    match function.def(value) {
        Def::Op(Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Select, _) => true,
        Def::Op(Op::Shl, [_, count, _]) => function.range(count).unsigned(Ty::I64).high < 32,
        _ => false,
    }
}

fn high_words_needed(flow: &Flow) -> Vec<bool> {
    let function = flow.function;
    let mut pending: Vec<Value> = flow.effects.iter().flat_map(|(effect, _)| effect.args.iter().copied()).collect();
    pending.extend(flow.place(Function::RETURN).exits.iter().flat_map(|(exit, _)| exit.values()));
    for value in function.all_values() {
        let low_only = matches!(function.def(value), Def::Op(Op::Trunc, _));
        if !low_only && !keeps_words_apart(function, value) {
            pending.extend(function.operands(value));
        }
    }
    let mut needed = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if function.ty(value) == Ty::I64 && !std::mem::replace(&mut needed[value.index()], true) {
            pending.extend(flow.sources(value));
        }
    }
    needed
}

struct Narrow {
    wide: Vec<bool>,
    narrows: Vec<bool>,
}

impl Rewrite for Narrow {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        if cx.from.ty(value) != Ty::I64 || !keeps_words_apart(cx.from, value) {
            return one(cx.copy_op(value, op));
        }
        let range = cx.from.range(value).unsigned(Ty::I64);
        if self.wide[value.index()] && range.high > u32::MAX.into() {
            return one(cx.copy_op(value, op));
        }
        let mut args = cx.all(cx.from.operands(value));
        for arg in &mut args[usize::from(op == Op::Select)..] {
            *arg = cx.b.cast(Op::Trunc, Ty::I32, *arg);
        }
        let word = cx.b.op(op, Ty::I32, &args);
        one(cx.b.cast(Op::ZExt, Ty::I64, word))
    }

    fn narrows(&self, bound: Value) -> bool {
        self.narrows[bound.index()]
    }
}
