//! Pointers as a tag that names the object, and a signed 32-bit offset into it.

use super::index::Offset;
use super::layout::memory_access;
use super::pointers::{Lowering, Request, copy_plain, spelled_offset};
use crate::ir::*;

pub(super) struct Offsets<'p, 'l, 'a>(pub Lowering<'p, 'l, 'a>);

/// The address of what is no buffer. The offset is signed, so a pointer just before an object compares below it.
fn join_address(b: &mut Builder, pointer: &[Value]) -> Value {
    let [tag, offset] = [b.cast(Op::ZExt, Ty::I64, pointer[0]), b.cast(Op::SExt, Ty::I64, pointer[1])];
    let base = b.binary_with(Op::Shl, tag, 32);
    b.binary(Op::Add, base, offset)
}

impl Offsets<'_, '_, '_> {
    fn compare(&self, cx: &mut Rewriter, op: Op, left: Value, right: Value) -> Value {
        let [one, other] =
            [left, right].map(|pointer| Vec::from_iter(self.0.objects.sources(pointer).map(|it| it.tag)));
        let same_object = one.len() == 1 && one == other;
        let (pointers, b) = (cx.all(&[left, right]), &mut *cx.b);
        match op {
            Op::Eq | Op::Ne => {
                let [tags, offsets] = [0, 1].map(|part| b.binary(op, pointers[part], pointers[2 + part]));
                b.binary(if op == Op::Eq { Op::And } else { Op::Or }, tags, offsets)
            }
            // The difference stays right when a pointer strides past the end of a buffer of nearly 2 GiB.
            _ if same_object => {
                let distance = b.binary(Op::Sub, pointers[1], pointers[3]);
                b.binary_with(if matches!(op, Op::ULt | Op::SLt) { Op::SLt } else { Op::SLe }, distance, 0)
            }
            _ => {
                let [left, right] = [join_address(b, &pointers[..2]), join_address(b, &pointers[2..])];
                b.binary(op, left, right)
            }
        }
    }
}

impl Rewrite for Offsets<'_, '_, '_> {
    fn split(&self, ty: Ty) -> Types {
        if ty == Ty::Ptr { Types::from_elem(Ty::I32, 2) } else { Types::from_elem(ty, 1) }
    }

    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        if ty == Ty::Ptr { Values::from_elem(b.word(0), 2) } else { one(b.constant(ty, bits)) }
    }

    fn address(&mut self, cx: &mut Rewriter, object: ObjectId) -> Values {
        let tag = self.0.objects.of(object).map_or(0, |allocation| allocation.tag);
        [tag, 0].into_iter().map(|word| cx.b.word(word)).collect()
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let operands = cx.from.operands(value);
        let (args, on_pointers) = (cx.all(operands), cx.from.types(operands).contains(&Ty::Ptr));
        match op {
            Op::PtrAdd => {
                let bytes = cx.b.cast(Op::Trunc, Ty::I32, args[2]);
                [args[0], cx.b.binary(Op::Add, args[1], bytes)].into_iter().collect()
            }
            Op::Select if on_pointers => (1..3).map(|part| cx.b.select(args[0], args[part], args[2 + part])).collect(),
            Op::Opaque if on_pointers => args,
            _ if op.is_comparison() && on_pointers => one(self.compare(cx, op, operands[0], operands[1])),
            _ => one(copy_plain(cx, value, op)),
        }
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let Some(access) = memory_access(cx.from, effect) else {
            let as_scalar = |&old: &Value| match *cx.parts(old) {
                [tag, offset] => join_address(cx.b, &[tag, offset]),
                _ => cx.get(old),
            };
            let args: Values = effect.args.iter().map(as_scalar).collect();
            return self.0.other_effect(cx, effect, &args);
        };
        let (pointer, operands) = (effect.args[0], cx.all(&effect.args[1..]));
        let request = Request::new(cx.from, effect, access, &operands);
        let (tag, offset) =
            (cx.parts(pointer)[0], Offset { word: cx.parts(pointer)[1], exact: spelled_offset(cx, pointer) });
        let candidates = self.0.objects.accessed_by(effect, access);
        if let [only] = candidates[..] {
            return self.0.access(cx.b, only, 0, offset, &request);
        }
        // A choice between two buffers is mostly the same for all work-items, and then a branch costs less.
        if let Some(array) = (candidates.len() > 2).then(|| self.0.binding_array(&candidates, &request)).flatten() {
            let mut element = cx.b.word(u32::MAX);
            for (number, allocation) in (0..).zip(&candidates) {
                let (is_own, number) = (cx.b.binary_with(Op::Eq, tag, allocation.tag.into()), cx.b.word(number));
                element = cx.b.select(is_own, number, element);
            }
            return self.0.access_element(cx.b, array, candidates[0], [element, offset.word], &request);
        }
        let cases = candidates.iter().map(|allocation| vec![allocation.tag]).collect();
        let label = cx.b.open_switch(tag, cases, &request.result_types());
        for allocation in candidates {
            let results = self.0.access(cx.b, allocation, 0, offset, &request);
            cx.b.break_to(label, &results);
            cx.b.next_arm();
        }
        cx.b.close()
    }
}
