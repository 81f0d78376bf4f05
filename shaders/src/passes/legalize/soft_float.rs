//! Replaces floating-point operations that the target lacks, or gets wrong, with calls to the library's soft routines.
//!
//! The routines take and give bit patterns, round to nearest even, keep denormals, and never use the type that they
//! emulate. Those on the first two lines may use `float` arithmetic for an estimate.
//!
//! ```c
//! ulong __soft_add_f64(ulong, ulong), __soft_mul_f64(ulong, ulong), __soft_div_f64(ulong, ulong);
//! ulong __soft_fma_f64(ulong, ulong, ulong), __soft_sqrt_f64(ulong);
//! ulong __soft_floor_f64(ulong), __soft_ceil_f64(ulong), __soft_trunc_f64(ulong), __soft_rint_f64(ulong);
//! ulong __soft_f32_to_f64(uint), __soft_u64_to_f64(ulong), __soft_f64_to_u64(ulong); // the last truncates and saturates
//! uint __soft_f64_to_f32(ulong), __soft_u64_to_f32(ulong), __soft_fma_f32(uint, uint, uint);
//! uint __soft_f16_to_f32(uint), __soft_f32_to_f16(uint), __soft_f64_to_f16(ulong); // a half in the low 16 bits
//! uint __soft_div_f16(uint, uint), __soft_round_u64_to_f32(ulong); // the last needs no conversion of the hardware
//! ulong __soft_udiv_u64(ulong, ulong); // without 64-bit division; any result for a zero divisor, but it must end
//! ```

use crate::abi::SpecializeError;
use crate::ir::*;
use crate::link::Importer;
use crate::target::{FloatOps, Target};

/// Gives `None` if the target has all that the function uses.
pub(crate) fn run<'a>(
    function: &Function,
    target: &Target,
    importer: &mut dyn Importer<'a>,
) -> Result<Option<Function>, SpecializeError> {
    // The routines use `float` only for estimates, and would otherwise call themselves.
    let is_routine = function.name.starts_with("__soft_");
    let mut pass =
        Soft { target, is_routine, relaxed_math: function.relaxed_math, routines: Routines { importer, error: None } };
    let needs_help = |value: Value| match function.def(value) {
        Def::Op(op @ (Op::SToF | Op::UToF), [from, ..])
            if pass.converts_wrongly(function.ty(from), op == Op::SToF, function.ty(value)) =>
        {
            true
        }
        Def::Op(op, [first, ..]) if pass.is_wrong(op, function.ty(first)) => true,
        Def::Op(Op::Fma, _) => !(target.features.fused_fma && target.features.fused_fma64),
        Def::Op(Op::SToF | Op::UToF, [from, ..]) => function.ty(from) == Ty::I64 && !target.features.int64,
        Def::Op(Op::FToS | Op::FToU, _) => function.ty(value) == Ty::I64 && !target.features.int64,
        _ => false,
    };
    if !function.uses(|ty| ty == Ty::F16 || pass.emulates(ty)) && !function.all_values().any(needs_help) {
        return Ok(None);
    }
    let lowered = rewrite(function, &mut pass);
    pass.routines.error.map_or(Ok(Some(lowered)), Err)
}

/// Calls into the library from a pass, which cannot fail halfway.
pub(super) struct Routines<'l, 'a> {
    pub importer: &'l mut dyn Importer<'a>,
    pub error: Option<SpecializeError>,
}

impl Routines<'_, '_> {
    pub fn call(&mut self, b: &mut Builder, name: &str, args: &[Value], result: Ty) -> Value {
        match self.importer.routine(&format!("__soft_{name}")) {
            Ok(symbol) => b.call(symbol, args, &[result])[0],
            Err(error) => {
                self.error.get_or_insert(error);
                b.constant(result, 0)
            }
        }
    }
}

/// An emulated float is the integer with its bits.
struct Soft<'l, 'a> {
    target: &'l Target,
    is_routine: bool,
    relaxed_math: bool,
    routines: Routines<'l, 'a>,
}

impl Soft<'_, '_> {
    fn emulates(&self, ty: Ty) -> bool {
        (ty == Ty::F64 && !self.target.native_double()) || (ty == Ty::F16 && !self.target.features.float16)
    }

    /// The instructions that the adapter has, but that the probe has found short of what OpenCL asks.
    fn wrong_ops(&self, ty: Ty) -> FloatOps {
        match ty {
            Ty::F32 if !self.is_routine => self.target.quirks.wrong_float,
            Ty::F64 if !self.emulates(ty) => self.target.quirks.wrong_double,
            _ => FloatOps::empty(),
        }
    }

    fn converts_wrongly(&self, from: Ty, signed: bool, to: Ty) -> bool {
        self.wrong_ops(to).intersects(match from {
            Ty::I64 if self.target.features.int64 => FloatOps::FROM_LONG,
            Ty::I32 if signed => FloatOps::FROM_INT,
            // The routine for an emulated long converts its top word.
            Ty::I32 | Ty::I64 => FloatOps::FROM_UINT,
            _ => FloatOps::empty(),
        })
    }

    fn is_wrong(&self, op: Op, ty: Ty) -> bool {
        use Op::*;
        self.wrong_ops(ty).intersects(match op {
            FAdd | FSub => FloatOps::ADD,
            FMul => FloatOps::MULTIPLY,
            Mad => FloatOps::ADD | FloatOps::MULTIPLY,
            FDiv if !self.relaxed_math => FloatOps::DIVIDE,
            Sqrt if !self.relaxed_math => FloatOps::SQRT,
            Floor => FloatOps::FLOOR,
            Ceil => FloatOps::CEIL,
            FTrunc => FloatOps::TRUNC,
            Rint => FloatOps::RINT,
            FEq | FNe | FLt | FLe => FloatOps::COMPARE,

            _ => FloatOps::empty(),
        })
    }

    fn carrier(&self, ty: Ty) -> Ty {
        if self.emulates(ty) { Ty::int(ty.bytes()) } else { ty }
    }

    /// Calls a routine on the bits of floats, and gives a float of type `to`.
    fn on_bits(&mut self, b: &mut Builder, name: &str, args: &[Value], to: Ty) -> Value {
        let to_bits = |&arg: &Value| {
            let bits = b.reinterpret(arg, Ty::int(b.ty(arg).bytes()));
            b.cast(Op::ZExt, b.ty(bits).max(Ty::I32), bits)
        };
        let args: Values = args.iter().map(to_bits).collect();
        let wide = self.routines.call(b, name, &args, Ty::int(to.bytes().max(4)));
        let bits = b.cast(Op::Trunc, Ty::int(to.bytes()), wide);
        b.reinterpret(bits, self.carrier(to))
    }

    /// WGSL leaves the rounding to `f16` open and may flush its denormals, so those conversions are soft unless the
    /// driver is known to do better.
    fn convert(&mut self, b: &mut Builder, value: Value, from: Ty, to: Ty) -> Value {
        match (from, to) {
            _ if from == to => value,
            (Ty::F16, Ty::F64) => {
                let single = self.convert(b, value, from, Ty::F32);
                self.convert(b, single, Ty::F32, to)
            }
            (Ty::F16, Ty::F32) if self.target.features.exact_half_packing => {
                let bits = b.reinterpret(value, Ty::I16);
                let word = b.cast(Op::ZExt, Ty::I32, bits);
                b.cast(Op::UnpackHalf, to, word)
            }
            (Ty::F32, Ty::F16) if self.target.features.exact_half_packing => {
                let word = b.cast(Op::PackHalf, Ty::I32, value);
                // A driver might cancel it against the conversion back.
                let word = b.unary(Op::Opaque, word);
                let bits = b.cast(Op::Trunc, Ty::I16, word);
                b.reinterpret(bits, self.carrier(to))
            }
            (Ty::F32, Ty::F64) | (Ty::F64, Ty::F32) if self.target.native_double() => b.cast(Op::FConvert, to, value),
            _ => self.on_bits(b, &format!("f{}_to_f{}", from.bits(), to.bits()), &[value], to),
        }
    }

    fn sign_bit(b: &mut Builder, ty: Ty) -> Value {
        b.constant(Ty::int(ty.bytes()), 1 << (ty.bits() - 1))
    }

    fn float_of_integer(&mut self, b: &mut Builder, value: Value, signed: bool, to: Ty) -> Value {
        if to == Ty::F16 {
            // Whatever `f32` rounds is far beyond the largest half.
            let single = self.float_of_integer(b, value, signed, Ty::F32);
            return self.convert(b, single, Ty::F32, to);
        }
        let is_wrong = self.converts_wrongly(b.ty(value), signed, to);
        if !self.emulates(to) && !is_wrong && (b.ty(value) != Ty::I64 || self.target.features.int64) {
            return b.cast(if signed { Op::SToF } else { Op::UToF }, to, value);
        }
        let long = b.resize(value, Ty::I64, signed);
        let negative = if signed { b.binary_with(Op::SLt, long, 0) } else { b.bool(false) };
        let negated = b.negate(long);
        let magnitude = b.select(negative, negated, long);
        let name = match to {
            Ty::F64 => "u64_to_f64",
            _ if is_wrong => "round_u64_to_f32",
            _ => "u64_to_f32",
        };
        let positive = self.on_bits(b, name, &[magnitude], to);
        let opposite = self.float_op(b, Op::FNeg, to, &[positive]);
        b.select(negative, opposite, positive)
    }

    fn integer_of_float(&mut self, b: &mut Builder, op: Op, value: Value, from: Ty, to: Ty) -> Value {
        if from == Ty::F16 {
            let single = self.convert(b, value, from, Ty::F32);
            return self.integer_of_float(b, op, single, Ty::F32, to);
        }
        if !self.emulates(from) && (to != Ty::I64 || self.target.features.int64) {
            return b.cast(op, to, value);
        }
        // Out of range the result is undefined, but hardware saturates and programs lean on that.
        let double = self.convert(b, value, from, Ty::F64);
        let (negative, absolute) = (b.binary_with(Op::SLt, double, 0), self.float_op(b, Op::FAbs, Ty::F64, &[double]));
        let magnitude = self.routines.call(b, "f64_to_u64", &[absolute], Ty::I64);
        let all = to.max(Ty::I32).mask();
        let [above, below] = if op == Op::FToS { [all >> 1, (all >> 1) + 1] } else { [all, 0] };
        let [above, below] = [above, below].map(|max| b.binary_with(Op::UMin, magnitude, max as i64));
        let below = b.negate(below);
        let long = b.select(negative, below, above);
        b.cast(Op::Trunc, to, long)
    }

    /// Compares floats by their bits.
    fn compare(b: &mut Builder, op: Op, ty: Ty, args: &[Value]) -> Value {
        let (sign, infinity) = (Self::sign_bit(b, ty), b.float(ty, f64::INFINITY));
        let (keep, infinity) = (b.not(sign), b.reinterpret(infinity, b.ty(sign)));
        let args = [args[0], args[1]].map(|float| b.reinterpret(float, b.ty(sign)));
        let magnitudes = args.map(|bits| b.binary(Op::And, bits, keep));
        let [left, right] = magnitudes.map(|magnitude| b.binary(Op::ULe, magnitude, infinity));
        let ordered = b.binary(Op::And, left, right);
        // As two's complement, floats are in order and the zeros are equal.
        let [left, right] = [0, 1].map(|side| {
            let (negative, negated) = (b.binary_with(Op::SLt, args[side], 0), b.negate(magnitudes[side]));
            b.select(negative, negated, magnitudes[side])
        });
        let integer_op = match op {
            Op::FLt => Op::SLt,
            Op::FLe => Op::SLe,
            _ => Op::Eq,
        };
        let related = b.binary(integer_op, left, right);
        let holds = b.binary(Op::And, ordered, related);
        if op == Op::FNe { b.not(holds) } else { holds }
    }

    /// An operation whose operands have the float type `ty`.
    fn float_op(&mut self, b: &mut Builder, op: Op, ty: Ty, args: &[Value]) -> Value {
        use Op::*;
        let (emulated, is_wrong) = (self.emulates(ty), self.is_wrong(op, ty));
        match (op, ty) {
            (Fma, Ty::F32) if !self.target.features.fused_fma => self.on_bits(b, "fma_f32", args, ty),
            (Fma, Ty::F64) if emulated || !self.target.features.fused_fma64 => self.on_bits(b, "fma_f64", args, ty),
            (Fma, Ty::F16) => self.widened(b, Mad, ty, Ty::F64, args),
            (FDiv, Ty::F16) => self.on_bits(b, "div_f16", args, ty),
            (Sqrt, Ty::F16) => self.widened(b, op, ty, Ty::F32, args),
            _ if !emulated && !is_wrong => b.op(op, if op.is_comparison() { Ty::Bool } else { ty }, args),
            // An emulated half still computes with `float` instructions.
            (Isolate(_), Ty::F16) => b.unary(op, args[0]),
            (Opaque | Isolate(_), _) => args[0],
            (FNeg | FAbs, _) => {
                let sign = Self::sign_bit(b, ty);
                let (op, mask) = if op == FNeg { (Xor, sign) } else { (And, b.not(sign)) };
                b.binary(op, args[0], mask)
            }
            (FEq | FNe | FLt | FLe, _) => Self::compare(b, op, ty, args),
            (FMin | FMax, _) => {
                let less = Self::compare(b, FLt, ty, args);
                b.select(less, args[usize::from(op == FMax)], args[usize::from(op == FMin)])
            }
            (_, Ty::F16) => self.widened(b, op, ty, Ty::F32, args),
            (_, Ty::F32) => self.widened(b, op, ty, Ty::F64, args),
            (FSub, _) => {
                let negated = self.float_op(b, FNeg, ty, &args[1..]);
                self.float_op(b, FAdd, ty, &[args[0], negated])
            }
            _ => {
                let name = match op {
                    FAdd => "add_f64",
                    FMul => "mul_f64",
                    FDiv => "div_f64",
                    Floor => "floor_f64",
                    Ceil => "ceil_f64",
                    FTrunc => "trunc_f64",
                    Rint => "rint_f64",
                    Mad => "fma_f64",
                    _ => "sqrt_f64",
                };
                self.on_bits(b, name, args, ty)
            }
        }
    }

    /// Does an operation in a type so much wider that rounding twice does no harm.
    fn widened(&mut self, b: &mut Builder, op: Op, ty: Ty, wide: Ty, args: &[Value]) -> Value {
        let args: Values = args.iter().map(|&arg| self.convert(b, arg, ty, wide)).collect();
        let result = self.float_op(b, op, wide, &args);
        self.convert(b, result, wide, ty)
    }
}

impl Rewrite for Soft<'_, '_> {
    fn split(&self, ty: Ty) -> Types {
        Types::from_elem(self.carrier(ty), 1)
    }

    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        one(b.constant(self.carrier(ty), bits))
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let (operands, to) = (cx.from.operands(value), cx.from.ty(value));
        let (from, args) = (operands.first().map_or(to, |&first| cx.from.ty(first)), cx.all(operands));
        one(match op {
            Op::Select => cx.b.select(args[0], args[1], args[2]),
            Op::Bitcast => cx.b.reinterpret(args[0], self.carrier(to)),
            Op::FConvert => self.convert(cx.b, args[0], from, to),
            Op::SToF | Op::UToF => self.float_of_integer(cx.b, args[0], op == Op::SToF, to),
            Op::FToS | Op::FToU => self.integer_of_float(cx.b, op, args[0], from, to),
            _ if from.is_float() => self.float_op(cx.b, op, from, &args),
            _ => cx.copy_op(value, op),
        })
    }
}
