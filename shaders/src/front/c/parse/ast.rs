//! The syntax tree. Whatever can run long in real code (operator chains, `else if`, labels) is a
//! list, so the tree's depth is bounded by the nesting limit.

use crate::front::c::operator::BinaryOp;
use crate::front::c::token::{Kind, Symbol, Token};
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
