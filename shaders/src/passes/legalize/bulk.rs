//! Turns the copying and zeroing of aggregates that stay in memory into loads and stores.

use crate::ir::*;

/// With more pieces than this, a loop moves them.
const MAX_STRAIGHT: u32 = 16;

pub(crate) fn is_bulk(action: &Action) -> bool {
    matches!(action, Action::Copy { .. } | Action::Zero { .. })
}

pub(crate) fn run(function: &Function) -> Function {
    rewrite(function, &mut Bulk)
}

struct Bulk;

impl Rewrite for Bulk {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let (size, to, from) = match effect.action {
            Action::Copy { size, to, from } => (size, to, Some((cx.get(effect.args[1]), from))),
            Action::Zero { size, to } => (size, to, None),
            _ => return cx.copy_effect(self, effect),
        };
        let (destination, b) = (cx.get(effect.args[0]), &mut *cx.b);
        let proven = |pointer: Value, access: MemoryAccess| access.align.max(1 << b.zeros(pointer).min(4));
        let align = from.iter().fold(proven(destination, to), |align, &(source, from)| align.min(proven(source, from)));
        let step = MemoryAccess { align, ..to }.at(size.into()).align.min(16);
        let (ty, lanes) = (Ty::int(step.min(4)), step.div_ceil(4) as usize);
        let transfer = |b: &mut Builder, offset: Value| {
            let values = match from {
                Some((source, from)) => {
                    let pointer = b.binary(Op::PtrAdd, source, offset);
                    b.load(pointer, MemoryAccess { align: step, ..from }, ty, lanes)
                }
                None => Values::from_elem(b.int(ty, 0), lanes),
            };
            let pointer = b.binary(Op::PtrAdd, destination, offset);
            b.store(pointer, MemoryAccess { align: step, ..to }, &values);
        };
        if size / step <= MAX_STRAIGHT {
            for offset in (0..size).step_by(step as usize) {
                let offset = b.int(Ty::I64, offset.into());
                transfer(b, offset);
            }
            return Values::new();
        }
        let first = b.int(Ty::I64, 0);
        let (label, piece) = b.open_loop(&[first], &[], Unroll::Never);
        b.declare(piece[0], Range::new(0, size / step - 1), 0);
        let offset = b.binary_with(Op::Mul, piece[0], step.into());
        transfer(b, offset);
        let next = b.binary_with(Op::Add, piece[0], 1);
        let done = b.binary_with(Op::Eq, next, (size / step).into());
        b.break_if(done, label, &[]);
        b.continue_to(label, &[next]);
        b.close()
    }
}
