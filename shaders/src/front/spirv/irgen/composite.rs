//! Vectors, arrays and structs as values.

use spirv::Op as Code;

use super::Generator;
use super::memory::{Place, private};
use crate::front::spirv::Result;
use crate::front::spirv::module::Definition;
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::types::Type;
use crate::ir::{Op, Ty, Value, Values, one};

impl<'m> Generator<'m> {
    /// The part of an aggregate's copy that some indices name.
    fn part(&mut self, address: Value, whole: &'m Type, indices: &[u32]) -> Result<Place<'m>> {
        let (mut ty, mut offset) = (whole, 0);
        for &index in indices {
            let (member, skip) = self.module.member(ty, index)?;
            (ty, offset) = (member, offset + skip);
        }
        let access = private(whole).at(offset.into());
        Ok(Place { address: self.b.binary_with(Op::PtrAdd, address, offset.into()), access, ty })
    }

    pub(super) fn construct(&mut self, parts: &[Id], ty: &'m Type) -> Result<Values> {
        if !ty.is_aggregate() {
            let lanes: Vec<Values> = parts.iter().map(|&part| self.numbers(part, |_| true)).collect::<Result<_>>()?;
            return Ok(lanes.into_iter().flatten().collect());
        }
        let address = self.temporary(ty);
        for (index, &part) in (0..).zip(parts) {
            let place = self.part(address, ty, &[index])?;
            self.assign(place, part)?;
        }
        Ok(one(address))
    }

    /// A struct of two members.
    pub(super) fn pair(&mut self, ty: &'m Type, members: [Values; 2]) -> Result<Values> {
        ensure!(ty.is_aggregate(), "its result has the wrong type");
        let address = self.temporary(ty);
        for (index, lanes) in (0..).zip(members) {
            let place = self.part(address, ty, &[index])?;
            ensure!(self.b.function().types(&lanes) == place.ty.lanes(), "its result has the wrong type");
            self.store(place.address, place.access, place.ty, &lanes)?;
        }
        Ok(one(address))
    }

    pub(super) fn extract(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let (mut id, mut indices) = (instruction.word(2)?, instruction.rest(3));
        // A part of a constant is a constant, which needs no memory.
        while let (Some(global), [index, rest @ ..]) = (self.module.globals.get(&id), indices)
            && let Definition::Composite(parts) = global.definition
        {
            (id, indices) = (*parts.get(*index as usize).ok_or(format!("there is no part {index}"))?, rest);
        }
        let whole = self.operand(id)?;
        if indices.is_empty() {
            return self.typed(id, ty);
        } else if !whole.ty.is_aggregate() {
            return Ok(one(whole.lanes[lane(whole.ty, indices)?]));
        }
        let part = self.part(whole.lanes[0], whole.ty, indices)?;
        ensure!(part.ty.matches(ty), "its result has the wrong type");
        self.load(part.address, part.access, ty)
    }

    pub(super) fn insert(&mut self, instruction: &Instruction, ty: &'m Type) -> Result<Values> {
        let (value, whole, indices) = (instruction.word(2)?, instruction.word(3)?, instruction.rest(4));
        if !ty.is_aggregate() {
            let mut lanes = self.typed(whole, ty)?;
            lanes[lane(ty, indices)?] = self.numbers(value, |_| true)?[0];
            return Ok(lanes);
        }
        let address = self.temporary(ty);
        self.assign(Place { address, access: private(ty), ty }, whole)?;
        let part = self.part(address, ty, indices)?;
        self.assign(part, value)?;
        Ok(one(address))
    }

    /// A shuffle, or an access to a lane that is chosen at run time.
    pub(super) fn rearrange(&mut self, instruction: &Instruction) -> Result<Values> {
        let mut lanes = self.numbers(instruction.word(2)?, |_| true)?;
        let element = self.b.ty(lanes[0]);
        let zero = self.b.constant(element, 0);
        if instruction.op == Code::VectorShuffle {
            lanes.extend(self.numbers(instruction.word(3)?, |ty| ty == element)?);
            return Ok(instruction.rest(4).iter().map(|&pick| *lanes.get(pick as usize).unwrap_or(&zero)).collect());
        }
        let inserts = instruction.op == Code::VectorInsertDynamic;
        let index = self.integer(instruction.word(3 + usize::from(inserts))?, Ty::I32, false)?;
        let hits: Values = (0..lanes.len()).map(|lane| self.b.binary_with(Op::Eq, index, lane as i64)).collect();
        if inserts {
            let value = self.numbers(instruction.word(3)?, |ty| ty == element)?[0];
            return Ok(hits.into_iter().zip(lanes).map(|(hit, lane)| self.b.select(hit, value, lane)).collect());
        }
        Ok(one(hits.into_iter().zip(lanes).fold(zero, |other, (hit, lane)| self.b.select(hit, lane, other))))
    }

    pub(super) fn select(&mut self, instruction: &Instruction, ty: &'m Type) -> Result<Values> {
        let conditions = self.numbers(instruction.word(2)?, |ty| ty == Ty::Bool)?;
        let (if_true, if_false) = (self.typed(instruction.word(3)?, ty)?, self.typed(instruction.word(4)?, ty)?);
        if !ty.is_aggregate() {
            let choices = if_true.into_iter().zip(if_false).zip(conditions.iter().cycle());
            return Ok(choices.map(|((one, other), &condition)| self.b.select(condition, one, other)).collect());
        }
        // Both meet in one copy, so that no pointer is chosen at run time.
        let address = self.temporary(ty);
        self.b.open_if(conditions[0], &[]);
        self.store_private(address, ty, &if_true)?;
        self.b.next_arm();
        self.store_private(address, ty, &if_false)?;
        self.b.close();
        Ok(one(address))
    }
}

/// The lane of a vector that the indices name.
fn lane(vector: &Type, indices: &[u32]) -> Result<usize> {
    match (indices, vector.numbers()?) {
        (&[index], (_, lanes)) if index < lanes.into() => Ok(index as usize),
        _ => Err("the vector has no such element".into()),
    }
}
