//! Splits pointers into a tag and an offset, and turns each access into one on the object that the tag names.

use rustc_hash::FxHashSet;

use super::access::Accessor;
use super::index::Offset;
use super::layout::{Allocation, Allocations, Layout, memory_access};
use super::report;
use crate::analysis::{Flow, alignment};
use crate::ir::*;
use crate::target::Features;

pub(crate) fn run(function: &Function, layout: &mut Layout, constants: &Constants) -> Function {
    let objects = layout.allocate_all(function, constants);
    let fenced_barriers = fenced_barriers(function, &objects, layout);
    rewrite(function, &mut Pointers { objects: &objects, layout, fenced_barriers })
}

/// The barriers that some access to a written buffer can come before. The rest need no costly storage fence.
fn fenced_barriers(function: &Function, objects: &Allocations, layout: &Layout) -> FxHashSet<EffectId> {
    let flow = Flow::of(function);
    let is_written = |allocation: &&Allocation| {
        allocation.space == Space::Global && layout.arrays[allocation.array as usize].written
    };
    let touches = |effect: &Effect| {
        memory_access(function, effect)
            .is_some_and(|access| objects.reached_by(effect.args[0], access.space).iter().any(is_written))
    };
    let outermost_loop = |owner: Label| flow.loops_around(owner).last();
    let Some(first) = flow.effects.iter().position(|(effect, _)| touches(effect)) else { return FxHashSet::default() };
    let around = outermost_loop(flow.effects[first].1);
    let barriers =
        flow.effects.iter().enumerate().filter(|(_, (effect, _))| matches!(effect.action, Action::Barrier(_)));
    let later = barriers
        .filter(|&(position, &(_, owner))| position > first || (around.is_some() && outermost_loop(owner) == around));
    later.map(|(_, &(effect, _))| effect.id).collect()
}

struct Pointers<'p, 'l, 'a> {
    objects: &'p Allocations,
    layout: &'l mut Layout<'a>,
    fenced_barriers: FxHashSet<EffectId>,
}

/// A pointer as an integer. The offset is signed, so a pointer just before an object compares below it.
fn join_address(b: &mut Builder, pointer: &[Value]) -> Value {
    let [tag, offset] = [b.cast(Op::ZExt, Ty::I64, pointer[0]), b.cast(Op::SExt, Ty::I64, pointer[1])];
    let base = b.binary_with(Op::Shl, tag, 32);
    b.binary(Op::Add, base, offset)
}

fn split_address(b: &mut Builder, address: Value) -> Values {
    let rounded = b.binary_with(Op::Add, address, 1 << 31);
    let tag = b.binary_with(Op::LShr, rounded, 32);
    [tag, address].into_iter().map(|wide| b.cast(Op::Trunc, Ty::I32, wide)).collect()
}

/// Older GPU code passes values between the lanes of a subgroup through volatile local memory, with no barrier. So no
/// access, of this lane or a neighbour, may pass such a store.
fn keep_lockstep(b: &mut Builder, features: &Features) {
    if features.memory_fences {
        b.act(Action::Fence(Fences { local: true, global: false }), &[], &[]);
    }
    if features.lenient_subgroup_barriers {
        b.act(Action::Subgroup(Subgroup::Barrier), &[], &[]);
    }
}

fn offset_of(cx: &Rewriter, pointer: Value) -> Offset {
    let exact = match cx.from.def(pointer) {
        Def::Op(Op::PtrAdd, [base, bytes, _]) if matches!(cx.from.def(base), Def::Address(_)) => Some(cx.get(bytes)),
        _ => None,
    };
    Offset { word: cx.parts(pointer)[1], exact }
}

impl Pointers<'_, '_, '_> {
    fn compare(&self, cx: &mut Rewriter, op: Op, left: Value, right: Value) -> Value {
        let [one, other] = [left, right].map(|pointer| self.objects.reached_by(pointer, Space::Generic));
        let same_object = matches!((&one[..], &other[..]), ([one], [other]) if one.tag == other.tag);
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

    /// Does an access on one object. Pointers among the lanes are integers by now.
    fn access(&mut self, b: &mut Builder, allocation: &Allocation, request: &Request) -> Values {
        let Request { action, offset, align, operands, ty, lanes } = *request;
        let checked = self.layout.variant.check.then(|| report::open_bounds_check(b, self.layout, allocation, request));
        let accessor = Accessor::new(self.layout, allocation);
        let results = match *action {
            Action::Load(_) => accessor.load(b, offset, align, ty, lanes),
            Action::Atomic(op, _) => one(accessor.atomic(b, offset, op, operands)),
            _ => {
                let is_volatile = matches!(action, Action::Store(access) if access.volatile);
                let in_lockstep = is_volatile && allocation.space == Space::Local;
                in_lockstep.then(|| keep_lockstep(b, &self.layout.target.features));
                accessor.store(b, offset, align, operands);
                in_lockstep.then(|| keep_lockstep(b, &self.layout.target.features));
                Values::new()
            }
        };
        let Some(label) = checked else { return results };
        b.break_to(label, &results);
        b.close()
    }
}

/// An access, before its object is known.
#[derive(Clone, Copy)]
pub(super) struct Request<'r> {
    action: &'r Action,
    pub offset: Offset,
    pub align: u32,
    operands: &'r [Value],
    ty: Ty,
    lanes: usize,
}

impl Request<'_> {
    pub fn writes(&self) -> bool {
        !matches!(self.action, Action::Load(_))
    }

    pub fn bytes(&self) -> u32 {
        self.ty.bytes() * self.lanes as u32
    }

    pub fn result_types(&self) -> Types {
        Types::from_elem(self.ty, if let Action::Store(_) = self.action { 0 } else { self.lanes })
    }
}

impl Rewrite for Pointers<'_, '_, '_> {
    fn split(&self, ty: Ty) -> Types {
        if ty == Ty::Ptr { Types::from_elem(Ty::I32, 2) } else { Types::from_elem(ty, 1) }
    }

    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        let value = b.constant(if ty == Ty::Ptr { Ty::I64 } else { ty }, bits);
        if ty == Ty::Ptr { split_address(b, value) } else { one(value) }
    }

    fn address(&mut self, cx: &mut Rewriter, object: ObjectId) -> Values {
        [self.layout.tag(cx.from, object), 0].into_iter().map(|word| cx.b.word(word)).collect()
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let operands = cx.from.operands(value);
        let (args, on_pointers) = (cx.all(operands), cx.from.types(operands).contains(&Ty::Ptr));
        match op {
            Op::PtrAdd => {
                let bytes = cx.b.cast(Op::Trunc, Ty::I32, args[2]);
                [args[0], cx.b.binary(Op::Add, args[1], bytes)].into_iter().collect()
            }
            Op::PtrToInt => one(join_address(cx.b, &args)),
            Op::IntToPtr => split_address(cx.b, args[0]),
            Op::Select if on_pointers => (1..3).map(|part| cx.b.select(args[0], args[part], args[2 + part])).collect(),
            Op::Opaque if on_pointers => args,
            _ if op.is_comparison() && on_pointers => one(self.compare(cx, op, operands[0], operands[1])),
            _ => {
                let copy = cx.copy_op(value, op);
                // A `size_t` index keeps its name and its place when it becomes a word.
                if let Some(name) = cx.from.name_of(value).filter(|_| cx.b.ty(copy) == Ty::I64) {
                    let word = cx.b.cast(Op::Trunc, Ty::I32, copy);
                    cx.b.name(word, name);
                }
                one(copy)
            }
        }
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let as_scalar = |cx: &mut Rewriter, old: Value| match *cx.parts(old) {
            [tag, offset] => join_address(cx.b, &[tag, offset]),
            _ => cx.get(old),
        };
        if let Action::Printf(lanes) = &effect.action {
            let args: Values = effect.args.iter().map(|&arg| as_scalar(cx, arg)).collect();
            let status = report::printf(cx.b, self.layout, lanes, &args, &cx.from.types(&effect.args));
            return one(status);
        }
        if let Action::Barrier(fences) = effect.action {
            let global = fences.global && self.fenced_barriers.contains(&effect.id);
            return cx.b.act(Action::Barrier(Fences { global, ..fences }), &[], &[]);
        }
        let Some(access) = memory_access(cx.from, effect) else { return cx.copy_effect(self, effect) };
        let operands: Values = effect.args[1..].iter().map(|&arg| as_scalar(cx, arg)).collect();
        let lanes = if effect.results.is_empty() { &effect.args[1..] } else { &effect.results[..] };
        let holds_pointers = cx.from.ty(lanes[0]) == Ty::Ptr;
        let (tag, offset) = (cx.parts(effect.args[0])[0], offset_of(cx, effect.args[0]));
        let request = Request {
            action: &effect.action,
            offset,
            align: alignment(cx.from, effect.args[0], access),
            operands: &operands,
            ty: if holds_pointers { Ty::I64 } else { cx.from.ty(lanes[0]) },
            lanes: lanes.len(),
        };
        let results = match &self.objects.reached_by(effect.args[0], access.space)[..] {
            [allocation] => self.access(cx.b, allocation, &request),
            allocations => {
                let cases = allocations.iter().map(|allocation| vec![allocation.tag]).collect();
                let label = cx.b.open_switch(tag, cases, &request.result_types());
                for allocation in allocations {
                    let results = self.access(cx.b, allocation, &request);
                    cx.b.break_to(label, &results);
                    cx.b.next_arm();
                }
                if self.layout.variant.check {
                    report::stray_pointer(cx.b, self.layout, &request);
                }
                cx.b.close()
            }
        };
        if holds_pointers {
            results.into_iter().flat_map(|address| split_address(cx.b, address)).collect()
        } else {
            results
        }
    }
}
