//! Turns each access through a pointer into one on the array of the object that it points into.
//!
//! A function has one of two models of pointers. Where nothing can tell an address, and each object is one binding, a
//! pointer is a tag and a 32-bit offset: see `offsets.rs`. Otherwise it is its 64-bit address: see `addresses.rs`.

use rustc_hash::FxHashSet;

use super::access::Accessor;
use super::addresses::Addresses;
use super::index::Offset;
use super::layout::{Allocation, Allocations, Layout, lanes, memory_access};
use super::offsets::Offsets;
use super::report;
use crate::abi::SpecializeError;
use crate::analysis::{Flow, alignment};
use crate::ir::*;
use crate::target::Features;

pub(crate) fn run(
    function: &Function,
    layout: &mut Layout,
    constants: &Constants,
) -> Result<Function, SpecializeError> {
    let flow = Flow::of(function);
    let objects = &layout.allocate_all(&flow, constants);
    if objects.follows_pointers && layout.variant.omits_indirect {
        return Err(SpecializeError::NeedsIndirectMemory);
    }
    let needs_addresses =
        layout.variant.check || objects.all().any(Allocation::is_paged) || tells_addresses(&flow, objects);
    let lowering = Lowering { fenced_barriers: fenced_barriers(&flow, objects, layout), objects, layout };
    Ok(if needs_addresses {
        rewrite(function, &mut Addresses(lowering))
    } else {
        rewrite(function, &mut Offsets(lowering))
    })
}

/// Whether a function turns pointers into bytes or back, or depends on where a buffer lies.
fn tells_addresses(flow: &Flow, objects: &Allocations) -> bool {
    let function = flow.function;
    let is_pointer = |value: &Value| function.ty(*value) == Ty::Ptr;
    let in_buffer = |pointer: &Value| objects.sources(*pointer).any(|source| source.buffer.is_some());
    let by_operation = |value: Value| match function.def(value) {
        Def::Op(Op::PtrToInt | Op::IntToPtr, _) => true,
        Def::Op(op, [left, right, _]) if op.is_comparison() && is_pointer(&left) => {
            let tags: FxHashSet<u32> = objects.sources(left).chain(objects.sources(right)).map(|it| it.tag).collect();
            tags.len() > 1 && [left, right].iter().any(in_buffer)
        }
        Def::Const(bits) => bits != 0 && is_pointer(&value),
        _ => false,
    };
    let by_effect = |effect: &Effect| match effect.action {
        Action::Printf(_) => effect.args.iter().any(|arg| is_pointer(arg) && in_buffer(arg)),
        _ => effect.args.iter().skip(1).chain(&effect.results).any(is_pointer),
    };
    function.all_values().any(by_operation) || flow.effects.iter().any(|(effect, _)| by_effect(effect))
}

/// The barriers that some access to a written buffer can come before. The rest need no costly storage fence.
fn fenced_barriers(flow: &Flow, objects: &Allocations, layout: &Layout) -> FxHashSet<EffectId> {
    let is_written = |allocation: &&Allocation| {
        allocation.space == Space::Global
            && allocation.arrays.iter().any(|&array| layout.arrays[array as usize].written)
    };
    let touches = |effect: &Effect| {
        memory_access(flow.function, effect)
            .is_some_and(|access| objects.accessed_by(effect, access).iter().any(is_written))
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

/// An offset past the end of every binding, even after the step to a field.
pub(super) const OUTSIDE: u32 = 0xc000_0000;

/// An access, before its object is known.
#[derive(Clone, Copy)]
pub(super) struct Request<'r> {
    pub action: &'r Action,
    pub align: u32,
    pub operands: &'r [Value],
    /// The type of its lanes. A pointer counts as a long.
    pub ty: Ty,
    pub lanes: usize,
}

impl<'r> Request<'r> {
    pub fn new(function: &Function, effect: &'r Effect, access: MemoryAccess, operands: &'r [Value]) -> Request<'r> {
        let lanes = lanes(effect);
        let ty = if function.ty(lanes[0]) == Ty::Ptr { Ty::I64 } else { function.ty(lanes[0]) };
        let align = alignment(function, effect.args[0], access);
        Request { action: &effect.action, align, operands, ty, lanes: lanes.len() }
    }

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

/// What both models share.
pub(super) struct Lowering<'p, 'l, 'a> {
    pub objects: &'p Allocations,
    pub layout: &'l mut Layout<'a>,
    fenced_barriers: FxHashSet<EffectId>,
}

impl Lowering<'_, '_, '_> {
    /// Does an access within one page of one object.
    pub fn access(
        &self,
        b: &mut Builder,
        allocation: &Allocation,
        page: usize,
        offset: Offset,
        request: &Request,
    ) -> Values {
        let Request { action, align, operands, ty, lanes } = *request;
        let accessor = Accessor::new(self.layout, allocation, page);
        match *action {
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
        }
    }

    /// The binding array from which a request can be served, in place of a switch over the pages of these objects.
    pub fn binding_array(&mut self, candidates: &[&Allocation], request: &Request) -> Option<u32> {
        let is_plain = matches!(request.action, Action::Load(access) | Action::Store(access) if !access.volatile);
        (is_plain && !self.layout.variant.check).then(|| self.layout.binding_array(candidates))?
    }

    /// Does an access in a binding array that begins with `first`. An element past the last reads as zeros, and takes
    /// no store.
    pub fn access_element(
        &self,
        b: &mut Builder,
        array: u32,
        first: &Allocation,
        [element, word]: [Value; 2],
        request: &Request,
    ) -> Values {
        let (last, outside) = (self.layout.arrays[array as usize].slots.len() as i64 - 1, b.word(OUTSIDE));
        let (inside, element) = (b.binary_with(Op::ULe, element, last), b.binary_with(Op::UMin, element, last));
        let offset = Offset { word: b.select(inside, word, outside), exact: None };
        let accessor = Accessor::new(self.layout, first, 0).in_element(self.layout, array, element);
        if request.writes() {
            accessor.store(b, offset, request.align, request.operands);
            return Values::new();
        }
        accessor.load(b, offset, request.align, request.ty, request.lanes)
    }

    /// Lowers an effect that is no access, given its operands with each pointer as a long.
    pub fn other_effect(&mut self, cx: &mut Rewriter, effect: &Effect, args: &[Value]) -> Values {
        match effect.action {
            Action::Printf(ref lanes) => {
                one(report::printf(cx.b, self.layout, lanes, args, &cx.from.types(&effect.args)))
            }
            Action::Barrier(fences) => {
                let global = fences.global && self.fenced_barriers.contains(&effect.id);
                cx.b.act(Action::Barrier(Fences { global, ..fences }), &[], &[])
            }
            ref action => cx.b.act(action.clone(), args, &cx.from.types(&effect.results)),
        }
    }
}

/// Copies an operation that involves no pointer.
pub(super) fn copy_plain(cx: &mut Rewriter, value: Value, op: Op) -> Value {
    let copy = cx.copy_op(value, op);
    // A `size_t` index keeps its name and its place when it becomes a word.
    if let Some(name) = cx.from.name_of(value).filter(|_| cx.b.ty(copy) == Ty::I64) {
        let word = cx.b.cast(Op::Trunc, Ty::I32, copy);
        cx.b.name(word, name);
    }
    copy
}

/// A pointer's distance from the start of its object, if it is spelled as that sum.
pub(super) fn spelled_offset(cx: &Rewriter, pointer: Value) -> Option<Value> {
    match cx.from.def(pointer) {
        Def::Op(Op::PtrAdd, [base, bytes, _]) if matches!(cx.from.def(base), Def::Address(_)) => Some(cx.get(bytes)),
        _ => None,
    }
}
