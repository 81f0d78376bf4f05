//! The syntax tree. Whatever can run long in real code (operator chains, `else if`, labels) is a
//! list, so the tree's depth is bounded by the nesting limit.

use crate::front::c::preprocess::token::{Kind, Symbol, Token, sym};
use crate::front::source::Span;

/// An identifier where it was written.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

impl From<Token> for Name {
    fn from(token: Token) -> Self {
        Self { symbol: token.symbol, span: token.span }
    }
}

/// A declaration, at any scope.
#[derive(Debug)]
pub enum Declaration {
    /// Variables, typedefs, prototypes or members that share their specifiers; perhaps none.
    List(Specifiers, Vec<InitDeclarator>),
    Function(FunctionDefinition),
    StaticAssert(Expr, String),
}

/// A function with its body.
#[derive(Debug)]
pub struct FunctionDefinition {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    pub body: Vec<Statement>,
    /// Whether `FP_CONTRACT` is off for any of it.
    pub forbids_contraction: bool,
}

/// One declared name, with its initialiser.
#[derive(Debug)]
pub struct InitDeclarator {
    pub declarator: Declarator,
    pub initializer: Option<Initializer>,
}

/// The words before a declarator.
#[derive(Debug, Default)]
pub struct Specifiers {
    pub span: Span,
    /// `typedef`, `extern`, `static`, `auto` or `register`.
    pub storage: Option<Symbol>,
    pub inline: bool,
    pub kernel: bool,
    pub channel: bool,
    pub qualifiers: Vec<Name>,
    /// The keywords that spell an arithmetic type or `void`.
    pub words: Vec<Symbol>,
    /// The type, if it is not spelled with keywords.
    pub base: Option<Box<BaseType>>,
    pub attributes: Vec<Attribute>,
}

/// A type that is not spelled with keywords alone.
#[derive(Debug)]
pub enum BaseType {
    Named(Name),
    Record(RecordSpecifier),
    Enum {
        tag: Option<Name>,
        members: Option<Vec<(Name, Option<Expr>)>>,
        attributes: Vec<Attribute>,
    },
    Typeof(TypeOrExpr),
    /// `__auto_type`.
    Deduced,
}

/// `struct` or `union`, with or without a body.
#[derive(Debug)]
pub struct RecordSpecifier {
    pub span: Span,
    pub is_union: bool,
    pub tag: Option<Name>,
    pub members: Option<Vec<Declaration>>,
    pub attributes: Vec<Attribute>,
    /// The `#pragma pack` in force.
    pub max_alignment: Option<u32>,
}

/// One item of `__attribute__((...))`.
#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Vec<TypeOrExpr>,
}

/// The operand of `sizeof` and its kin.
#[derive(Debug)]
pub enum TypeOrExpr {
    Type(Box<TypeName>),
    Expr(Box<Expr>),
}

/// A name, if any, and how its type derives from the specifiers'.
#[derive(Debug, Default)]
pub struct Declarator {
    pub span: Span,
    pub name: Option<Name>,
    /// Applied to the base type in this order.
    pub derived: Vec<Derived>,
    pub attributes: Vec<Attribute>,
}

/// One step of a declarator.
#[derive(Debug)]
pub enum Derived {
    Pointer(Vec<Name>),
    Array(Option<Expr>, Vec<Name>),
    Function { parameters: Vec<TypeName>, variadic: bool },
}

/// A type as written in a cast or a parameter list.
#[derive(Debug)]
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

/// What follows `=` in a declaration.
#[derive(Debug)]
pub enum Initializer {
    Expr(Expr),
    List(Vec<(Vec<Designator>, Initializer)>, Span),
}

/// One step of `.a[2] = ...`.
#[derive(Debug)]
pub enum Designator {
    Member(Name),
    /// An index, or GNU C's range of them.
    Index(Expr, Option<Expr>),
}

/// A statement, with the place of its first token.
#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// The kinds of statement. A label is a statement of its own, before the one that it marks.
#[derive(Debug)]
pub enum StatementKind {
    Expr(Expr),
    Declaration(Box<Declaration>),
    Block(Vec<Statement>),
    /// `if`, every `else if`, and the last `else`.
    If(Vec<(Expr, Statement)>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Expr, Box<Statement>),
    /// A value, or GNU C's range of them.
    Case(Expr, Option<Expr>),
    Default,
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
    EmptyAsm(Box<EmptyAsm>),
}

/// An `asm` statement with no instructions, which programs use to hold back an optimiser.
#[derive(Debug)]
pub struct EmptyAsm {
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers_memory: bool,
}

/// `[name] "constraint" (value)`.
#[derive(Debug)]
pub struct AsmOperand {
    pub name: Option<Name>,
    pub constraint: String,
    pub value: Expr,
}

/// `for`, `while` or `do`.
#[derive(Debug)]
pub struct Loop {
    pub start: Option<Statement>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Statement,
    pub tests_first: bool,
    pub attributes: Vec<Attribute>,
}

/// An expression and all the text that it covers.
#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// The kinds of expression.
#[derive(Debug)]
pub enum ExprKind {
    Name(Symbol),
    /// A number or character, not yet read.
    Literal(Kind, Symbol),
    String(Vec<u8>),
    /// What stands in parentheses: one expression, a comma expression or the parts of a vector.
    Parentheses(Vec<Expr>),
    Comma(Vec<Expr>),
    Call(Name, Vec<Expr>),
    Postfix(Box<Expr>, Vec<(Suffix, Span)>),
    /// One of `+ - ~ ! * & ++ --`.
    Prefix(Symbol, Box<Expr>),
    /// Operators applied from left to right.
    Binary(Box<Expr>, Vec<(BinaryOp, Span, Expr)>),
    Assign(Option<BinaryOp>, Box<[Expr; 2]>),
    /// GNU C lets the middle operand go.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Cast(Box<TypeName>, Box<Expr>),
    CompoundLiteral(Box<TypeName>, Box<Initializer>),
    /// `sizeof`, `_Alignof` or `vec_step`.
    Measure(Symbol, TypeOrExpr),
    Statements(Vec<Statement>),
    Generic(Box<Expr>, Vec<(Option<TypeName>, Expr)>),
    Offsetof(Box<TypeName>, Vec<Designator>),
    /// `__builtin_astype` or `__builtin_convertvector`.
    BuiltinCast(Symbol, Box<Expr>, Box<TypeName>),
    TypesCompatible(Box<[TypeName; 2]>),
}

/// A postfix operator.
#[derive(Debug)]
pub enum Suffix {
    Index(Expr),
    Member(Name),
    Arrow(Name),
    /// `++` or `--`, as the operator that it applies.
    Step(BinaryOp),
}

/// The binary operators.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BinaryOp {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    /// The operator that `symbol` spells, and its precedence: higher binds tighter.
    pub fn from_symbol(symbol: Symbol) -> Option<(Self, u8)> {
        Some(match symbol {
            sym::STAR => (Self::Mul, 10),
            sym::SLASH => (Self::Div, 10),
            sym::PERCENT => (Self::Rem, 10),
            sym::PLUS => (Self::Add, 9),
            sym::MINUS => (Self::Sub, 9),
            sym::SHL => (Self::Shl, 8),
            sym::SHR => (Self::Shr, 8),
            sym::LT => (Self::Lt, 7),
            sym::GT => (Self::Gt, 7),
            sym::LE => (Self::Le, 7),
            sym::GE => (Self::Ge, 7),
            sym::EQ => (Self::Eq, 6),
            sym::NE => (Self::Ne, 6),
            sym::AMP => (Self::And, 5),
            sym::CARET => (Self::Xor, 4),
            sym::PIPE => (Self::Or, 3),
            sym::AND => (Self::LogicalAnd, 2),
            sym::OR => (Self::LogicalOr, 1),
            _ => return None,
        })
    }

    /// The operator of the compound assignment that `symbol` spells.
    pub fn from_assignment(symbol: Symbol) -> Option<Self> {
        Some(match symbol {
            sym::MUL_ASSIGN => Self::Mul,
            sym::DIV_ASSIGN => Self::Div,
            sym::REM_ASSIGN => Self::Rem,
            sym::ADD_ASSIGN => Self::Add,
            sym::SUB_ASSIGN => Self::Sub,
            sym::SHL_ASSIGN => Self::Shl,
            sym::SHR_ASSIGN => Self::Shr,
            sym::AND_ASSIGN => Self::And,
            sym::XOR_ASSIGN => Self::Xor,
            sym::OR_ASSIGN => Self::Or,
            _ => return None,
        })
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Lt | Self::Gt | Self::Le | Self::Ge | Self::Eq | Self::Ne)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr)
    }

    /// Whether the result is true or false, whatever the operands' type.
    pub fn gives_truth(self) -> bool {
        self.is_comparison() || self.is_logical()
    }

    /// The exact result on integers of `width` bits, for the caller to wrap; `None` on division by zero.
    pub fn on_integers(self, left: i128, right: i128, width: u32) -> Option<i128> {
        let count = right as u32 & (width - 1);
        Some(match self {
            Self::Mul => left.wrapping_mul(right),
            Self::Div => left.checked_div(right)?,
            Self::Rem => left.checked_rem(right)?,
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Shl => left << count,
            Self::Shr => left >> count,
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Or => left | right,
            _ => self.on_ordered(left, right, 0).into(),
        })
    }

    /// The result of a comparison or a logical operator.
    pub fn on_ordered<T: PartialOrd>(self, left: T, right: T, zero: T) -> bool {
        match self {
            Self::Lt => left < right,
            Self::Gt => left > right,
            Self::Le => left <= right,
            Self::Ge => left >= right,
            Self::Eq => left == right,
            Self::LogicalAnd => left != zero && right != zero,
            Self::LogicalOr => left != zero || right != zero,
            _ => left != right,
        }
    }
}
