//! Conversions and casts.

use spirv::{MemorySemantics, Op as Code};

use super::Generator;
use crate::front::builtins::Shape;
use crate::front::spirv::Result;
use crate::front::spirv::reader::Instruction;
use crate::front::spirv::types::{Type, scalar};
use crate::ir::{Op, Space, Ty, Values, one};

pub(super) fn is_conversion(op: Code) -> bool {
    (Code::ConvertFToU as u32..=Code::Bitcast as u32).contains(&(op as u32)) || op == Code::GenericPtrMemSemantics
}

impl Generator<'_> {
    pub(super) fn convert(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let id = instruction.word(2)?;
        // Whether the operand and the result are signed integers, unless they are floats.
        let (from, to) = match instruction.op {
            Code::ConvertFToU => (None, Some(false)),
            Code::ConvertFToS => (None, Some(true)),
            Code::ConvertUToF => (Some(false), None),
            Code::ConvertSToF => (Some(true), None),
            Code::UConvert => (Some(false), Some(false)),
            Code::SConvert => (Some(true), Some(true)),
            Code::SatConvertUToS => (Some(false), Some(true)),
            Code::SatConvertSToU => (Some(true), Some(false)),
            Code::FConvert => (None, None),
            Code::Bitcast => return self.bitcast(instruction, ty),
            _ => return self.cast_pointer(instruction, ty),
        };
        let is_such = |sign: Option<bool>, ty: Ty| if sign.is_some() { ty.is_int() } else { ty.is_float() };
        let (lanes, (element, width)) = (self.numbers(id, |ty| is_such(from, ty))?, ty.numbers()?);
        ensure!(is_such(to, element), "its result has the wrong type");
        let decorations = self.module.decorations(instruction.word(1)?);
        let saturates = to.is_some() && (decorations.saturates || from.is_some_and(|from| Some(from) != to));
        let signed = from == Some(true);
        if saturates || decorations.rounding.is_some() {
            let target = Shape::Value(scalar(element, to == Some(true)), width);
            let name = format!(
                "convert_{target}{}{}",
                if saturates { "_sat" } else { "" },
                decorations.rounding.unwrap_or("")
            );
            return self.builtin(&name, [self.argument(lanes, signed)]);
        }
        let convert = |lane| match (from, to) {
            (Some(_), Some(_)) => self.b.resize(lane, element, signed),
            (Some(_), None) => self.b.cast(if signed { Op::SToF } else { Op::UToF }, element, lane),
            (None, Some(signed)) => self.b.cast(if signed { Op::FToS } else { Op::FToU }, element, lane),
            (None, None) => self.b.cast(Op::FConvert, element, lane),
        };
        Ok(lanes.into_iter().map(convert).collect())
    }

    fn bitcast(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let operand = self.operand(instruction.word(2)?)?;
        if operand.ty.matches(ty) {
            return Ok(operand.lanes);
        }
        let bits = |ty: &Type| {
            let (element, lanes) = if ty.pointer().is_ok() { (Ty::Ptr, 1) } else { ty.numbers().ok()? };
            (element != Ty::Bool).then(|| element.bits() * u32::from(lanes))
        };
        ensure!(bits(ty).is_some() && bits(ty) == bits(operand.ty), "its operand and its result differ in size");
        Ok(self.b.repack(&operand.lanes, ty.lanes()[0]))
    }

    fn cast_pointer(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let id = instruction.word(2)?;
        if instruction.op == Code::ConvertUToPtr {
            let address = self.integer(id, Ty::I64, false)?;
            return ty.pointer().map(|_| one(self.b.cast(Op::IntToPtr, Ty::Ptr, address)));
        }
        let pointer = self.operand(id)?;
        pointer.ty.pointer()?;
        match (instruction.op, ty.numbers()) {
            (Code::ConvertPtrToU, Ok((element, 1))) if element.is_int() => {
                let address = self.b.cast(Op::PtrToInt, Ty::I64, pointer.lanes[0]);
                Ok(one(self.b.resize(address, element, false)))
            }
            (Code::PtrCastToGeneric | Code::GenericCastToPtr, _) => ty.pointer().map(|_| pointer.lanes),
            (Code::GenericCastToPtrExplicit, _) => Ok(one(self.b.to_space(pointer.lanes[0], ty.pointer()?.0))),
            (Code::GenericPtrMemSemantics, _) => {
                let is_local = self.b.points_into(pointer.lanes[0], Space::Local);
                let [local, other] = [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY]
                    .map(|semantics| self.b.word(semantics.bits()));
                Ok(one(self.b.select(is_local, local, other)))
            }
            _ => Err(super::UNSUPPORTED.into()),
        }
    }
}
