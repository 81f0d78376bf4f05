//! Spells operations. Every integer is held as unsigned, and converted where its sign matters.

use super::{signed_type_name, type_name};
use crate::ir::{Op, Ty, float_of};

/// How tightly an expression binds. WGSL lets only arithmetic mix without parentheses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    #[default]
    Atom,
    Product,
    Sum,
    Bits,
    Comparison,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Expression {
    pub text: String,
    level: Level,
    /// Its bits, if it is a constant.
    bits: Option<u64>,
    /// The signed expression that it converts, if that is all it does.
    signed: Option<Box<Expression>>,
}

impl Expression {
    pub fn atom(text: impl Into<String>) -> Expression {
        Expression { text: text.into(), ..Expression::default() }
    }

    /// The text, in parentheses if it binds more loosely than `level`.
    fn at(&self, level: Level) -> String {
        if self.level > level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn negated(&self) -> Expression {
        match self.text.strip_prefix('!').filter(|_| self.level == Level::Atom) {
            Some(plain) => Expression::atom(plain),
            None => Expression::atom(format!("!{}", self.at(Level::Atom))),
        }
    }

    /// An integer as its signed type.
    pub fn signed(&self, ty: Ty) -> Expression {
        let suffix = if ty == Ty::I64 { "li" } else { "i" };
        match self.bits.map(|bits| ty.signed(bits)) {
            // A literal has no sign of its own, so the lowest number has none.
            Some(lowest) if lowest == ty.signed(1 << (ty.bits() - 1)) => {
                Expression::atom(format!("({}{suffix} - 1{suffix})", lowest + 1))
            }
            Some(number) => Expression::atom(format!("{number}{suffix}")),
            None => self.signed.as_deref().cloned().unwrap_or_else(|| call(signed_type_name(ty), &[self])),
        }
    }
}

pub(super) fn constant(ty: Ty, bits: u64) -> Expression {
    let suffix = if ty == Ty::I64 { "lu" } else { "u" };
    let text = match ty {
        Ty::Bool => (bits != 0).to_string(),
        Ty::F16 => format!("{:?}h", float_of(ty, bits)),
        // The shortest decimal of a float can round wrongly when it is read as a double first.
        Ty::F32 => match (float_of(ty, bits), format!("{:?}", float_of(ty, bits) as f32)) {
            (exact, short)
                if short
                    .parse::<f64>()
                    .is_ok_and(|read| read as f32 == exact as f32 && read.abs() <= f32::MAX.into()) =>
            {
                short + "f"
            }
            (exact, _) => format!("{exact:?}f"),
        },
        Ty::F64 => format!("{:?}lf", float_of(ty, bits)),
        _ if bits > 0xF_FFFF => format!("{bits:#x}{suffix}"),
        _ => format!("{bits}{suffix}"),
    };
    Expression { bits: Some(bits), ..Expression::atom(text) }
}

pub(super) fn call(name: &str, args: &[&Expression]) -> Expression {
    // `f(a < b, c > d)` would read as a template.
    let last = args.len().saturating_sub(1);
    let texts = args.iter().enumerate().map(|(n, arg)| arg.at(if n < last { Level::Bits } else { Level::Comparison }));
    Expression::atom(format!("{name}({})", texts.collect::<Vec<_>>().join(", ")))
}

fn infix(left: &Expression, symbol: &str, right: &Expression) -> Expression {
    let (level, left_level, right_level) = match symbol {
        "*" | "/" | "%" => (Level::Product, Level::Product, Level::Atom),
        "+" | "-" => (Level::Sum, Level::Sum, Level::Product),
        "&" | "|" | "^" | "<<" | ">>" => (Level::Bits, Level::Atom, Level::Atom),
        _ => (Level::Comparison, Level::Sum, Level::Sum),
    };
    Expression {
        text: format!("{} {symbol} {}", left.at(left_level), right.at(right_level)),
        level,
        ..Expression::default()
    }
}

/// An operation whose first operand has type `from`.
pub(super) fn operation(op: Op, ty: Ty, from: Ty, args: &[Expression]) -> Expression {
    use Op::*;
    let all: Vec<&Expression> = args.iter().collect();
    let plain = |symbol: &str| infix(&args[0], symbol, &args[1]);
    let signed = |position: usize| args[position].signed(from);
    let convert = |operand: &Expression| call(type_name(ty), &[operand]);
    let unsigned = |operand: &Expression| Expression { signed: Some(Box::new(operand.clone())), ..convert(operand) };
    let count = || match args[1].bits {
        Some(bits) => constant(Ty::I32, bits),
        None if ty == Ty::I64 => call("u32", &[&args[1]]),
        None => args[1].clone(),
    };
    let right = args.get(1).and_then(|right| right.bits);
    match op {
        Add if right.is_some_and(|bits| (-0xF_FFFF..0).contains(&ty.signed(bits))) => {
            infix(&args[0], "-", &constant(ty, right.unwrap_or(0).wrapping_neg() & ty.mask()))
        }
        Xor if ty == Ty::Bool && right == Some(1) => args[0].negated(),
        Xor if ty == Ty::Bool => plain("!="),
        Xor if right == Some(ty.mask()) => Expression::atom(format!("~{}", args[0].at(Level::Atom))),
        Add | FAdd => plain("+"),
        Sub | FSub => plain("-"),
        Mul | FMul => plain("*"),
        UDiv | FDiv => plain("/"),
        URem => plain("%"),
        And => plain("&"),
        Or => plain("|"),
        Xor => plain("^"),
        Eq | FEq => plain("=="),
        Ne => plain("!="),
        // Some back ends make `!=` false for NaN.
        FNe => plain("==").negated(),
        ULt | FLt => plain("<"),
        ULe | FLe => plain("<="),
        SLt => infix(&signed(0), "<", &signed(1)),
        SLe => infix(&signed(0), "<=", &signed(1)),
        SDiv => unsigned(&infix(&signed(0), "/", &signed(1))),
        SDot4 => unsigned(&call("dot4I8Packed", &all)),
        SMin => unsigned(&call("min", &[&signed(0), &signed(1)])),
        SMax => unsigned(&call("max", &[&signed(0), &signed(1)])),
        Shl => infix(&args[0], "<<", &count()),
        LShr => infix(&args[0], ">>", &count()),
        AShr => unsigned(&infix(&signed(0), ">>", &count())),
        FNeg => Expression::atom(format!("-{}", args[0].at(Level::Atom))),
        Select => call("select", &[&args[2], &args[1], &args[0]]),
        ZExt | SExt if from == Ty::Bool => {
            call("select", &[&constant(ty, 0), &constant(ty, if op == SExt { ty.mask() } else { 1 }), &args[0]])
        }
        SExt => unsigned(&call(signed_type_name(ty), &[&signed(0)])),
        SToF => convert(&signed(0)),
        FToS => unsigned(&call(signed_type_name(ty), &all)),
        Trunc | ZExt | FToU | UToF | FConvert => convert(&args[0]),
        PackHalf => Expression::atom(format!("pack2x16float(vec2({}, 0.0f))", args[0].text)),
        UnpackHalf => Expression::atom(format!("unpack2x16float({}).x", args[0].text)),
        Bitcast if ty == Ty::F16 => Expression::atom(format!("f16(unpack2x16float({}).x)", args[0].text)),
        Bitcast if from == Ty::F16 => Expression::atom(format!("pack2x16float(vec2(f32({}), 0.0f))", args[0].text)),
        Bitcast => call(&format!("bitcast<{}>", type_name(ty)), &all),
        _ => call(function_name(op), &all),
    }
}

fn function_name(op: Op) -> &'static str {
    match op {
        Op::UMin | Op::FMin => "min",
        Op::UMax | Op::FMax => "max",
        Op::Clz => "countLeadingZeros",
        Op::Ctz => "countTrailingZeros",
        Op::Popcount => "countOneBits",
        Op::UDot4 => "dot4U8Packed",
        Op::FAbs => "abs",
        Op::Fma | Op::Mad => "fma",
        Op::Floor => "floor",
        Op::Ceil => "ceil",
        Op::FTrunc => "trunc",
        Op::Rint => "round",
        Op::Sqrt => "sqrt",
        Op::Rsqrt => "inverseSqrt",
        Op::Exp2 => "exp2",
        Op::Log2 => "log2",
        Op::Sin => "sin",
        Op::Cos => "cos",
        _ => unreachable!("lowering removes {op:?}"),
    }
}
