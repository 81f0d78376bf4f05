//! Pointers as 64-bit addresses, which mean the same to the host and to every launch.

use super::layout::{Candidates, Extent, memory_access};
use super::pointers::{Lowering, Request, copy_plain, spelled_offset};
use super::routing::{Place, Router};
use crate::ir::*;

pub(super) struct Addresses<'p, 'l, 'a>(pub Lowering<'p, 'l, 'a>);

fn lowered(ty: Ty) -> Ty {
    if ty == Ty::Ptr { Ty::I64 } else { ty }
}

/// Leaves out each part of a binding that is there as a whole too.
fn leave_out_windows(candidates: &mut Candidates) {
    let all = candidates.clone();
    let is_whole = |array: u32| all.iter().any(|it| matches!(it.extent, Extent::Whole(_)) && it.arrays[0] == array);
    candidates.retain(|it| !(matches!(it.extent, Extent::Window(_)) && is_whole(it.arrays[0])));
}

impl Rewrite for Addresses<'_, '_, '_> {
    fn split(&self, ty: Ty) -> Types {
        Types::from_elem(lowered(ty), 1)
    }

    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        one(b.constant(lowered(ty), bits))
    }

    fn address(&mut self, cx: &mut Rewriter, object: ObjectId) -> Values {
        one(match self.0.objects.of(object) {
            Some(allocation) => allocation.address(cx.b, self.0.layout),
            None => cx.b.int(Ty::I64, 0),
        })
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let (args, gives_pointer) = (cx.all(cx.from.operands(value)), cx.from.ty(value) == Ty::Ptr);
        one(match op {
            Op::PtrAdd => cx.b.binary(Op::Add, args[0], args[1]),
            Op::PtrToInt | Op::IntToPtr => args[0],
            Op::Opaque if gives_pointer => args[0],
            Op::Select if gives_pointer => cx.b.select(args[0], args[1], args[2]),
            _ => copy_plain(cx, value, op),
        })
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let args = cx.all(&effect.args);
        let Some(access) = memory_access(cx.from, effect) else { return self.0.other_effect(cx, effect, &args) };
        let (objects, pointer, address) = (self.0.objects, effect.args[0], args[0]);
        let mut candidates = objects.accessed_by(effect, access);
        if objects.is_unknown(pointer) && !self.0.layout.variant.check {
            leave_out_windows(&mut candidates);
        }
        let offset = match candidates[..] {
            [only] if !objects.is_unknown(pointer) => Some(spelled_offset(cx, pointer).unwrap_or_else(|| {
                let start = only.address(cx.b, self.0.layout);
                cx.b.binary(Op::Sub, address, start)
            })),
            _ => None,
        };
        let request = Request::new(cx.from, effect, access, &args[1..]);
        Router { lowering: &mut self.0, candidates: &candidates }.access(cx.b, Place { address, offset }, &request)
    }
}
