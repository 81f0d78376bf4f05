//! Variables, addresses, loads and stores.

use spirv::{MemoryAccess as Mask, Op as Code};

use super::Generator;
use crate::front::spirv::Result;
use crate::front::spirv::module::Definition;
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::types::{Kind, Type};
use crate::ir::{Action, MemoryAccess, Op, Space, Storage, Ty, Unroll, Value, Values, one};
use crate::limits::MAX_OBJECT_BYTES;

/// The flags of a memory operand that one word follows.
const WITH_WORD: Mask = Mask::ALIGNED
    .union(Mask::MAKE_POINTER_AVAILABLE)
    .union(Mask::MAKE_POINTER_VISIBLE)
    .union(Mask::ALIAS_SCOPE_INTEL_MASK)
    .union(Mask::NO_ALIAS_INTEL_MASK);

/// An address, how to reach it, and what lies there.
#[derive(Clone, Copy)]
pub(super) struct Place<'m> {
    pub address: Value,
    pub access: MemoryAccess,
    pub ty: &'m Type,
}

/// How an aggregate's own copy is reached.
pub(super) fn private(ty: &Type) -> MemoryAccess {
    MemoryAccess::new(Space::Private, ty.align)
}

impl<'m> Generator<'m> {
    pub(super) fn temporary(&mut self, ty: &Type) -> Value {
        self.b.variable("t".into(), Storage::Private, ty.size)
    }

    /// What a pointer points to, given the memory operands of the access.
    pub(super) fn place(&mut self, id: Id, operands: &[u32]) -> Result<Place<'m>> {
        let pointer = self.operand(id)?;
        let (space, pointee) = pointer.ty.pointer()?;
        let (ty, mask) = (self.module.ty(pointee)?, Mask::from_bits_retain(operands.first().copied().unwrap_or(0)));
        let align = match operands.get(1).filter(|_| mask.contains(Mask::ALIGNED)) {
            Some(&align) => align,
            None if self.unaligned.contains(&id) => 1,
            None => ty.align,
        };
        ensure!(align.is_power_of_two(), "an alignment of {align} is no power of two");
        let access = MemoryAccess { space, align, volatile: mask.contains(Mask::VOLATILE) };
        Ok(Place { address: pointer.lanes[0], access, ty })
    }

    pub(super) fn load(&mut self, address: Value, access: MemoryAccess, ty: &Type) -> Result<Values> {
        Ok(match ty.lanes()[..] {
            _ if ty.is_aggregate() => one(self.duplicate(address, access, ty)),
            [Ty::Ptr, Ty::I32] => {
                let sampler = self.b.binary_with(Op::PtrAdd, address, 8);
                [(address, Ty::Ptr), (sampler, Ty::I32)].map(|(at, ty)| self.b.load(at, access.at(8), ty, 1)[0])[..]
                    .into()
            }
            ref lanes @ [Ty::Bool, ..] => {
                let bytes = self.b.load(address, access, Ty::I8, lanes.len());
                bytes.into_iter().map(|byte| self.b.binary_with(Op::Ne, byte, 0)).collect()
            }
            ref lanes @ [lane, ..] => self.b.load(address, access, lane, lanes.len()),
            [] => return Err("the type has no values".into()),
        })
    }

    pub(super) fn store(&mut self, address: Value, access: MemoryAccess, ty: &Type, lanes: &[Value]) -> Result<()> {
        match ty.lanes()[..] {
            _ if ty.is_aggregate() => self.copy((address, access), (lanes[0], private(ty)), ty.size),
            [Ty::Ptr, Ty::I32] => {
                let sampler = self.b.binary_with(Op::PtrAdd, address, 8);
                self.b.store(address, access, &lanes[..1]);
                self.b.store(sampler, access.at(8), &lanes[1..]);
            }
            [Ty::Bool, ..] => {
                let bytes: Values = lanes.iter().map(|&lane| self.b.cast(Op::ZExt, Ty::I8, lane)).collect();
                self.b.store(address, access, &bytes);
            }
            [_, ..] => self.b.store(address, access, lanes),
            [] => return Err("the type has no values".into()),
        }
        Ok(())
    }

    pub(super) fn load_private(&mut self, address: Value, ty: &Type) -> Result<Values> {
        self.load(address, private(ty), ty)
    }

    pub(super) fn store_private(&mut self, address: Value, ty: &Type, lanes: &[Value]) -> Result<()> {
        self.store(address, private(ty), ty, lanes)
    }

    /// The address of a new copy.
    pub(super) fn duplicate(&mut self, address: Value, access: MemoryAccess, ty: &Type) -> Value {
        let copy = self.temporary(ty);
        self.copy((copy, private(ty)), (address, access), ty.size);
        copy
    }

    fn copy(&mut self, to: (Value, MemoryAccess), from: (Value, MemoryAccess), size: u32) {
        if size > 0 {
            self.b.act(Action::Copy { size, to: to.1, from: from.1 }, &[to.0, from.0], &[]);
        }
    }

    fn clear(&mut self, address: Value, to: MemoryAccess, size: u32) {
        if size > 0 {
            self.b.act(Action::Zero { size, to }, &[address], &[]);
        }
    }

    pub(super) fn zero(&mut self, ty: &Type) -> Result<Values> {
        if !ty.is_aggregate() {
            return Ok(ty.lanes().into_iter().map(|lane| self.b.constant(lane, 0)).collect());
        }
        let address = self.temporary(ty);
        self.clear(address, private(ty), ty.size);
        Ok(one(address))
    }

    fn is_zero(&self, id: Id) -> bool {
        self.module.globals.get(&id).is_some_and(|global| matches!(global.definition, Definition::Zero))
    }

    /// Stores the value that an id names.
    pub(super) fn assign(&mut self, Place { address, access, ty }: Place, value: Id) -> Result<()> {
        if ty.is_aggregate() && self.is_zero(value) {
            self.clear(address, access, ty.size);
            return Ok(());
        }
        let lanes = self.typed(value, ty)?;
        self.store(address, access, ty, &lanes)
    }

    pub(super) fn variable(&mut self, instruction: &Instruction, pointer: &Type) -> Result<Values> {
        let (Space::Private, pointee) = pointer.pointer()? else { return Err("it must be private".into()) };
        let ty = self.module.ty(pointee)?;
        let address = self.b.variable(self.module.name(instruction.word(1)?, "t"), Storage::Private, ty.size);
        if let &[initializer] = instruction.rest(3) {
            self.assign(Place { address, access: private(ty), ty }, initializer)?;
        }
        Ok(one(address))
    }

    pub(super) fn read(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let place = self.place(instruction.word(2)?, instruction.rest(3))?;
        ensure!(place.ty.matches(ty), "its result has the wrong type");
        self.load(place.address, place.access, ty)
    }

    pub(super) fn write(&mut self, instruction: &Instruction) -> Result<()> {
        let is_sized = instruction.op == Code::CopyMemorySized;
        let (target, source, operands) =
            (instruction.word(0)?, instruction.word(1)?, instruction.rest(2 + usize::from(is_sized)));
        let mut to = self.place(target, operands)?;
        ensure!(to.access.space != Space::Constant, "it writes to constant memory");
        if instruction.op == Code::Store {
            return self.assign(to, source);
        }
        // The source has the second memory operand, if there are two.
        let first_length = operands.first().map_or(0, |mask| 1 + (mask & WITH_WORD.bits()).count_ones() as usize);
        let mut from =
            self.place(source, operands.get(first_length..).filter(|it| !it.is_empty()).unwrap_or(operands))?;
        // Older producers give a lone operand the target's alignment, whatever the source's is.
        if operands.len() <= first_length && from.access.space != Space::Constant {
            from.access.align = from.access.align.min(from.ty.align);
        }
        let size = if is_sized {
            self.integer(instruction.word(2)?, Ty::I64, false)?
        } else {
            self.b.int(Ty::I64, to.ty.size.into())
        };
        match self.b.as_constant(size) {
            Some(size) if size > MAX_OBJECT_BYTES as u64 => return Err(format!("it copies {size} bytes")),
            Some(size) if self.holds_zeros(from.address) => self.clear(to.address, to.access, size as u32),
            Some(size) => self.copy((to.address, to.access), (from.address, from.access), size as u32),
            None => {
                (to.access.align, from.access.align) = (1, 1);
                self.copy_bytes(to, from, size);
            }
        }
        Ok(())
    }

    /// Whether it is the address of a constant of zeros, from which producers copy to clear memory.
    fn holds_zeros(&self, address: Value) -> bool {
        let Some((&id, global)) = self.globals.get(&address).map(|id| (id, &self.module.globals[id])) else {
            return false;
        };
        let is_constant = self.module.decorations(id).is_constant;
        is_constant && matches!(global.definition, Definition::Variable(Some(contents)) if self.is_zero(contents))
    }

    fn copy_bytes(&mut self, to: Place, from: Place, size: Value) {
        let first = self.b.int(Ty::I64, 0);
        let (label, index) = self.b.open_loop(&[first], &[], Unroll::Auto);
        let done = self.b.binary(Op::ULe, size, index[0]);
        self.b.break_if(done, label, &[]);
        let [target, source] = [to, from].map(|place| self.b.binary(Op::PtrAdd, place.address, index[0]));
        let byte = self.b.load(source, from.access, Ty::I8, 1);
        self.b.store(target, to.access, &byte);
        let next = self.b.binary_with(Op::Add, index[0], 1);
        self.b.continue_to(label, &[next]);
        self.b.close();
    }

    /// An access chain.
    pub(super) fn chain(&mut self, instruction: &Instruction, result: &Type) -> Result<Values> {
        let (base, mut indices) = (instruction.word(2)?, instruction.rest(3));
        let Place { mut address, mut ty, .. } = self.place(base, &[])?;
        let mut is_unaligned = self.unaligned.contains(&base);
        if matches!(instruction.op, Code::PtrAccessChain | Code::InBoundsPtrAccessChain) {
            // With no more indices the two types must be equal, but LLVM's translator may lose a cast of the base.
            let step = if indices.len() == 1 { self.module.ty(result.pointer()?.1)? } else { ty };
            address = self.element(address, instruction.word(3)?, step)?;
            indices = &indices[1..];
        }
        for &index in indices {
            match ty.kind {
                Kind::Array { element, .. } | Kind::Vector { element, .. } => {
                    ty = self.module.ty(element)?;
                    address = self.element(address, index, ty)?;
                }
                _ => {
                    is_unaligned |= matches!(ty.kind, Kind::Struct { is_packed: true, .. });
                    let index = self.integer(index, Ty::I32, false)?;
                    let index = self.b.as_constant(index).ok_or("a member's index must be a constant")?;
                    let (member, skip) = self.module.member(ty, index as u32)?;
                    (ty, address) = (member, self.b.binary_with(Op::PtrAdd, address, skip.into()));
                }
            }
        }
        self.unaligned.extend(is_unaligned.then_some(instruction.word(1)?));
        Ok(one(address))
    }

    fn element(&mut self, address: Value, index: Id, ty: &Type) -> Result<Value> {
        let index = self.integer(index, Ty::I64, true)?;
        let offset = self.b.binary_with(Op::Mul, index, ty.size.into());
        Ok(self.b.binary(Op::PtrAdd, address, offset))
    }

    /// `OpSizeOf` and `OpPtrDiff`.
    pub(super) fn measure(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let (first, (result, _)) = (self.place(instruction.word(2)?, &[])?, ty.numbers()?);
        ensure!(result.is_int(), "its result has the wrong type");
        let mut answer = self.b.int(Ty::I64, first.ty.size.into());
        if instruction.op == Code::PtrDiff {
            let second = self.place(instruction.word(3)?, &[])?;
            let [to, from] = [first, second].map(|place| self.b.cast(Op::PtrToInt, Ty::I64, place.address));
            let bytes = self.b.binary(Op::Sub, to, from);
            answer = self.b.binary(Op::SDiv, bytes, answer);
        }
        Ok(one(self.b.resize(answer, result, true)))
    }
}
