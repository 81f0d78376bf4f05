//! Reads and writes any bytes of one object through the cells of its array, never leaving the object.
//!
//! A unit is one lane of a cell, as an integer.

use super::index::{Offset, divide_word, masked_index};
use super::layout::{Allocation, Extent, Layout};
use super::scratch::Interleaving;
use crate::analysis::granule;
use crate::ir::*;
use crate::target::Features;

pub(super) struct Accessor<'a> {
    extent: Extent,
    array_index: u32,
    array: &'a Array,
    features: &'a Features,
    packs_stores: bool,
    scratch: Option<Interleaving>,
    /// Its element, if the array is a binding array.
    element: Option<Value>,
}

/// The index of the unit or cell, of `size` bytes, at which an access to lanes of a type starts.
fn index_of(b: &mut Builder, offset: Offset, size: u32, lane: Ty) -> Value {
    if lane == Ty::I8 { masked_index(b, offset.word, size) } else { offset.index(b, size) }
}

impl<'a> Accessor<'a> {
    pub fn new(layout: &'a Layout, allocation: &Allocation, page: usize) -> Accessor<'a> {
        let (extent, array_index) = (allocation.extent, allocation.arrays[page]);
        let (array, local_size) = (&layout.arrays[array_index as usize], layout.variant.local_size);
        let scratch = layout.scratch.filter(|_| array.space == ArraySpace::Scratch);
        let scratch = scratch.map(|scratch| Interleaving { group_bytes: scratch.group_bytes, local_size });
        Accessor {
            extent,
            array_index,
            array,
            features: &layout.target.features,
            packs_stores: layout.packs_stores,
            scratch,
            element: None,
        }
    }

    /// For accesses to an element of a binding array that begins with this object.
    pub fn in_element(self, layout: &'a Layout, array_index: u32, element: Value) -> Accessor<'a> {
        Accessor { array_index, array: &layout.arrays[array_index as usize], element: Some(element), ..self }
    }

    fn unit(&self) -> Ty {
        Ty::int(self.array.ty.bytes())
    }

    /// The object's first cell in the array and its last index, unless the access is guarded elsewhere.
    fn bounds(&self, b: &mut Builder, writes: bool) -> Option<(Value, Value)> {
        let is_guarded = if writes { self.features.drops_outside_stores } else { self.features.robust_buffers };
        let (start, size) = match self.extent {
            Extent::Whole(_) if is_guarded => return None,
            Extent::Paged { .. } => return None,
            Extent::Whole(index) => (b.word(0), b.param(Param::Size(index))),
            Extent::Window(index) => (b.param(Param::Offset(index)), b.param(Param::Size(index))),
            Extent::Fixed { start, size } => (b.word(start), b.word(size.max(1))),
        };
        let last_byte = b.binary_with(Op::Sub, size, 1);
        let [first, last] =
            [start, last_byte].map(|byte| b.binary_with(Op::UDiv, byte, self.array.cell_bytes().into()));
        Some((first, last))
    }

    /// Whether any word may be read at any time.
    fn allows_any_read(&self, b: &mut Builder) -> bool {
        let is_harmless = self.features.robust_buffers && self.bounds(b, false).is_none();
        !self.array.written && self.array.ty == Ty::I32 && is_harmless && self.element.is_none()
    }

    fn act(&self, b: &mut Builder, op: CellOp, cell: Value, operands: &[Value]) -> Values {
        let results = match op {
            CellOp::Load => self.array.lanes as usize,
            CellOp::Store => 0,
            CellOp::LoadLane | CellOp::LoadPart | CellOp::Atomic(_) => 1,
        };
        let cell = self.scratch.map_or(cell, |scratch| scratch.index(b, cell));
        let args: Values = std::iter::once(cell).chain(operands.iter().copied()).chain(self.element).collect();
        let mut types = Types::from_elem(self.array.ty, results);
        types.extend((op == CellOp::Atomic(Atomic::CompareExchange)).then_some(Ty::Bool));
        b.act(Action::Cell(CellAccess { array: self.array_index, op }), &args, &types)
    }

    /// Reads a cell, or the last one in place of one outside.
    fn read(&self, b: &mut Builder, op: CellOp, mut cell: Value, operands: &[Value]) -> Values {
        if let Some((first, last)) = self.bounds(b, false) {
            let clamped = b.binary(Op::UMin, cell, last);
            cell = b.binary(Op::Add, clamped, first);
        }
        self.act(b, op, cell, operands)
    }

    /// Changes a cell, unless it is outside. Clamping would damage the last one, where programs that overrun their
    /// buffer by a few items get away with it on native drivers.
    fn change(
        &self,
        b: &mut Builder,
        cell: Value,
        results: &[Ty],
        body: impl Fn(&mut Builder, Value) -> Values,
    ) -> Values {
        let Some((first, last)) = self.bounds(b, true) else { return body(b, cell) };
        let inside = b.binary(Op::ULe, cell, last);
        let label = b.open_if(inside, results);
        let cell = b.binary(Op::Add, cell, first);
        let values = body(b, cell);
        b.break_to(label, &values);
        b.close()
    }

    /// Reads the unit that lies `step` units after the one at `offset`, for lanes of a type.
    fn read_unit(&self, b: &mut Builder, offset: Offset, step: u32, ty: Ty) -> Value {
        let (lanes, unit_bytes) = (self.array.lanes, self.unit().bytes());
        let first = index_of(b, offset, unit_bytes, ty);
        let unit = b.binary_with(Op::Add, first, step.into());
        let (mut cell, lane) = (unit, b.binary_with(Op::URem, unit, lanes.into()));
        if lanes > 1 {
            let quotient = divide_word(b, unit, lanes);
            cell = offset.plus(b, step * unit_bytes).index_from(b, quotient, self.array.cell_bytes());
        }
        let value = match b.as_constant(lane) {
            Some(lane) => self.read(b, CellOp::Load, cell, &[])[lane as usize],
            None => self.read(b, CellOp::LoadLane, cell, &[lane])[0],
        };
        b.reinterpret(value, self.unit())
    }

    /// The position of the byte at `offset` within its unit, in bits.
    fn shift(&self, b: &mut Builder, offset: Offset, align: u32) -> Value {
        let byte = b.binary_with(Op::And, offset.word, ((self.unit().bytes() - 1) & !(align - 1)).into());
        let bit = b.binary_with(Op::Shl, byte, 3);
        b.resize(bit, self.unit(), false)
    }

    pub fn load(&self, b: &mut Builder, offset: Offset, align: u32, ty: Ty, lanes: usize) -> Values {
        let (bytes, cell_bytes, unit_bytes) = (ty.bytes() * lanes as u32, self.array.cell_bytes(), self.unit().bytes());
        if lanes == 1 && ty.is_int() && (bytes..4).contains(&align) && cell_bytes == 4 && self.allows_any_read(b) {
            return b.act(
                Action::Cell(CellAccess { array: self.array_index, op: CellOp::LoadPart }),
                &[offset.word],
                &[ty],
            );
        }
        let count = bytes.div_ceil(unit_bytes);
        let mut units = Values::new();
        if align >= cell_bytes {
            let first = index_of(b, offset, cell_bytes, ty);
            for step in 0..bytes.div_ceil(cell_bytes) {
                let cell = b.binary_with(Op::Add, first, step.into());
                units.extend(self.read(b, CellOp::Load, cell, &[]));
            }
            if (bytes, cell_bytes) == (32, 16) && matches!(self.array.space, ArraySpace::Slot(_)) {
                units[0] = after(b, units[0], units[units.len() / 2]);
            }
        } else {
            units.extend((0..count).map(|step| self.read_unit(b, offset, step, ty)));
        }
        if align < unit_bytes {
            if bytes + unit_bytes - align > count * unit_bytes {
                // The bytes may reach into one more unit. Where they do not, this reads the one before again.
                let end = offset.plus(b, bytes - 1);
                units.push(self.read_unit(b, end, 0, ty));
            }
            let shift = self.shift(b, offset, align);
            for position in 0..count as usize {
                units[position] = match units.get(position + 1) {
                    Some(&next) => b.funnel_right(units[position], next, shift),
                    None => b.binary(Op::LShr, units[position], shift),
                };
            }
        }
        b.repack(&units[..count as usize], ty)[..lanes].into()
    }

    pub fn store(&self, b: &mut Builder, offset: Offset, align: u32, lanes: &[Value]) {
        let ty = b.ty(lanes[0]);
        let (bytes, cell_bytes) = (ty.bytes() * lanes.len() as u32, self.array.cell_bytes());
        let piece = granule(align, bytes);
        if piece >= cell_bytes {
            let first = index_of(b, offset, cell_bytes, ty);
            for (step, values) in (0..).zip(b.repack(lanes, self.array.ty).chunks(self.array.lanes as usize)) {
                let cell = b.binary_with(Op::Add, first, step);
                self.change(b, cell, &[], |b, cell| self.store_cell(b, cell, values));
            }
            return;
        }
        if (bytes, cell_bytes) == (12, 16) {
            let cell = index_of(b, offset, cell_bytes, ty);
            let mut values = b.repack(lanes, Ty::I32);
            let old = self.read(b, CellOp::Load, cell, &[]);
            values.push(b.repack(&old, Ty::I32)[3]);
            let values = b.repack(&values, self.array.ty);
            self.change(b, cell, &[], |b, cell| self.store_cell(b, cell, &values));
            return;
        }
        // Whole cells at an address that only the launch can show to be aligned.
        let may_be_aligned = bytes % cell_bytes == 0;
        let packs_stores =
            self.packs_stores && matches!(self.array.space, ArraySpace::Slot(_)) && piece == bytes && cell_bytes == 4;
        if packs_stores {
            let value = b.repack(lanes, Ty::int(piece))[0];
            let (complete, word) = super::subgroup_stores::pack_word(b, offset.word, value);
            b.open_if(complete, &[]);
            let byte = b.binary_with(Op::And, offset.word, 3);
            let leads = b.binary_with(Op::Eq, byte, 0);
            b.open_if(leads, &[]);
            let cell = index_of(b, offset, cell_bytes, ty);
            self.change(b, cell, &[], |b, cell| self.store_cell(b, cell, &[word]));
            b.close();
            b.next_arm();
        } else if may_be_aligned {
            let misalignment = b.binary_with(Op::URem, offset.word, cell_bytes.into());
            let aligned = b.binary_with(Op::Eq, misalignment, 0);
            b.open_if(aligned, &[]);
            self.store(b, offset, cell_bytes, lanes);
            b.next_arm();
        }
        for (skip, value) in (0..).step_by(piece as usize).zip(b.repack(lanes, Ty::int(piece))) {
            let offset = offset.plus(b, skip);
            let (cell, shift) = (index_of(b, offset, cell_bytes, ty), self.shift(b, offset, piece));
            self.change(b, cell, &[], |b, cell| self.store_part(b, cell, shift, value));
        }
        if packs_stores || may_be_aligned {
            b.close();
        }
    }

    fn store_cell(&self, b: &mut Builder, cell: Value, values: &[Value]) -> Values {
        if !self.array.waits_for_stores {
            return self.act(b, CellOp::Store, cell, values);
        }
        // The target has no fence. A branch on what the store replaced, though never taken, has to wait for the store.
        let old = self.act(b, CellOp::Atomic(Atomic::Exchange), cell, values)[0];
        let (word, zero) = (b.cast(Op::Trunc, Ty::I32, old), b.param(Param::Zero));
        let nothing = b.binary(Op::And, word, zero);
        let never = b.binary_with(Op::Ne, nothing, 0);
        b.open_if(never, &[]);
        self.act(b, CellOp::Store, cell, &[old]);
        b.close()
    }

    /// Stores into a part of a cell, leaving the rest to whoever else is writing it.
    fn store_part(&self, b: &mut Builder, cell: Value, shift: Value, value: Value) -> Values {
        if self.array.atomic && self.array.is_read_back {
            self.update(b, cell, shift, Atomic::Exchange, &[value]);
            return Values::new();
        }
        let (ty, seen) = (b.ty(value), self.act(b, CellOp::Load, cell, &[])[0]);
        if !self.array.atomic {
            let new = with_field(b, seen, shift, value);
            return self.act(b, CellOp::Store, cell, &[new]);
        }
        // Flipping the bits that differ takes one atomic however many neighbours are busy. Only when another
        // work-item wrote the same bytes meanwhile does a loop make one whole value win.
        let expected = field(b, seen, shift, ty);
        let difference = b.binary(Op::Xor, expected, value);
        let wide = b.cast(Op::ZExt, self.unit(), difference);
        let flips = b.binary(Op::Shl, wide, shift);
        let before = self.act(b, CellOp::Atomic(Atomic::Xor), cell, &[flips])[0];
        let found = field(b, before, shift, ty);
        let raced = b.binary(Op::Ne, found, expected);
        b.open_if(raced, &[]);
        self.update(b, cell, shift, Atomic::Exchange, &[value]);
        b.close()
    }

    pub fn atomic(&self, b: &mut Builder, offset: Offset, op: Atomic, operands: &[Value]) -> Value {
        let ty = b.ty(operands[0]);
        if !self.array.atomic {
            let old = self.load(b, offset, ty.bytes(), ty, 1)[0];
            let new = apply(b, op, old, operands);
            self.store(b, offset, ty.bytes(), &[new]);
            return old;
        }
        let native = ty == self.array.ty && (self.array.signed || !matches!(op, Atomic::SMin | Atomic::SMax));
        let (cell, shift) = (index_of(b, offset, self.array.cell_bytes(), ty), self.shift(b, offset, ty.bytes()));
        self.change(b, cell, &[ty], |b, cell| match native {
            true if op == Atomic::CompareExchange => self.compare_exchange(b, cell, operands),
            true => self.act(b, CellOp::Atomic(op), cell, operands),
            false => one(self.update(b, cell, shift, op, operands)),
        })[0]
    }

    fn compare_exchange(&self, b: &mut Builder, cell: Value, operands: &[Value]) -> Values {
        let (label, _) = b.open_loop(&[], &[self.array.ty], Unroll::Never);
        let attempt = self.act(b, CellOp::Atomic(Atomic::CompareExchange), cell, operands);
        let differs = b.binary(Op::Ne, attempt[0], operands[0]);
        let settled = b.binary(Op::Or, attempt[1], differs);
        b.break_if(settled, label, &attempt[..1]);
        b.continue_to(label, &[]);
        b.close()
    }

    /// Any atomic on any part of a cell, by compare-exchange.
    fn update(&self, b: &mut Builder, cell: Value, shift: Value, op: Atomic, operands: &[Value]) -> Value {
        let (ty, first) = (b.ty(operands[0]), self.act(b, CellOp::Load, cell, &[]));
        let (label, seen) = b.open_loop(&first, &[ty], Unroll::Never);
        let old = field(b, seen[0], shift, ty);
        let new = apply(b, op, old, operands);
        let whole = with_field(b, seen[0], shift, new);
        let attempt = self.act(b, CellOp::Atomic(Atomic::CompareExchange), cell, &[seen[0], whole]);
        b.break_if(attempt[1], label, &[old]);
        b.continue_to(label, &attempt[..1]);
        b.close()[0]
    }
}

/// `value`, but only once `other` has arrived. Two loads that share a memory sector should be made together, or the
/// sector may be fetched twice.
fn after(b: &mut Builder, value: Value, other: Value) -> Value {
    let (ty, zero) = (b.ty(value), b.param(Param::Zero));
    let int = Ty::int(ty.bytes());
    let (bits, other, zero) = (b.reinterpret(value, int), b.reinterpret(other, int), b.cast(Op::ZExt, int, zero));
    let nothing = b.binary(Op::And, other, zero);
    let same = b.binary(Op::Xor, bits, nothing);
    b.reinterpret(same, ty)
}

fn field(b: &mut Builder, whole: Value, shift: Value, ty: Ty) -> Value {
    let lowered = b.binary(Op::LShr, whole, shift);
    b.cast(Op::Trunc, ty, lowered)
}

fn with_field(b: &mut Builder, whole: Value, shift: Value, value: Value) -> Value {
    let (ty, ones) = (b.ty(whole), b.int(b.ty(value), -1));
    // A value that is cut from a wider one is masked in its place, where one instruction does all the logic.
    let uncut = match b.def(value) {
        Def::Op(Op::Trunc, [wide, ..]) if b.possible_bits(wide) > b.ty(value).mask() => Some(b.resize(wide, ty, false)),
        _ => None,
    };
    let [mask, mut placed] = [ones, uncut.unwrap_or(value)].map(|part| {
        let wide = b.cast(Op::ZExt, ty, part);
        b.binary(Op::Shl, wide, shift)
    });
    if uncut.is_some() {
        placed = b.binary(Op::And, placed, mask);
    }
    let keep = b.not(mask);
    let kept = b.binary(Op::And, whole, keep);
    b.binary(Op::Or, kept, placed)
}

/// What an atomic leaves in memory.
fn apply(b: &mut Builder, op: Atomic, old: Value, operands: &[Value]) -> Value {
    match op.arithmetic() {
        Some(op) => b.binary(op, old, operands[0]),
        None if op == Atomic::Exchange => operands[0],
        None => {
            let expected = b.binary(Op::Eq, old, operands[0]);
            b.select(expected, operands[1], old)
        }
    }
}
