//! Expressions, and their text in OpenCL C.

use std::fmt;
use std::rc::Rc;

/// A scalar type of OpenCL C. Its values are held as their bits, zero-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Float,
    Double,
}

use Type::*;

impl Type {
    pub const ALL: [Type; 10] = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Float, Double];

    pub fn bits(self) -> u32 {
        [8, 8, 16, 16, 32, 32, 64, 64, 32, 64][self as usize]
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn is_float(self) -> bool {
        self >= Float
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    /// The unsigned integer type of the same width.
    pub fn unsigned(self) -> Type {
        [Uchar, Ushort, Uint, Ulong][self.bits().ilog2() as usize - 3]
    }

    pub fn least(self) -> i128 {
        if self.is_signed() { !self.greatest() } else { 0 }
    }

    pub fn greatest(self) -> i128 {
        (self.mask() >> u32::from(self.is_signed())).into()
    }

    /// The value of an integer's bits.
    pub fn integer(self, bits: u64) -> i128 {
        let value = i128::from(bits);
        if value > self.greatest() { value - (1 << self.bits()) } else { value }
    }

    /// The value of a float's bits.
    pub fn float(self, bits: u64) -> f64 {
        if self == Float { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    /// The bits of the nearest float.
    pub fn round(self, value: f64) -> u64 {
        if self == Float { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    /// A value as a constant expression of this type.
    pub fn literal(self, bits: u64) -> String {
        match self {
            Float | Double if !self.float(bits).is_finite() => format!("as_{self}({})", self.unsigned().literal(bits)),
            Float => format!("{:?}f", f32::from_bits(bits as u32)),
            Double => format!("{:?}", f64::from_bits(bits)),
            _ => format!("({self}){bits:#x}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// An input of the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variable {
    pub ty: Type,
    pub number: usize,
}

impl Variable {
    pub const PER_TYPE: usize = 6;
    pub const COUNT: usize = Type::ALL.len() * Self::PER_TYPE;

    /// Its place among one work-item's inputs.
    pub fn index(self) -> usize {
        self.ty as usize * Self::PER_TYPE + self.number
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}_{}", self.ty, char::from(b'a' + self.number as u8))
    }
}

/// What a node does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Variable(Variable),
    Constant(u64),
    /// A prefix or infix operator.
    Operator(&'static str),
    /// A built-in function.
    Function(&'static str),
    /// `?:`, whose condition is an `int`.
    Conditional,
    Cast,
    /// `convert_T_sat`.
    Saturate,
    /// `as_T`.
    Reinterpret,
}

/// An expression. Equal subexpressions are shared, and printed at each use.
#[derive(Debug)]
pub(super) struct Expression {
    pub ty: Type,
    pub op: Op,
    pub operands: Vec<Rc<Expression>>,
}

impl Expression {
    /// Every variable that it reads, with repeats.
    pub fn variables(&self) -> Vec<Variable> {
        match self.op {
            Op::Variable(variable) => vec![variable],
            _ => self.operands.iter().flat_map(|operand| operand.variables()).collect(),
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ty = self.ty;
        // C promotes narrow operands to `int`.
        let narrowing = if ty.bits() < 32 { format!("({ty})") } else { String::new() };
        let arguments = || self.operands.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        match (self.op, &self.operands[..]) {
            (Op::Variable(variable), _) => write!(f, "{variable}"),
            (Op::Constant(bits), _) => f.write_str(&ty.literal(bits)),
            (Op::Operator(symbol), [x]) => write!(f, "{narrowing}({symbol} {x})"),
            (Op::Operator(symbol), [x, y]) => write!(f, "{narrowing}({x} {symbol} {y})"),
            (Op::Conditional, [condition, x, y]) => write!(f, "{narrowing}({condition} ? {x} : {y})"),
            (Op::Function("abs"), _) => write!(f, "({ty})abs({})", arguments()),
            (Op::Function(name), _) => write!(f, "{name}({})", arguments()),
            (Op::Saturate, _) => write!(f, "convert_{ty}_sat({})", arguments()),
            (Op::Reinterpret, _) => write!(f, "as_{ty}({})", arguments()),
            _ => write!(f, "({ty}){}", arguments()),
        }
    }
}
