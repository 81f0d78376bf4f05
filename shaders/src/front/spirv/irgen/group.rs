//! Operations across a work-group or a subgroup.

use spirv::{GroupOperation, Op as Code};

use super::{Generator, UNSUPPORTED};
use crate::front::spirv::Result;
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::types::Type;
use crate::ir::{Op, Ty, Value, Values, one};

/// The end of the name of OpenCL C's reduction or scan, and whether it takes signed integers.
fn combination(code: Code) -> Option<(&'static str, bool)> {
    Some(match code {
        Code::GroupIAdd | Code::GroupFAdd => ("add", false),
        Code::GroupIMulKHR | Code::GroupFMulKHR => ("mul", false),
        Code::GroupFMin | Code::GroupUMin | Code::GroupSMin => ("min", code == Code::GroupSMin),
        Code::GroupFMax | Code::GroupUMax | Code::GroupSMax => ("max", code == Code::GroupSMax),
        Code::GroupBitwiseAndKHR | Code::GroupLogicalAndKHR => ("and", false),
        Code::GroupBitwiseOrKHR | Code::GroupLogicalOrKHR => ("or", false),
        Code::GroupBitwiseXorKHR | Code::GroupLogicalXorKHR => ("xor", false),
        _ => return None,
    })
}

/// The same for a function that reads another work-item's value.
fn exchange(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::GroupBroadcast => "broadcast",
        Code::GroupNonUniformShuffle | Code::SubgroupShuffleINTEL => "shuffle",
        Code::GroupNonUniformShuffleXor | Code::SubgroupShuffleXorINTEL => "shuffle_xor",
        Code::GroupNonUniformShuffleUp | Code::SubgroupShuffleUpINTEL => "shuffle_up",
        Code::GroupNonUniformShuffleDown | Code::SubgroupShuffleDownINTEL => "shuffle_down",
        Code::GroupNonUniformRotateKHR => "rotate",
        _ => return None,
    })
}

pub(super) fn is_group_operation(code: Code) -> bool {
    matches!(code, Code::GroupAll | Code::GroupAny) || combination(code).is_some() || exchange(code).is_some()
}

impl Generator<'_> {
    pub(super) fn group(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let code = instruction.op;
        if let Code::SubgroupShuffleUpINTEL | Code::SubgroupShuffleDownINTEL = code {
            return self.shuffle_across(instruction, ty);
        }
        let has_scope = !matches!(code, Code::SubgroupShuffleINTEL | Code::SubgroupShuffleXorINTEL);
        let is_subgroup = !has_scope || self.is_subgroup(instruction.word(2)?)?;
        let group = if is_subgroup { "sub_group" } else { "work_group" };
        let (name, value, signed, more) =
            match (combination(code), exchange(code), instruction.rest(2 + usize::from(has_scope))) {
                (Some((operation, signed)), _, &[kind, value]) => {
                    let kind = match GroupOperation::from_u32(kind) {
                        Some(GroupOperation::Reduce) => "reduce",
                        Some(GroupOperation::InclusiveScan) => "scan_inclusive",
                        Some(GroupOperation::ExclusiveScan) => "scan_exclusive",
                        _ => return Err(UNSUPPORTED.into()),
                    };
                    (format!("{group}_{kind}_{operation}"), value, signed, Values::new())
                }
                (_, Some(verb), &[value, ref ids @ ..]) => {
                    let clustered =
                        if code == Code::GroupNonUniformRotateKHR && ids.len() == 2 { "clustered_" } else { "" };
                    let more = self.indices(ids, if is_subgroup { Ty::I32 } else { Ty::I64 })?;
                    (format!("{group}_{clustered}{verb}"), value, false, more)
                }
                (None, None, &[value]) => (
                    format!("{group}_{}", if code == Code::GroupAll { "all" } else { "any" }),
                    value,
                    true,
                    Values::new(),
                ),
                _ => return Err("its operands are wrong".into()),
            };
        self.each_lane(&name, (value, ty, signed), &more)
    }

    /// The lanes of integer operands, as one type.
    fn indices(&mut self, ids: &[Id], ty: Ty) -> Result<Values> {
        let lanes: Vec<Values> = ids.iter().map(|&id| self.numbers(id, Ty::is_int)).collect::<Result<_>>()?;
        Ok(lanes.into_iter().flatten().map(|lane| self.b.resize(lane, ty, false)).collect())
    }

    /// Calls a function of scalars for each lane of an operand, which has its type and its sign.
    fn each_lane(&mut self, name: &str, (id, ty, signed): (Id, &Type, bool), more: &[Value]) -> Result<Values> {
        let (is_bool, lanes) = (ty.numbers()?.0 == Ty::Bool, self.typed(id, ty)?);
        let call = |lane| {
            let lane = if is_bool { self.b.cast(Op::ZExt, Ty::I32, lane) } else { lane };
            let more = more.iter().map(|&value| self.argument(one(value), false));
            let args: Vec<_> = std::iter::once(self.argument(one(lane), signed)).chain(more).collect();
            let result = self.builtin(name, args)?[0];
            Ok(if is_bool { self.b.binary_with(Op::Ne, result, 0) } else { result })
        };
        lanes.into_iter().map(call).collect()
    }

    /// Intel's relative shuffles, which read from two values as if they were one subgroup of twice the size.
    fn shuffle_across(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let distance = self.integer(instruction.word(4)?, Ty::I32, false)?;
        let (lane, size) =
            (self.builtin("get_sub_group_local_id", [])?[0], self.builtin("get_max_sub_group_size", [])?[0]);
        let position = if instruction.op == Code::SubgroupShuffleUpINTEL {
            let in_second = self.b.binary(Op::Add, lane, size);
            self.b.binary(Op::Sub, in_second, distance)
        } else {
            self.b.binary(Op::Add, lane, distance)
        };
        let (is_first, source) = (self.b.binary(Op::ULt, position, size), self.b.binary(Op::URem, position, size));
        let first = self.each_lane("sub_group_shuffle", (instruction.word(2)?, ty, false), &[source])?;
        let second = self.each_lane("sub_group_shuffle", (instruction.word(3)?, ty, false), &[source])?;
        Ok(first.into_iter().zip(second).map(|(first, second)| self.b.select(is_first, first, second)).collect())
    }
}
