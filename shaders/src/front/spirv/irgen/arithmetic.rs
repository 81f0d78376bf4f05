//! Arithmetic, bitwise and logical operations, and comparisons.

use spirv::Op as Code;

use super::{Generator, UNSUPPORTED};
use crate::front::builtins;
use crate::front::spirv::Result;
use crate::front::spirv::reader::Instruction;
use crate::front::spirv::types::Type;
use crate::ir::{Builder, Def, Op, Ty, Value, Values, one};

/// The operation of the IR that an instruction is, and whether its operands change places.
fn plain(code: Code) -> Option<(Op, bool)> {
    let op = match code {
        Code::IAdd => Op::Add,
        Code::ISub => Op::Sub,
        Code::IMul => Op::Mul,
        Code::UDiv => Op::UDiv,
        Code::SDiv => Op::SDiv,
        Code::UMod => Op::URem,
        Code::SRem => Op::SRem,
        Code::BitwiseAnd | Code::LogicalAnd => Op::And,
        Code::BitwiseOr | Code::LogicalOr => Op::Or,
        Code::BitwiseXor | Code::LogicalNotEqual => Op::Xor,
        Code::IEqual | Code::LogicalEqual | Code::PtrEqual => Op::Eq,
        Code::INotEqual | Code::PtrNotEqual => Op::Ne,
        Code::ULessThan | Code::UGreaterThan => Op::ULt,
        Code::SLessThan | Code::SGreaterThan => Op::SLt,
        Code::ULessThanEqual | Code::UGreaterThanEqual => Op::ULe,
        Code::SLessThanEqual | Code::SGreaterThanEqual => Op::SLe,
        _ => return None,
    };
    Some((
        op,
        matches!(code, Code::UGreaterThan | Code::SGreaterThan | Code::UGreaterThanEqual | Code::SGreaterThanEqual),
    ))
}

/// The relational function of OpenCL C that an instruction is, and whether it is the opposite.
fn relation(code: Code) -> Option<(&'static str, bool)> {
    Some(match code {
        Code::FOrdEqual => ("isequal", false),
        Code::FUnordNotEqual => ("isnotequal", false),
        Code::FOrdNotEqual | Code::LessOrGreater => ("islessgreater", false),
        Code::FUnordEqual => ("islessgreater", true),
        Code::FOrdLessThan => ("isless", false),
        Code::FUnordGreaterThanEqual => ("isless", true),
        Code::FOrdLessThanEqual => ("islessequal", false),
        Code::FUnordGreaterThan => ("islessequal", true),
        Code::FOrdGreaterThan => ("isgreater", false),
        Code::FUnordLessThanEqual => ("isgreater", true),
        Code::FOrdGreaterThanEqual => ("isgreaterequal", false),
        Code::FUnordLessThan => ("isgreaterequal", true),
        Code::Ordered => ("isordered", false),
        Code::Unordered => ("isunordered", false),
        Code::IsNan => ("isnan", false),
        Code::IsInf => ("isinf", false),
        Code::IsFinite => ("isfinite", false),
        Code::IsNormal => ("isnormal", false),
        Code::SignBitSet => ("signbit", false),
        _ => return None,
    })
}

fn is_integer_or_bool(ty: Ty) -> bool {
    ty.is_int() || ty == Ty::Bool
}

impl<'m> Generator<'m> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction, ty: &'m Type) -> Result<Values> {
        use Code::*;
        let code = instruction.op;
        if let Some((op, swapped)) = plain(code) {
            let (left, right) = match code {
                PtrEqual | PtrNotEqual => {
                    let (left, right) =
                        (self.place(instruction.word(2)?, &[])?, self.place(instruction.word(3)?, &[])?);
                    (one(left.address), one(right.address))
                }
                _ if matches!(op, Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne) => {
                    self.both(instruction, is_integer_or_bool)?
                }
                _ => self.both(instruction, Ty::is_int)?,
            };
            let (left, right) = if swapped { (right, left) } else { (left, right) };
            return Ok(left.into_iter().zip(right).map(|(x, y)| integer_operation(&mut self.b, op, x, y)).collect());
        } else if let Some((name, is_opposite)) = relation(code) {
            let args = self.arguments(instruction.rest(2), |_| true)?;
            let test = if is_opposite { Op::Eq } else { Op::Ne };
            return Ok(self.builtin(name, args)?.into_iter().map(|lane| self.b.binary_with(test, lane, 0)).collect());
        }
        match code {
            FAdd | FSub | FMul | FDiv | FRem | FMod | FNegate | VectorTimesScalar | Dot | ArithmeticFenceEXT => {
                self.float_operation(instruction)
            }
            SNegate => self.map(instruction, Ty::is_int, Builder::negate),
            Not | LogicalNot => self.map(instruction, is_integer_or_bool, Builder::not),
            BitCount => {
                let (result, _) = ty.numbers()?;
                ensure!(result.is_int(), "its result has the wrong type");
                self.map(instruction, Ty::is_int, |b, x| {
                    let count = b.unary(Op::Popcount, x);
                    b.resize(count, result, false)
                })
            }
            Any | All => {
                let (lanes, op) = (
                    self.numbers(instruction.word(2)?, |ty| ty == Ty::Bool)?,
                    if code == Any { Op::Or } else { Op::And },
                );
                Ok(lanes.into_iter().reduce(|all, lane| self.b.binary(op, all, lane)).into_iter().collect())
            }
            SMod => {
                let (left, right) = self.both(instruction, Ty::is_int)?;
                Ok(left.into_iter().zip(right).map(|(x, y)| signed_modulo(&mut self.b, x, y)).collect())
            }
            ShiftLeftLogical => self.shift(instruction, Op::Shl),
            ShiftRightLogical => self.shift(instruction, Op::LShr),
            ShiftRightArithmetic => self.shift(instruction, Op::AShr),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => {
                let (left, right) = self.both(instruction, Ty::is_int)?;
                let (low, high) = left.into_iter().zip(right).map(|(x, y)| extended(&mut self.b, code, x, y)).unzip();
                self.pair(ty, [low, high])
            }
            BitReverse => {
                let args = self.arguments(instruction.rest(2), |_| false)?;
                self.builtin("bit_reverse", args)
            }
            BitFieldInsert => self.bit_field("bitfield_insert", instruction.rest(2)),
            BitFieldSExtract => self.bit_field("bitfield_extract_signed", instruction.rest(2)),
            BitFieldUExtract => self.bit_field("bitfield_extract_unsigned", instruction.rest(2)),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.integer_dot(instruction, ty),
            _ => Err(UNSUPPORTED.into()),
        }
    }

    /// Two operands of one type.
    fn both(&mut self, instruction: &Instruction, fits: fn(Ty) -> bool) -> Result<(Values, Values)> {
        let first = instruction.word(2)?;
        let ty = self.operand(first)?.ty;
        Ok((self.numbers(first, fits)?, self.typed(instruction.word(3)?, ty)?))
    }

    fn map(
        &mut self,
        instruction: &Instruction,
        fits: fn(Ty) -> bool,
        each: impl Fn(&mut Builder, Value) -> Value,
    ) -> Result<Values> {
        Ok(self.numbers(instruction.word(2)?, fits)?.into_iter().map(|lane| each(&mut self.b, lane)).collect())
    }

    fn shift(&mut self, instruction: &Instruction, op: Op) -> Result<Values> {
        let lanes = self.numbers(instruction.word(2)?, Ty::is_int)?;
        let counts = self.numbers(instruction.word(3)?, Ty::is_int)?;
        let shift = |(x, count)| {
            let count = self.b.resize(count, self.b.ty(x), false);
            integer_operation(&mut self.b, op, x, count)
        };
        Ok(lanes.into_iter().zip(counts).map(shift).collect())
    }

    fn bit_field(&mut self, name: &str, operands: &[u32]) -> Result<Values> {
        let (values, place) = operands.split_last_chunk::<2>().ok_or("it has too few operands")?;
        let mut args = self.arguments(values, |_| false)?;
        for &id in place {
            let bits = self.integer(id, Ty::I32, false)?;
            args.push(self.argument(one(bits), false));
        }
        self.builtin(name, args)
    }

    fn integer_dot(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let (code, (result, _)) = (instruction.op, ty.numbers()?);
        ensure!(result.is_int(), "its result has the wrong type");
        let (left, right) = self.both(instruction, Ty::is_int)?;
        let signs = [!matches!(code, Code::UDot | Code::UDotAccSat), matches!(code, Code::SDot | Code::SDotAccSat)];
        let [left, right] =
            [left, right].map(|lanes| if lanes.len() == 1 { self.b.repack(&lanes, Ty::I8) } else { lanes });
        let sum = self.builtin("dot", [self.argument(left, signs[0]), self.argument(right, signs[1])])?[0];
        let sum = one(self.b.resize(sum, result, signs[0]));
        if matches!(code, Code::SDot | Code::UDot | Code::SUDot) {
            return Ok(sum);
        }
        let accumulator = self.typed(instruction.word(4)?, ty)?;
        self.builtin("add_sat", [self.argument(sum, signs[0]), self.argument(accumulator, signs[0])])
    }

    fn float_operation(&mut self, instruction: &Instruction) -> Result<Values> {
        let (left, right) = match instruction.op {
            Code::FNegate => return self.map(instruction, Ty::is_float, |b, x| b.unary(Op::FNeg, x)),
            Code::ArithmeticFenceEXT => return self.map(instruction, Ty::is_float, |b, x| b.unary(Op::Isolate(0), x)),
            Code::VectorTimesScalar => {
                let vector = self.numbers(instruction.word(2)?, Ty::is_float)?;
                let element = self.b.ty(vector[0]);
                let factor = self.numbers(instruction.word(3)?, |ty| ty == element)?[0];
                (Values::from_elem(factor, vector.len()), vector)
            }
            _ => self.both(instruction, Ty::is_float)?,
        };
        if let Code::Dot | Code::FRem | Code::FMod = instruction.op {
            let args = [self.argument(left, true), self.argument(right.clone(), true)];
            let lanes = self.builtin(if instruction.op == Code::Dot { "dot" } else { "fmod" }, args)?;
            return if instruction.op == Code::FMod { self.toward_divisor(lanes, right) } else { Ok(lanes) };
        }
        let apply = |(x, y)| match instruction.op {
            Code::FAdd => self.b.binary(Op::FAdd, x, y),
            Code::FSub => self.b.binary(Op::FSub, x, y),
            Code::FDiv => builtins::divide(&mut self.b, x, y, self.flags),
            _ => {
                let product = self.b.binary(Op::FMul, self.revealed(x), self.revealed(y));
                self.hidden(product)
            }
        };
        Ok(left.into_iter().zip(right).map(apply).collect())
    }

    /// Turns remainders that have the dividend's sign into those that have the divisor's.
    fn toward_divisor(&mut self, remainders: Values, divisors: Values) -> Result<Values> {
        let adjust = |(&remainder, &divisor): (&Value, &Value)| {
            let zero = self.b.constant(self.b.ty(divisor), 0);
            let [is_negative, should_be] = [remainder, divisor].map(|x| self.b.binary(Op::FLt, x, zero));
            let (differs, remains) =
                (self.b.binary(Op::Xor, is_negative, should_be), self.b.binary(Op::FNe, remainder, zero));
            let (wraps, wrapped) =
                (self.b.binary(Op::And, differs, remains), self.b.binary(Op::FAdd, remainder, divisor));
            self.b.select(wraps, wrapped, remainder)
        };
        let lanes = remainders.iter().zip(&divisors).map(adjust).collect();
        self.builtin("copysign", [self.argument(lanes, true), self.argument(divisors, true)])
    }
}

/// An operation, with LLVM's spellings undone where they would hide addresses or ranges from the passes.
fn integer_operation(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let pointer = |b: &mut Builder, value: Value| match b.def(value) {
        Def::Op(Op::PtrToInt, [pointer, ..]) => Some(pointer),
        Def::Const(0) if b.ty(value) == Ty::I64 => Some(b.constant(Ty::Ptr, 0)),
        _ => None,
    };
    match op {
        Op::Eq | Op::Ne | Op::ULt | Op::ULe if let Some((x, y)) = pointer(b, x).zip(pointer(b, y)) => {
            b.binary(op, x, y)
        }
        Op::Or if b.ty(x).is_int() && b.as_constant(y).is_some_and(|bits| bits.checked_shr(b.zeros(x)) == Some(0)) => {
            b.binary(Op::Add, x, y)
        }
        Op::AShr
            if let Some(count @ 1..=32) = b.as_constant(y)
                && let Some(word) = high_word(b, x, 0) =>
        {
            let extended = b.cast(Op::SExt, Ty::I64, word);
            b.binary_with(Op::Mul, extended, 1 << (32 - count))
        }
        _ => b.binary(op, x, y),
    }
}

/// The high word of a long that was computed there, so that a shift down extends its sign.
fn high_word(b: &mut Builder, x: Value, depth: u32) -> Option<Value> {
    if b.ty(x) != Ty::I64 || b.zeros(x) < 32 || depth > 3 {
        return None;
    }
    match b.def(x) {
        Def::Const(bits) => Some(b.word((bits >> 32) as u32)),
        Def::Op(Op::Shl, [inner, count, _]) => {
            let (excess, word) = (b.as_constant(count)?.checked_sub(32)?, b.cast(Op::Trunc, Ty::I32, inner));
            Some(b.binary_with(Op::Shl, word, excess as i64))
        }
        Def::Op(op @ (Op::Add | Op::Sub), [left, right, _]) => {
            let (left, right) = (high_word(b, left, depth + 1)?, high_word(b, right, depth + 1)?);
            Some(b.binary(op, left, right))
        }
        Def::Op(Op::Mul, [left, right, _]) => {
            let (high, low) = if b.zeros(left) >= 32 { (left, right) } else { (right, left) };
            let (high, low) = (high_word(b, high, depth + 1)?, b.cast(Op::Trunc, Ty::I32, low));
            Some(b.binary(Op::Mul, high, low))
        }
        _ => None,
    }
}

/// The remainder that has the divisor's sign.
fn signed_modulo(b: &mut Builder, x: Value, y: Value) -> Value {
    let remainder = b.binary(Op::SRem, x, y);
    let signs = b.binary(Op::Xor, remainder, y);
    let (differs, remains) = (b.binary_with(Op::SLt, signs, 0), b.binary_with(Op::Ne, remainder, 0));
    let (wraps, wrapped) = (b.binary(Op::And, differs, remains), b.binary(Op::Add, remainder, y));
    b.select(wraps, wrapped, remainder)
}

/// The low part of a result, and its carry or its high part.
fn extended(b: &mut Builder, code: Code, x: Value, y: Value) -> (Value, Value) {
    let (low, carried) = match code {
        Code::IAddCarry => {
            let sum = b.binary(Op::Add, x, y);
            (sum, b.binary(Op::ULt, sum, x))
        }
        Code::ISubBorrow => (b.binary(Op::Sub, x, y), b.binary(Op::ULt, x, y)),
        Code::UMulExtended => return (b.binary(Op::Mul, x, y), b.binary(Op::UMulHi, x, y)),
        _ => return (b.binary(Op::Mul, x, y), b.binary(Op::SMulHi, x, y)),
    };
    (low, b.cast(Op::ZExt, b.ty(x), carried))
}
