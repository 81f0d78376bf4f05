//! Wraps a kernel in an entry point, which makes its arguments and answers its questions about the NDRange.

use crate::abi::{ArgInfo, ArgKind, ArgVariant, KernelInfo, Placement, Variant};
use crate::ir::*;
use crate::target::{Limits, Target};

/// The size of the descriptor that [`crate::ImageLayout`] documents.
const IMAGE_DESCRIPTOR_BYTES: u32 = 32;

pub(crate) fn run(body: &Function, kernel: &KernelInfo, variant: &Variant, target: &Target) -> Function {
    let mut b = Builder::replacing(body);
    let args = arguments(&mut b, kernel, variant);
    inline(
        &mut b,
        body,
        &args,
        &mut WorkItems { variant, limits: target.limits, units: kernel.autorun.unwrap_or([1; 3]) },
    );
    b.finish()
}

fn small_param(b: &mut Builder, param: Param) -> Value {
    b.input(Input::Param(param), i32::MAX as u32)
}

fn arguments(b: &mut Builder, kernel: &KernelInfo, variant: &Variant) -> Vec<Value> {
    let mut args = Vec::new();
    let mut buffers = vec![Value::default(); kernel.args.len()];
    for ((index, info), arg) in (0u16..).zip(&kernel.args).zip(&variant.args) {
        let name: Symbol = info.name.as_str().into();
        if let Some(placement) = arg.placement() {
            buffers[usize::from(index)] = match placement {
                Placement::Alias(earlier) => buffers[usize::from(earlier)],
                _ => b.variable(name.clone(), Storage::Argument(index), 0),
            };
        }
        match *arg {
            ArgVariant::Bytes => args.extend(by_value(b, index, info, variant.small_integers)),
            ArgVariant::Null => args.push(b.constant(Ty::Ptr, 0)),
            ArgVariant::Local(bytes) => args.push(b.variable(name, Storage::Local, bytes)),
            ArgVariant::Buffer(_) | ArgVariant::Gaps(_) => args.push(buffers[usize::from(index)]),
            ArgVariant::Pointer { aligned, .. } => {
                let position = position(b, index, variant);
                let position = b.binary_with(Op::And, position, if aligned { -16 } else { -1 });
                args.push(b.binary(Op::PtrAdd, buffers[usize::from(index)], position));
            }
            ArgVariant::Address => {
                let address = b.long_param([false, true].map(|high| Param::Position { index, high }));
                args.push(b.cast(Op::IntToPtr, Ty::Ptr, address));
            }
            ArgVariant::Sampler(bits) => args.push(b.word(bits)),
            ArgVariant::Image { order, channel_type, texture, .. } => {
                let descriptor = b.variable(name, Storage::Private, IMAGE_DESCRIPTOR_BYTES);
                b.store(descriptor, MemoryAccess::new(Space::Private, 8), &[buffers[usize::from(index)]]);
                let mut words = vec![b.word(order.into()), b.word(channel_type.into())];
                words.extend((0..3).map(|dimension| small_param(b, Param::ImageExtent { index, dimension })));
                words.push(b.word(texture.map_or(0, |_| Sampling::texture_number(index))));
                let rest = b.binary_with(Op::PtrAdd, descriptor, 8);
                b.store(rest, MemoryAccess::new(Space::Private, 8), &words);
                args.push(descriptor);
            }
        }
    }
    args
}

/// How far a pointer points past the start of its memory.
fn position(b: &mut Builder, index: u16, variant: &Variant) -> Value {
    let [low, high] = [false, true].map(|high| Param::Position { index, high });
    let owner = match variant.args[usize::from(index)].placement() {
        Some(Placement::Alias(earlier)) => earlier,
        _ => index,
    };
    if variant.is_paged(owner) {
        return b.long_param([low, high]);
    }
    let word = small_param(b, low);
    b.cast(Op::ZExt, Ty::I64, word)
}

fn by_value(b: &mut Builder, index: u16, info: &ArgInfo, small_integers: bool) -> Values {
    let words = |b: &mut Builder, bytes: u32| -> Values {
        (0..bytes.div_ceil(4) as u16).map(|word| b.param(Param::Arg { index, word })).collect()
    };
    match info.kind {
        ArgKind::Value { scalar, .. } if small_integers && info.kind.is_wide_integer() => {
            let word = b.input(Input::Param(Param::Arg { index, word: 0 }), (1 << 30) - 1);
            one(b.cast(Op::ZExt, scalar.into(), word))
        }
        ArgKind::Value { scalar, lanes } => {
            let ty = Ty::from(scalar);
            let words = words(b, ty.bytes() * u32::from(lanes));
            b.repack(&words, ty)[..lanes.into()].into()
        }
        ArgKind::Struct { size, .. } => {
            let copy = b.variable(info.name.as_str().into(), Storage::Private, size.next_multiple_of(4));
            for (offset, word) in (0..).step_by(4).zip(words(b, size)) {
                let pointer = b.binary_with(Op::PtrAdd, copy, offset);
                b.store(pointer, MemoryAccess::new(Space::Private, 4), &[word]);
            }
            one(copy)
        }
        _ => one(b.constant(Ty::Ptr, 0)),
    }
}

struct WorkItems<'v> {
    variant: &'v Variant,
    limits: Limits,
    units: [u32; 3],
}

impl WorkItems<'_> {
    /// A 64-bit parameter, which a plain grid keeps within `max`.
    fn long(&self, b: &mut Builder, half: impl Fn(bool) -> Param, max: u32) -> Value {
        if self.variant.plain_grid {
            let low = b.input(Input::Param(half(false)), max);
            return b.cast(Op::ZExt, Ty::I64, low);
        }
        b.long_param([false, true].map(half))
    }

    /// The most workgroups along any side of a dispatch.
    fn max_workgroups(&self) -> u32 {
        if self.variant.one_dispatch { self.limits.dispatch_size } else { self.limits.dispatch_width }
    }

    /// Turns an id within the dispatch, of which each work-group takes `step`, into one within the grid.
    fn place(&self, b: &mut Builder, id: Input, dimension: u8, step: u32, max_groups: u32) -> Value {
        // Coarsened work-items count from the start of a plain grid, so there the range is the grid's.
        let within = b.input(id, if self.variant.plain_grid { max_groups * step } else { self.max_workgroups() } - 1);
        let mut place = b.cast(Op::ZExt, Ty::I64, within);
        if !self.variant.one_dispatch {
            let first = self.long(b, |high| Param::FirstGroup { dimension, high }, max_groups);
            let earlier = b.binary_with(Op::Mul, first, step.into());
            place = b.binary(Op::Add, place, earlier);
        }
        if self.variant.plain_grid {
            b.declare(place, Range::new(0, max_groups * step - 1), 0);
        }
        place
    }

    /// What differs in a part of a range of uneven work-groups. At the edge, the part is the range's last group.
    fn answer_unevenly(&self, b: &mut Builder, query: Query, dimension: u8, at_edge: bool) -> Option<Value> {
        Some(match query {
            Query::GlobalSize => self.long(b, |high| Param::GlobalSize { dimension, high }, i32::MAX as u32),
            Query::Groups => self.long(b, |high| Param::Groups { dimension, high }, i32::MAX as u32),
            Query::GroupId if at_edge => {
                let groups = self.answer(b, Query::Groups, dimension);
                b.binary_with(Op::Sub, groups, 1)
            }
            Query::GlobalId if at_edge => {
                let [end, size, local, offset] =
                    [Query::GlobalSize, Query::LocalSize, Query::LocalId, Query::GlobalOffset]
                        .map(|query| self.answer(b, query, dimension));
                let first = b.binary(Op::Sub, end, size);
                [local, offset].into_iter().fold(first, |id, term| b.binary(Op::Add, id, term))
            }
            _ => return None,
        })
    }

    fn answer(&self, b: &mut Builder, query: Query, dimension: u8) -> Value {
        let Variant { plain_grid, one_dispatch, local_size, .. } = *self.variant;
        let size = local_size[usize::from(dimension)];
        let max_groups = (i32::MAX as u32 / size).min(if one_dispatch { self.limits.dispatch_size } else { u32::MAX });
        let items: u32 = local_size.iter().product();
        let enqueued = self.variant.enqueued_size.map(|sizes| sizes[usize::from(dimension)]);
        if let Some(answer) = enqueued.and_then(|enqueued| self.answer_unevenly(b, query, dimension, enqueued > size)) {
            return answer;
        }
        let word = match query {
            Query::EnqueuedLocalSize => b.word(enqueued.unwrap_or(size)),
            Query::Dimensions => b.input(Input::Param(Param::Dimensions), 3),
            Query::LocalId => b.input(Input::LocalId(dimension), size - 1),
            Query::LocalSize => b.word(size),
            Query::ComputeId => b.input(Input::ComputeId(dimension), self.units[usize::from(dimension)] - 1),
            Query::SubgroupId => b.input(Input::SubgroupId, items - 1),
            Query::Subgroups => b.word(items.div_ceil(self.limits.subgroup_size)),
            Query::SubgroupLocalId => b.input(Input::SubgroupLocalId, 127),
            Query::SubgroupMaxSize => b.input(Input::SubgroupSize, 128),
            Query::GlobalOffset => return self.long(b, |high| Param::GlobalOffset { dimension, high }, 0),
            Query::Groups => return self.long(b, |high| Param::Groups { dimension, high }, max_groups),
            Query::GlobalSize => {
                let groups = self.answer(b, Query::Groups, dimension);
                return b.binary_with(Op::Mul, groups, size.into());
            }
            Query::GroupId => return self.place(b, Input::WorkgroupId(dimension), dimension, 1, max_groups),
            Query::GlobalId if plain_grid => {
                return self.place(b, Input::GlobalId(dimension), dimension, size, max_groups);
            }
            Query::GlobalId => {
                let [group, local, offset] =
                    [Query::GroupId, Query::LocalId, Query::GlobalOffset].map(|query| self.answer(b, query, dimension));
                let first = b.binary_with(Op::Mul, group, size.into());
                let id = b.binary(Op::Add, first, local);
                return b.binary(Op::Add, id, offset);
            }
        };
        b.cast(Op::ZExt, Ty::I64, word)
    }
}

impl Rewrite for WorkItems<'_> {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let Op::WorkItem(query) = op else { return one(cx.copy_op(value, op)) };
        let dimension = cx.get(cx.from.operands(value)[0]);
        one(by_dimension(cx.b, query, dimension, |b, dimension| self.answer(b, query, dimension)))
    }
}

/// Answers a query whose dimension may be known only at run time, or lie past the third.
pub(super) fn by_dimension(
    b: &mut Builder,
    query: Query,
    dimension: Value,
    answer: impl Fn(&mut Builder, u8) -> Value,
) -> Value {
    let mut chosen = match query {
        Query::GlobalId | Query::GlobalOffset | Query::LocalId | Query::GroupId | Query::ComputeId => b.int(Ty::I64, 0),
        Query::GlobalSize | Query::LocalSize | Query::EnqueuedLocalSize | Query::Groups => b.int(Ty::I64, 1),
        _ => return answer(b, 0),
    };
    for candidate in 0..3 {
        let asked = b.binary_with(Op::Eq, dimension, candidate.into());
        if b.as_constant(asked) != Some(0) {
            let value = answer(b, candidate);
            chosen = b.select(asked, value, chosen);
        }
    }
    chosen
}

pub(crate) fn global_id(b: &mut Builder, variant: &Variant, target: &Target, dimension: u8) -> Value {
    WorkItems { variant, limits: target.limits, units: [1; 3] }.answer(b, Query::GlobalId, dimension)
}

/// A number as three coordinates within a box.
pub(super) fn coordinates(b: &mut Builder, number: Value, [x, y, z]: [u32; 3]) -> [Value; 3] {
    [(1, x), (x, y), (x * y, z)].map(|(below, size)| {
        let quotient = b.binary_with(Op::UDiv, number, below.into());
        b.binary_with(Op::URem, quotient, size.into())
    })
}
