//! The instruction set OpenCL.std, whose instructions are OpenCL C's functions under nearly the same names.

use spirv::OpenclStd100Op as Std;

use super::Generator;
use crate::front::builtins::{Pointee, Shape};
use crate::front::spirv::Result;
use crate::front::spirv::decorations::rounding_suffix;
use crate::front::spirv::module::InstructionSet;
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::types::{Kind, Type, scalar};
use crate::ir::{Action, Op, Ty, Values};

impl Generator<'_> {
    pub(super) fn extended(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let (set, number, operands) = (instruction.word(2)?, instruction.word(3)?, instruction.rest(4));
        if *self.module.sets.get(&set).ok_or(format!("%{set} is no instruction set"))? == InstructionSet::WithoutEffect
        {
            return self.zero(ty);
        }
        let function = Std::from_u32(number).ok_or(format!("OpenCL.std has no instruction {number}"))?;
        let spelled = format!("{function:?}");
        let name = match function {
            Std::prefetch => return Ok(Values::new()),
            Std::printf => return self.printf(operands),
            _ if spelled.starts_with('v') => return self.vector_access(&spelled, operands, ty),
            Std::fclamp => "clamp",
            Std::fmax_common => "max",
            Std::fmin_common => "min",
            _ => spelled.strip_prefix("s_").or(spelled.strip_prefix("u_")).unwrap_or(&spelled),
        };
        let is_signed = |position: usize| match function {
            Std::s_upsample => position == 0,
            Std::nan | Std::shuffle | Std::shuffle2 => false,
            _ => !spelled.starts_with("u_"),
        };
        let mut args = self.arguments(operands, is_signed)?;
        args.iter_mut().flat_map(|(_, lanes)| lanes).for_each(|lane| *lane = self.revealed(*lane));
        let is_sum = matches!(function, Std::mad | Std::fma);
        Ok(self.builtin(name, args)?.into_iter().map(|lane| if is_sum { lane } else { self.hidden(lane) }).collect())
    }

    /// A call of one of LLVM's intrinsics that its translator leaves as imports, if `name` is one.
    pub(super) fn intrinsic(&mut self, name: &str, operands: &[Id]) -> Result<Option<Values>> {
        let stem = name.strip_prefix("llvm.").and_then(|name| name.rsplit_once('.')).map_or("", |(stem, _)| stem);
        let function = match stem {
            "uadd.sat" | "sadd.sat" => "add_sat",
            "usub.sat" | "ssub.sat" => "sub_sat",
            "umin" | "smin" | "umax" | "smax" => &stem[1..],
            _ => return Ok(None),
        };
        let args = self.arguments(operands, |_| stem.starts_with('s'))?;
        self.builtin(function, args).map(Some)
    }

    /// Operands as the arguments of a built-in function, given the signs of the integers among them.
    pub(super) fn arguments(&mut self, ids: &[Id], is_signed: impl Fn(usize) -> bool) -> Result<Vec<(Shape, Values)>> {
        let argument = |(position, &id): (usize, &Id)| {
            let operand = self.operand(id)?;
            let value = |ty: &Type| ty.numbers().map(|(ty, lanes)| (scalar(ty, is_signed(position)), lanes));
            let shape = match operand.ty.kind {
                Kind::Pointer(space, pointee) => {
                    let (element, lanes) = value(self.module.ty(pointee)?)?;
                    Shape::Pointer(space, Pointee::Value(element, lanes))
                }
                Kind::Event => Shape::Event,
                _ => value(operand.ty).map(|(element, lanes)| Shape::Value(element, lanes))?,
            };
            Ok((shape, operand.lanes))
        };
        ids.iter().enumerate().map(argument).collect()
    }

    /// The loads and stores, whose names in OpenCL C hold the width and the rounding.
    fn vector_access(&mut self, spelled: &str, operands: &[u32], ty: &Type) -> Result<Values> {
        let is_load = spelled.starts_with("vload");
        let (ids, literals) =
            operands.split_at_checked(if is_load { 2 } else { 3 }).ok_or("it has too few operands")?;
        let args = self.arguments(ids, |_| false)?;
        let width = if is_load { ty.numbers()?.1.into() } else { args[0].1.len() };
        let (stem, rounding) = match (spelled.strip_suffix("_r"), literals) {
            (Some(stem), &[mode]) => (stem, rounding_suffix(mode)?),
            _ => (spelled, ""),
        };
        let digits = if width > 1 { width.to_string() } else { String::new() };
        self.builtin(&format!("{}{digits}{rounding}", stem.trim_end_matches('n')), args)
    }

    fn printf(&mut self, operands: &[Id]) -> Result<Values> {
        let (&format, operands) = operands.split_first().ok_or("it has no format")?;
        let (mut args, mut widths) = (Values::from_elem(self.place(format, &[])?.address, 1), Vec::new());
        for &id in operands {
            let operand = self.operand(id)?;
            ensure!(operand.ty.pointer().is_ok() || operand.ty.numbers().is_ok(), "%{id} cannot be printed");
            widths.push(operand.lanes.len() as u8);
            for lane in operand.lanes {
                args.push(if self.b.ty(lane) == Ty::Bool { self.b.cast(Op::ZExt, Ty::I32, lane) } else { lane });
            }
        }
        Ok(self.b.act(Action::Printf(widths.into()), &args, &[Ty::I32]))
    }
}
