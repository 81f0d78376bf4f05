//! The checked program. Every conversion is explicit, constants are folded, and every lvalue is an
//! address that is dereferenced.

use std::ops::Range;

use smallvec::SmallVec;

use crate::front::builtins::Overload;
use crate::front::c::operator::BinaryOp;
use crate::front::c::types::{Qualifiers, Type, Types};
use crate::front::source::Span;
use crate::ir::{self, MemoryAccess, Space, Unroll};

/// The bit pattern of each lane.
pub type Bits = SmallVec<[u64; 2]>;

/// One translation unit.
#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    pub channels: Vec<ir::Channel>,
}

/// A function, declared or defined.
pub struct Function {
    pub symbol: ir::Symbol,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub returns_long_long: bool,
    pub overloadable: bool,
    pub is_static: bool,
    /// Whether every declaration so far is `inline` without `extern`, so that other units cannot call it.
    pub is_inline: bool,
    pub is_kernel: bool,
    pub kernel_attributes: Vec<String>,
    pub required_local_size: Option<[u32; 3]>,
    pub fpga: FpgaAttributes,
    pub body: Option<Body>,
}

/// What Intel's FPGA attributes say of a kernel.
#[derive(Clone, Copy, Default)]
pub struct FpgaAttributes {
    pub autorun: bool,
    pub single_item: bool,
    pub units: Option<[u32; 3]>,
}

/// A function's definition.
#[derive(Default)]
pub struct Body {
    /// The parameters come first.
    pub variables: Vec<Variable>,
    pub block: Block,
    /// For each position, those that jump to it: every label, `goto` and `switch` has one, in source order.
    pub sources: Vec<Vec<Position>>,
    pub forbids_contraction: bool,
}

/// Numbers the labels and jumps of a function in source order, from 1.
pub type Position = u32;

/// A private or local variable.
pub struct Variable {
    pub name: ir::Symbol,
    pub ty: Type,
    pub space: Space,
    /// A constant that holds what this `const` variable always does.
    pub same_as: Option<usize>,
}

/// A program-scope or static variable, or a string.
pub struct Constant {
    pub global: ir::Global,
    pub ty: Type,
    /// Whether this unit gives its value.
    pub is_defined: bool,
    /// It is zero for want of an initialiser, which a later declaration may still give.
    pub is_tentative: bool,
}

/// Statements, and the positions that lie among them.
#[derive(Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub positions: Range<Position>,
}

pub struct Statement {
    pub kind: StatementKind,
    pub positions: Range<Position>,
    pub span: Span,
}

pub enum StatementKind {
    Expr(Expr),
    Block(Block),
    If(Vec<(Expr, Block)>, Option<Block>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    /// A named label or a `case`, at the statement's one position.
    Label,
    Goto,
    Break,
    Continue,
    Return(Option<Expr>),
}

pub struct Loop {
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Block,
    pub tests_first: bool,
    pub unroll: Unroll,
}

pub struct Switch {
    pub selector: Expr,
    /// In source order.
    pub cases: Vec<Case>,
    pub body: Block,
}

pub struct Case {
    /// The first and last value; `None` for `default`.
    pub values: Option<(i128, i128)>,
    pub label: Position,
}

#[derive(Clone, Copy, PartialEq)]
pub enum UnaryOp {
    Negate,
    /// Flips every bit.
    Complement,
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// The qualifiers, if it is an lvalue.
    pub place: Option<Qualifiers>,
    /// Whether Clang would give it the type `long long`, which has 128 bits there and 64 here.
    pub is_long_long: bool,
    pub span: Span,
}

pub enum ExprKind {
    Literal(Bits),
    /// The address of one of [`Body::variables`].
    Variable(usize),
    /// The address of one of [`Program::constants`].
    Constant(usize),
    /// A generic pointer if it points into this space, and otherwise null.
    ToSpace(Box<Expr>, Space),
    /// The address of a private copy of a value.
    Temporary(Box<Expr>),
    /// A pointer, moved by a `long` number of bytes.
    Offset(Box<[Expr; 2]>),
    /// The object that a pointer points to.
    Deref(Box<Expr>, MemoryAccess),
    /// Some lanes of a vector. The fourth of a three-lane vector reads as anything and ignores stores.
    Swizzle(Box<Expr>, SmallVec<[u8; 16]>),
    /// Converts each lane, and repeats a scalar across a vector.
    Convert(Box<Expr>),
    /// The lanes of all the parts.
    Compose(Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Operands of one type, and no logical operator. Comparing scalars gives `bool`, and comparing vectors 0 or -1.
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// A `bool`, and the two values of which one is evaluated.
    Conditional(Box<[Expr; 3]>),
    /// For each lane of the first whose top bit is set, that of the second; else that of the third.
    Select(Box<[Expr; 3]>),
    /// An lvalue and its new value.
    Assign(Box<[Expr; 2]>),
    /// An lvalue, an operand, and the new value in terms of `Previous` and `Operand`.
    Update {
        parts: Box<[Expr; 3]>,
        gives_old: bool,
    },
    /// Evaluates each in turn and gives the last. Long chains of operators are cut into these.
    Sequence(Vec<Expr>),
    /// The old value inside an `Update`, or that of the previous element inside a `Sequence`.
    Previous,
    Operand,
    /// Stores values at offsets into a variable, after zeroing it if `clear`.
    Initialize {
        variable: usize,
        clear: bool,
        items: Vec<(u32, Expr)>,
    },
    Call(usize, Vec<Expr>),
    Builtin(Box<Overload>, Vec<Expr>),
    /// Moves an item between a variable and one of [`Program::channels`], and gives whether it did.
    Transfer {
        channel: usize,
        transfer: ir::Transfer,
        indices: Vec<Expr>,
        variable: usize,
    },
    ComputeId(Box<Expr>),
    /// GNU C's `({ ... })`.
    Statements(Block, Option<Box<Expr>>),
}

impl Expr {
    /// An expression that is not an lvalue.
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, place: None, is_long_long: false, span }
    }

    /// The same expression, marked as a `long long` if `holds` and its type is a 64-bit integer.
    pub fn long_long_if(self, holds: bool) -> Expr {
        Expr { is_long_long: holds && matches!(self.ty, Type::LONG | Type::SIZE), ..self }
    }

    /// A constant with `value` in every lane of an integer or pointer type.
    pub fn integer(value: i64, ty: Type, span: Span) -> Expr {
        if ty.is_int128() {
            return Expr::new(ExprKind::Literal([value as u64, (value >> 63) as u64].into()), ty, span);
        }
        let bits = value as u64 & ir::Ty::from(ty.element()).mask();
        Expr::new(ExprKind::Literal(Bits::from_elem(bits, ty.lanes().into())), ty, span)
    }

    /// A placeholder, such as [`ExprKind::Previous`], for this expression's value.
    pub fn stand_in(&self, kind: ExprKind) -> Expr {
        Expr::new(kind, self.ty, self.span).long_long_if(self.is_long_long)
    }

    /// Evaluates each of `earlier`, and then gives `last`.
    pub fn sequence(mut earlier: Vec<Expr>, last: Expr, span: Span) -> Expr {
        let (ty, is_long_long) = (last.ty, last.is_long_long);
        earlier.push(last);
        Expr::new(ExprKind::Sequence(earlier), ty, span).long_long_if(is_long_long)
    }

    pub fn bits(&self) -> Option<&Bits> {
        match &self.kind {
            ExprKind::Literal(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value of an integer constant. An `unsigned __int128` wraps.
    pub fn as_integer(&self) -> Option<i128> {
        if let (Type::Int128 { .. }, &[low, high]) = (self.ty, &self.bits()?[..]) {
            return Some(i128::from(high) << 64 | i128::from(low));
        }
        let (bits, scalar) = (*self.bits().filter(|_| self.ty.is_integer())?.first()?, self.ty.element());
        Some(if scalar.is_signed() { ir::Ty::from(scalar).signed(bits).into() } else { bits.into() })
    }

    /// The address that a pointer is computed from, and its distance from there if that is constant.
    pub fn base_and_offset(&self) -> (&Expr, Option<i64>) {
        let (mut base, mut offset) = (self, Some(0i64));
        while let ExprKind::Offset(parts) = &base.kind {
            offset = offset.zip(parts[1].as_integer()).map(|(offset, more)| offset.wrapping_add(more as i64));
            base = &parts[0];
        }
        (base, offset)
    }
}

impl Program {
    /// The bytes from where a constant pointer points to the end of that object.
    pub fn bytes_at(&self, pointer: &Expr, variables: &[Variable]) -> Option<&[u8]> {
        let (base, offset) = pointer.base_and_offset();
        let constant = match base.kind {
            ExprKind::Constant(index) => &self.constants[index],
            ExprKind::Variable(index) => &self.constants[variables[index].same_as?],
            _ => return None,
        };
        let is_plain = constant.is_defined && !constant.global.writable && constant.global.pointers.is_empty();
        constant.global.bytes.get(usize::try_from(offset?).ok()?..).filter(|_| is_plain)
    }
}
